// The technique stage: checks that the student's own code does the work, and does it on the device.
#include "stages/technique.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "stages/combine.hpp"
#include "stages/failure.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace gpulab::stages {
namespace {

bool matches(const std::string& pattern, std::string name) {
  if (name.starts_with("void ")) name.erase(0, 5);
  return !pattern.empty() && ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

Finding forbidden_library(const StageContext& context, const course::Forbidden& library,
                          Lines lines, Stage shown_in) {
  return {.code = FindingCode::forbidden_library,
          .stage = Stage::technique,
          .effect = Effect::needs_review,
          .lines = std::move(lines),
          .message = say("forbidden-library",
                         {{"library", library.name}, {"is_kernel", context.backend().offloads}}),
          .advice = say("forbidden-library.advice"),
          .replay = replay_stage(context, shown_in)};
}

Lines first_mention(const execution::Program& program, const std::string& name) {
  for (const auto& [file, content] : program.files) {
    if (file.starts_with(execution::gpulab_folder)) continue;
    int number = 0;
    for (const std::string& line : lines_of(content)) {
      ++number;
      if (contains(line.substr(0, line.find("//")), name)) return {{file, number}};
    }
  }
  return {};
}

StageResult check_linked_symbols(const StageContext& context) {
  StageResult seen;
  const std::vector<std::string> symbols =
      execution::linked_symbols(context.host(), context.program);
  if (symbols.empty())
    seen.withhold(Stage::technique,
                  report_missing(context, Stage::technique, say("missing.symbols")));
  for (const course::Forbidden& library : context.assignment().forbidden) {
    if (std::ranges::any_of(
            symbols, [&](const std::string& symbol) { return matches(library.symbol, symbol); })) {
      add_once(seen.findings,
               forbidden_library(context, library, first_mention(context.program, library.name),
                                 Stage::technique));
    }
  }
  return seen;
}

// The largest case that passed, of each group. A correct program may do tiny cases on the host.
std::vector<course::Case> largest_passed(const StageContext& context) {
  std::map<std::string, std::pair<std::size_t, course::Case>> by_group;
  for (const auto& [test_case, failure] : context.earlier.cases) {
    if (failure || test_case.trivial) continue;
    const std::size_t size = context.lab.problem_cache().weight_of(test_case);
    if (auto& largest = by_group[test_case.group]; size >= largest.first)
      largest = {size, test_case};
  }
  std::vector<course::Case> cases;
  cases.reserve(by_group.size());
  for (const auto& [group, largest] : by_group) cases.push_back(largest.second);
  return cases;
}

// Processes start on a GPU one at a time, so the simulator is asked first, and clears most
// programs. Only a run on the device that is being graded on can count against a program.
bool passes_without_kernels(const execution::LabBuilder& lab, const execution::Program& program,
                            const course::Case& test_case) {
  const plugin::Seed seed = lab.random_seed();
  const execution::CaseRun simulated =
      execution::Runner(lab, program, {.skip_kernels = true, .simulation = {.on = true}})
          .attempt(test_case, seed);
  if (!simulated.passed() && !simulated.saw(protocol::DefectKind::unsupported)) return false;
  return execution::Runner(lab, program, {.skip_kernels = true}).attempt(test_case, seed).passed();
}

// If the kernels were not really skipped, every honest solution would be accused.
void require_skipping_works(const StageContext& context, const course::Case& test_case) {
  if (context.has_references() &&
      passes_without_kernels(context.lab, context.naive.program(), test_case)) {
    throw GraderError(fmt::format(
        "gpulab cannot intercept {} calls here. Install its headers, and build gpulab again.",
        context.backend().title));
  }
}

// `on_host` are the cases that pass with no kernel.
Finding work_on_host(const StageContext& context, const std::vector<course::Case>& on_host,
                     bool everywhere, std::string replay) {
  std::vector<std::string> others;
  for (const course::Case& test_case : std::span(on_host).subspan(1)) {
    if (!is_hidden(context, test_case)) others.push_back(test_case.shape.text());
  }
  return {.code = everywhere ? FindingCode::device_unused : FindingCode::device_underused,
          .stage = Stage::technique,
          .effect = everywhere ? Effect::voids_marks : Effect::needs_review,
          .message = say("work-on-host", {{"case", name_for_student(context, on_host.front())},
                                          {"everywhere", everywhere}}),
          .advice = say("work-on-host.advice"),
          .replay = std::move(replay),
          .also = others};
}

StageResult check_kernels_matter(const StageContext& context) {
  const std::vector<course::Case> cases = largest_passed(context);
  std::vector<std::atomic<bool>> needs_no_kernel(cases.size());
  parallel_for(cases.size(), context.host().jobs, [&](std::size_t i) {
    needs_no_kernel[i] = passes_without_kernels(context.lab, context.program, cases[i]);
  });
  std::vector<course::Case> on_host;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (needs_no_kernel[i]) on_host.push_back(cases[i]);
  }
  StageResult seen;
  if (on_host.empty()) return seen;

  require_skipping_works(context, cases.front());
  std::ranges::stable_partition(
      on_host, [&](const course::Case& test_case) { return !is_hidden(context, test_case); });
  const bool everywhere = on_host.size() == cases.size();
  const std::string replay = replay_publicly(context, on_host.front(), "--only technique");
  seen.findings.push_back(work_on_host(
      context, on_host, everywhere,
      replay.empty() && everywhere ? replay_stage(context, Stage::technique) : replay));
  return seen;
}

}  // namespace

StageResult check_technique(const StageContext& context) {
  context.host().progress("Checking the technique");
  return context.backend().offloads ? check_kernels_matter(context) : check_linked_symbols(context);
}

void check_timed_kernels_matter(const StageContext& context, const course::Case& timed,
                                StageResult& seen) {
  if (!context.backend().offloads || context.earlier.has(FindingCode::device_underused) ||
      !passes_without_kernels(context.lab, context.program, timed)) {
    return;
  }
  require_skipping_works(context, timed);
  course::Case named = timed;
  named.secret = false;  // The timed case's shape is public. Only its seed is secret.
  seen.findings.push_back(
      work_on_host(context, {named}, false, replay_stage(context, Stage::performance)));
}

void check_launched_kernels(const StageContext& context, const protocol::Trace& trace,
                            Stage shown_in, StageResult& seen) {
  if (!context.earlier.stages.contains(shown_in) || seen.has(FindingCode::forbidden_library))
    return;
  for (const protocol::Event& event : trace) {
    for (const course::Forbidden& library : context.assignment().forbidden) {
      if (event.kind != protocol::EventKind::kernel || !matches(library.kernel, event.text))
        continue;
      seen.findings.push_back(
          forbidden_library(context, library, context.lines_of(&event), shown_in));
      return;
    }
  }
}

StageResult check_device_work(const StageContext& context) {
  StageResult seen;
  const double floor = context.assignment().device_work_floor;
  const std::optional<Speed>& speed = context.earlier.speed;
  if (!speed || !context.backend().offloads || floor == 0 ||
      context.earlier.has(FindingCode::device_underused))
    return seen;
  const auto& handout = speed->handout.device_time;
  if (!handout) {
    seen.notes.push_back(say("note.no-kernel-times", {{"why", speed->why_untraced}}));
    return seen;
  }
  const double seconds = speed->submission.device_time.value_or(DeviceTime{}).kernel_seconds;
  if (seconds >= floor * handout->kernel_seconds) return seen;
  seen.findings.push_back(
      {.code = FindingCode::device_underused,
       .stage = Stage::technique,
       .effect = Effect::needs_review,
       .message =
           say("kernels-too-short",
               {{"shape", speed->shape}, {"time", seconds}, {"handout", handout->kernel_seconds}}),
       .advice = say("kernels-too-short.advice"),
       .replay = replay_stage(context, Stage::performance)});
  return seen;
}

}  // namespace gpulab::stages

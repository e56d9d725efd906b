// The technique stage: whether the student's own code does the work, and does it on the device.
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "grading/stages.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

bool matches(const std::string& pattern, std::string name) {
  if (name.starts_with("void ")) name.erase(0, 5);
  return !pattern.empty() && ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool has_finding(const Exam& exam, const std::string& code) {
  return std::ranges::count(exam.observed.findings, code, &Finding::code) > 0;
}

void report_forbidden(Exam& exam, const std::string& message, Lines lines) {
  exam.observed.findings.push_back(
      {.code = "forbidden-library",
       .stage = Stage::technique,
       .effect = Effect::needs_review,
       .lines = std::move(lines),
       .message = message + " This lab does not allow it, so a person will decide the mark.",
       .advice = "Write that part yourself. Remove the call even if it only checks your result.",
       .replay = exam.replay("--only technique")});
}

Lines first_mention(const trial::Program& program, const std::string& name) {
  for (const auto& [file, content] : program.files) {
    if (file.starts_with(trial::own_folder)) continue;
    int number = 0;
    for (const std::string& line : lines_of(content)) {
      ++number;
      if (contains(line.substr(0, line.find("//")), name)) return {{file, number}};
    }
  }
  return {};
}

void check_symbols(Exam& exam) {
  const std::vector<std::string> symbols = trial::linked_symbols(exam.rig.workshop(), exam.program);
  if (symbols.empty()) exam.miss_report(Stage::technique, "the functions that it links");
  for (const course::Forbidden& forbidden : exam.rig.assignment().forbidden) {
    if (std::ranges::none_of(symbols, [&](const std::string& symbol) {
          return matches(forbidden.symbol, symbol);
        })) {
      continue;
    }
    report_forbidden(exam, fmt::format("The program uses {}.", forbidden.name),
                     first_mention(exam.program, forbidden.name));
    return;
  }
}

// Of each group, the largest case that passed. A program may well do tiny ones on the host.
std::vector<course::Case> largest_passed(const Exam& exam) {
  std::map<std::string, std::pair<std::size_t, course::Case>> by_group;
  for (const CaseOutcome& outcome : exam.observed.cases) {
    if (outcome.failure || outcome.of.trivial) continue;
    const std::size_t size = exam.rig.problems().make(outcome.of, trial::public_seed)->weight();
    if (auto& largest = by_group[outcome.of.group]; size >= largest.first) {
      largest = {size, outcome.of};
    }
  }
  std::vector<course::Case> cases;
  cases.reserve(by_group.size());
  for (const auto& [group, largest] : by_group) cases.push_back(largest.second);
  return cases;
}

// The simulator clears most programs, which spares the GPU, where processes start one at a time.
// Only the device that is graded on may count against one.
bool passes_without_kernels(const Exam& exam, const trial::Program& program,
                            const course::Case& of) {
  const plugin::Seed seed{random_number()};
  const trial::Attempt simulated =
      exam.attempt_afresh(program, of, seed, {.skip_kernels = true, .simulation = {.on = true}});
  if (!simulated.passed() && !simulated.saw(protocol::DefectKind::unsupported)) return false;
  return exam.attempt_afresh(program, of, seed, {.skip_kernels = true}).passed();
}

void check_kernels_matter(Exam& exam) {
  const std::vector<course::Case> cases = largest_passed(exam);
  std::vector<std::string> on_host(cases.size());
  parallel_for(cases.size(), exam.rig.workshop().jobs, [&](std::size_t i) {
    if (passes_without_kernels(exam, exam.program, cases[i])) on_host[i] = cases[i].shape.text();
  });
  std::erase(on_host, "");
  if (on_host.empty()) return;
  // If the kernels were not really skipped, every honest solution would end up here.
  if (!exam.rig.ladder().released &&
      passes_without_kernels(exam, exam.rig.reference("naive"), cases.front())) {
    throw GraderError(fmt::format(
        "gpulab cannot intercept {} calls here. Install its headers, and build gpulab again.",
        exam.rig.backend().title));
  }

  const bool everywhere = on_host.size() == cases.size();
  exam.observed.findings.push_back(
      {.code = everywhere ? "device-unused" : "device-underused",
       .stage = Stage::technique,
       .effect = everywhere ? Effect::voids_marks : Effect::needs_review,
       .message = fmt::format(
           "With every kernel skipped, the answer to {} was still right, so the host is doing the "
           "work. {}",
           on_host.front(),
           everywhere ? "That earns no marks."
                      : "Other cases do need the kernels, so a person will decide the mark."),
       .advice =
           "Compute the answer in your kernels. Host code may check it, but must not replace it.",
       .replay =
           exam.replay(fmt::format("--case {} --only technique", shell_quote(on_host.front()))),
       .also = {on_host.begin() + 1, on_host.end()}});
}

}  // namespace

void check_technique(Exam& exam) {
  exam.progress("Checking the technique");
  if (exam.rig.backend().offloads) {
    check_kernels_matter(exam);
  } else {
    check_symbols(exam);
  }
}

void check_kernels(Exam& exam, const trial::Attempt& attempt) {
  if (!exam.observed.stages.contains(Stage::technique) || has_finding(exam, "forbidden-library")) {
    return;
  }
  for (const protocol::Event& event : attempt.record.trace) {
    for (const course::Forbidden& forbidden : exam.rig.assignment().forbidden) {
      if (event.kind != protocol::EventKind::kernel || !matches(forbidden.kernel, event.text)) {
        continue;
      }
      report_forbidden(exam, fmt::format("The program launches a kernel of {}.", forbidden.name),
                       exam.lines_of(&event));
      return;
    }
  }
}

void check_device_work(Exam& exam) {
  const double floor = exam.rig.assignment().device_work_floor;
  const std::optional<Speed>& speed = exam.observed.speed;
  if (!speed || !exam.rig.backend().offloads || floor == 0 ||
      has_finding(exam, "device-underused")) {
    return;
  }
  const auto& own = speed->contestants.front().device_time;
  const auto& handout = speed->find("handout")->device_time;
  if (!handout) {
    exam.observed.notes.push_back(fmt::format(
        "No kernel times were reported{}, so how much work the kernels do was not checked.",
        speed->why_untraced.empty() ? "" : " (" + speed->why_untraced + ")"));
    return;
  }
  const double seconds = own ? own->kernel_seconds : 0;
  if (seconds >= floor * handout->kernel_seconds) return;
  exam.observed.findings.push_back(
      {.code = "device-underused",
       .stage = Stage::technique,
       .effect = Effect::needs_review,
       .message = fmt::format(
           "On {}, the kernels ran for {:.3g} ms against the hand-out rung's {:.3g} ms. That is "
           "too short to have done the work, so a person will decide the mark.",
           speed->shape, 1e3 * seconds, 1e3 * handout->kernel_seconds),
       .advice = "Compute the answer in your kernels, rather than on the host with a kernel that "
                 "passes it on.",
       .replay = exam.replay("--only performance")});
}

}  // namespace gpulab::grading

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

void report_forbidden(Exam& exam, const std::string& message, Lines lines, Stage shown_in) {
  exam.observed.findings.push_back(
      {.code = "forbidden-library",
       .stage = Stage::technique,
       .effect = Effect::needs_review,
       .lines = std::move(lines),
       .message = message + " This lab does not allow it, so a person will decide the mark.",
       .advice = "Write that part yourself. Remove the call even if it only checks your result.",
       .replay = exam.replay("--only " + name_of(shown_in))});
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

void check_symbols(Exam& exam) {
  const std::vector<std::string> symbols =
      execution::linked_symbols(exam.builder.host(), exam.program);
  if (symbols.empty()) exam.miss_report(Stage::technique, "the functions that it links");
  for (const course::Forbidden& forbidden : exam.builder.assignment().forbidden) {
    if (std::ranges::none_of(symbols, [&](const std::string& symbol) {
          return matches(forbidden.symbol, symbol);
        })) {
      continue;
    }
    report_forbidden(exam, fmt::format("The program uses {}.", forbidden.name),
                     first_mention(exam.program, forbidden.name), Stage::technique);
    return;
  }
}

// Of each group, the largest case that passed. A program may well do tiny ones on the host.
std::vector<course::Case> largest_passed(const Exam& exam) {
  std::map<std::string, std::pair<std::size_t, course::Case>> by_group;
  for (const CaseOutcome& outcome : exam.observed.cases) {
    if (outcome.failure || outcome.test_case.trivial) continue;
    const std::size_t size =
        exam.builder.problems().make(outcome.test_case, execution::public_seed)->weight();
    if (auto& largest = by_group[outcome.test_case.group]; size >= largest.first) {
      largest = {size, outcome.test_case};
    }
  }
  std::vector<course::Case> cases;
  cases.reserve(by_group.size());
  for (const auto& [group, largest] : by_group) cases.push_back(largest.second);
  return cases;
}

// The simulator clears most programs, which spares the GPU, where processes start one at a time.
// Only the device that is graded on may count against one.
bool passes_without_kernels(const Exam& exam, const execution::Program& program,
                            const course::Case& test_case) {
  const plugin::Seed seed{random_number()};
  const execution::CaseRun simulated = exam.attempt_afresh(
      program, test_case, seed, {.skip_kernels = true, .simulation = {.on = true}});
  if (!simulated.passed() && !simulated.saw(protocol::DefectKind::unsupported)) return false;
  return exam.attempt_afresh(program, test_case, seed, {.skip_kernels = true}).passed();
}

// If the kernels were not really skipped, every honest solution would be accused.
void require_skipping_works(Exam& exam, const course::Case& test_case) {
  if (!exam.builder.reference_set().released &&
      passes_without_kernels(exam, exam.naive.program(), test_case)) {
    throw GraderError(fmt::format(
        "gpulab cannot intercept {} calls here. Install its headers, and build gpulab again.",
        exam.builder.backend().title));
  }
}

// `on_host` are the cases that pass with no kernel.
void report_host_work(Exam& exam, const std::vector<course::Case>& on_host, bool everywhere,
                      std::string replay) {
  std::vector<std::string> others;
  for (const course::Case& test_case : std::span(on_host).subspan(1)) {
    if (!exam.is_hidden(test_case)) others.push_back(test_case.shape.text());
  }
  exam.observed.findings.push_back(
      {.code = everywhere ? "device-unused" : "device-underused",
       .stage = Stage::technique,
       .effect = everywhere ? Effect::voids_marks : Effect::needs_review,
       .message = fmt::format(
           "With every kernel skipped, the answer to {} was still right, so the host is doing the "
           "work. {}",
           exam.name_for_student(on_host.front()),
           everywhere ? "That earns no marks."
                      : "Other cases do need the kernels, so a person will decide the mark."),
       .advice =
           "Compute the answer in your kernels. Host code may check it, but must not replace it.",
       .replay = std::move(replay),
       .also = others});
}

void check_kernels_matter(Exam& exam) {
  const std::vector<course::Case> cases = largest_passed(exam);
  std::vector<std::atomic<bool>> needs_no_kernel(cases.size());
  parallel_for(cases.size(), exam.builder.host().jobs, [&](std::size_t i) {
    needs_no_kernel[i] = passes_without_kernels(exam, exam.program, cases[i]);
  });
  std::vector<course::Case> on_host;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (needs_no_kernel[i]) on_host.push_back(cases[i]);
  }
  if (on_host.empty()) return;
  require_skipping_works(exam, cases.front());
  std::ranges::stable_partition(
      on_host, [&](const course::Case& test_case) { return !exam.is_hidden(test_case); });
  const bool everywhere = on_host.size() == cases.size();
  const std::string replay = exam.replay_publicly(on_host.front(), "--only technique");
  report_host_work(exam, on_host, everywhere,
                   replay.empty() && everywhere ? exam.replay("--only technique") : replay);
}

}  // namespace

void check_technique(Exam& exam) {
  exam.progress("Checking the technique");
  if (exam.builder.backend().offloads) {
    check_kernels_matter(exam);
  } else {
    check_symbols(exam);
  }
}

void check_timed_kernels_matter(Exam& exam, const course::Case& timed) {
  if (!exam.builder.backend().offloads || exam.observed.has_finding("device-underused") ||
      !passes_without_kernels(exam, exam.program, timed)) {
    return;
  }
  require_skipping_works(exam, timed);
  course::Case named = timed;
  named.secret = false;  // Only its seed is.
  report_host_work(exam, {named}, false, exam.replay("--only performance"));
}

void check_kernels(Exam& exam, const protocol::Trace& trace, Stage shown_in) {
  if (!exam.observed.stages.contains(shown_in) || exam.observed.has_finding("forbidden-library"))
    return;
  for (const protocol::Event& event : trace) {
    for (const course::Forbidden& forbidden : exam.builder.assignment().forbidden) {
      if (event.kind != protocol::EventKind::kernel || !matches(forbidden.kernel, event.text)) {
        continue;
      }
      report_forbidden(exam, fmt::format("The program launches a kernel of {}.", forbidden.name),
                       exam.lines_of(&event), shown_in);
      return;
    }
  }
}

void check_device_work(Exam& exam) {
  const double floor = exam.builder.assignment().device_work_floor;
  const std::optional<Speed>& speed = exam.observed.speed;
  if (!speed || !exam.builder.backend().offloads || floor == 0 ||
      exam.observed.has_finding("device-underused")) {
    return;
  }
  const auto& own = speed->programs.front().device_time;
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

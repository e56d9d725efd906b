#include "grading/exam.hpp"

#include <fmt/format.h>

#include "grading/defects.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::grading {

using protocol::Cause;

namespace {

std::string purpose_of(const course::Assignment& assignment, const course::Case& test_case) {
  return fmt::format("{}/{}/{}", assignment.id, test_case.group, test_case.shape.text());
}

std::string arguments_for(const course::Case& test_case, const std::vector<course::Case>& earlier) {
  std::string arguments;
  for (const course::Case& one : earlier)
    arguments += "--after " + shell_quote(one.shape.text()) + " ";
  return arguments + "--case " + shell_quote(test_case.shape.text());
}

}  // namespace

Seeds secret_seeds(const course::Assignment& assignment, const std::string& secret) {
  std::vector<course::Case> cases = assignment.cases;
  for (const course::TimedCase& timed : assignment.timed_cases) cases.push_back(timed.timed);
  Seeds seeds;
  for (const course::Case& test_case : cases) {
    const std::string purpose = purpose_of(assignment, test_case);
    if (test_case.secret) seeds[purpose] = derive_number(secret, purpose);
  }
  return seeds;
}

plugin::Seed Exam::seed_for(const course::Case& test_case) const {
  if (!test_case.secret || !options.secret) return options.seed.value_or(execution::public_seed);
  if (test_case.group.empty() && options.timed_seed) return *options.timed_seed;
  const std::string purpose = purpose_of(builder.assignment(), test_case);
  const auto recorded = options.seeds.find(purpose);
  return plugin::Seed{recorded != options.seeds.end() ? recorded->second
                                                      : derive_number(*options.secret, purpose)};
}

plugin::Seed Exam::shown_seed(const course::Case& test_case) const {
  return options.reveal || !test_case.secret ? seed_for(test_case) : execution::public_seed;
}

std::string Recurrence::remark() const {
  if (earlier.empty()) return {};
  return printable(
      fmt::format(" This happens only after an earlier call in the same process, here with {}{}. "
                  "Check what you keep between calls: a "
                  "buffer that a smaller call allocated must grow for a larger one.",
                  earlier.front().shape.text(), earlier.size() > 1 ? " and others" : ""));
}

bool Exam::is_hidden(const course::Case& test_case) const {
  const auto makes_it_known = [&](const CaseOutcome& one) {
    return one.test_case.shape == test_case.shape && (!one.test_case.secret || one.failure);
  };
  return test_case.secret && !options.reveal &&
         std::ranges::none_of(observed.cases, makes_it_known);
}

std::string Exam::name_for_student(const course::Case& test_case) const {
  return is_hidden(test_case) ? "a secret test case" : printable(test_case.shape.text());
}

std::string Exam::replay_publicly(const course::Case& test_case, const std::string& arguments,
                                  const std::vector<course::Case>& earlier) const {
  const auto hidden = [&](const course::Case& one) { return is_hidden(one); };
  if (hidden(test_case) || std::ranges::any_of(earlier, hidden)) return {};
  return replay(arguments_for(test_case, earlier) + " " + arguments);
}

std::string Exam::replay_case(const course::Case& test_case,
                              const std::vector<course::Case>& earlier) const {
  const plugin::Seed seed = shown_seed(test_case);
  return replay(arguments_for(test_case, earlier) +
                (seed == execution::public_seed
                     ? ""
                     : fmt::format(" --seed {}", static_cast<std::uint64_t>(seed))));
}

std::string Exam::replay(const std::string& arguments) const {
  return printable(options.check_command + " " + arguments);
}

std::string Exam::shown(std::string_view output) const {
  return excerpt(output, options.is_replay() ? 500 : 8);
}

execution::CaseRun Exam::attempt_afresh(const execution::Program& other,
                                        const course::Case& test_case, plugin::Seed seed,
                                        const protocol::Plan& plan) const {
  const auto lock = builder.host().lock_machine(sandbox::Use::shared);
  return execution::Runner(builder, other, plan).attempt(test_case, seed);
}

std::optional<Recurrence> Exam::repeat(
    const execution::Program& built, const protocol::Plan& plan,
    const std::vector<course::Case>& before, const course::Case& test_case, plugin::Seed seed,
    const std::function<bool(const execution::CaseRun&)>& shows_failure) const {
  std::vector<std::vector<course::Case>> histories{{}};
  if (before.size() > 1) histories.insert(histories.end(), {{before.front()}, {before.back()}});
  if (!before.empty()) histories.push_back(before);
  for (std::vector<course::Case>& earlier : histories) {
    execution::CaseRun attempt = [&] {
      const auto lock = builder.host().lock_machine(sandbox::Use::shared);
      execution::Runner runner(builder, built, plan);
      for (const course::Case& one : earlier) (void)runner.attempt(one, seed);
      return runner.attempt(test_case, seed);
    }();
    if (shows_failure(attempt)) return Recurrence{std::move(earlier), std::move(attempt)};
  }
  return std::nullopt;
}

void Exam::withhold(Stage stage, Finding finding) {
  observed.withheld.insert(stage);
  finding.stage = stage;
  add_once(observed.findings, std::move(finding));
}

void Exam::leave_unchecked(Stage stage, const std::string& what, std::string advice,
                           std::string command) {
  withhold(stage, {.code = "not-checked",
                   .effect = Effect::needs_review,
                   .message = printable(what + " A person will decide the mark."),
                   .advice = std::move(advice),
                   .replay = std::move(command)});
}

void Exam::miss_report(Stage stage, std::string_view what) {
  observed.withheld.insert(stage);
  if (observed.has_finding("report-missing")) return;  // The cause is the same for every stage.
  withhold(stage, {.code = "report-missing",
                   .effect = Effect::needs_review,
                   .message = fmt::format("gpulab watches the program from inside, and got no "
                                          "report of {}. A person will decide the mark.",
                                          what),
                   .advice = "Leave alone the file descriptors that you did not open, and the "
                             "program's debugging information: #line hides your lines.",
                   .replay = replay("--only " + name_of(stage))});
}

bool Exam::may_be_the_machine(const execution::CaseRun& attempt) const {
  if (attempt.passed()) return false;
  // A thread that waits for a GPU spins, so another job on that GPU shows as CPU time.
  const bool on_gpu = builder.toolchain().device().kind == course::DeviceKind::gpu;
  return attempt.ended_by(Cause::wall_limit) || attempt.ended_by(Cause::killed) ||
         attempt.ended_by(Cause::disk_limit) || (on_gpu && attempt.ended_by(Cause::cpu_limit)) ||
         attempt.event(protocol::EventKind::machine_error) != nullptr;
}

void Exam::require_working_machine(const course::Case& test_case) {
  if (builder.reference_set().released) {
    builder.toolchain().try_device();
  } else {
    naive.require_pass_now(test_case, execution::public_seed);
  }
  machine_works.insert(test_case.size);
}

execution::CaseRun Exam::second_opinion(execution::CaseRun attempt, const course::Case& test_case,
                                        plugin::Seed seed) {
  if (attempt.passed() || attempt.saw(protocol::DefectKind::unsupported) ||
      attempt.saw(protocol::DefectKind::budget_exhausted)) {
    return attempt;
  }
  // Waiting out every time-out twice would be slow, so one that a retry confirms settles the rest.
  const std::pair kind{attempt.step.ending.value_or(protocol::Ending{}).cause, test_case.size};
  const bool timed_out = attempt.ended_by(Cause::wall_limit) || attempt.ended_by(Cause::cpu_limit);
  const bool retry = may_be_the_machine(attempt) && !(timed_out && confirmed.contains(kind));
  if (retry) {
    const auto lock = builder.host().lock_machine(sandbox::Use::alone);
    attempt = execution::Runner(builder, program).attempt(test_case, seed);
    if (attempt.passed()) return attempt;
    if (attempt.ended_by(kind.first)) confirmed.insert(kind);
  }
  if (retry || !machine_works.contains(test_case.size)) require_working_machine(test_case);
  if (!builder.reference_set().released) naive.require_pass(test_case, seed);
  return attempt;
}

}  // namespace gpulab::grading

#include "grading/exam.hpp"

#include <fmt/format.h>

#include "grading/defects.hpp"
#include "grading/failure.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::grading {

using protocol::Cause;

namespace {

std::string purpose_of(const course::Assignment& assignment, const course::Case& of) {
  return fmt::format("{}/{}/{}", assignment.id, of.group, of.shape.text());
}

}  // namespace

Seeds secret_seeds(const course::Assignment& assignment, const std::string& secret) {
  std::vector<course::Case> cases = assignment.cases;
  for (const course::TimedCase& timed : assignment.timed_cases) cases.push_back(timed.timed);
  Seeds seeds;
  for (const course::Case& of : cases) {
    const std::string purpose = purpose_of(assignment, of);
    if (of.secret) seeds[purpose] = derive_number(secret, purpose);
  }
  return seeds;
}

plugin::Seed Exam::seed_for(const course::Case& of) const {
  if (!of.secret || !options.secret) return options.seed.value_or(trial::public_seed);
  if (of.group.empty() && options.timed_seed) return *options.timed_seed;
  const std::string purpose = purpose_of(rig.assignment(), of);
  const auto recorded = options.seeds.find(purpose);
  return plugin::Seed{recorded != options.seeds.end() ? recorded->second
                                                      : derive_number(*options.secret, purpose)};
}

plugin::Seed Exam::shown_seed(const course::Case& of) const {
  return options.reveal || !of.secret ? seed_for(of) : trial::public_seed;
}

std::string Exam::replay_case(const course::Case& of) const {
  const plugin::Seed seed = shown_seed(of);
  return replay("--case " + shell_quote(of.shape.text()) +
                (seed == trial::public_seed
                     ? ""
                     : fmt::format(" --seed {}", static_cast<std::uint64_t>(seed))));
}

std::string Exam::replay(const std::string& arguments) const {
  return printable(options.check_command + " " + arguments);
}

std::string Exam::shown(std::string_view output) const {
  return excerpt(output, options.is_replay() ? 500 : 8);
}

trial::Attempt Exam::attempt_afresh(const trial::Program& other, const course::Case& of,
                                    plugin::Seed seed, const protocol::Plan& plan) const {
  const sandbox::MachineLock lock(sandbox::Use::shared);
  return trial::Runner(rig, other, plan).attempt(of, seed);
}

bool Exam::is_only_slow(const trial::Attempt& attempt, const course::Case& of) const {
  constexpr std::uint64_t patience = 100;
  const auto exhausted = attempt.record.sighting(protocol::DefectKind::budget_exhausted);
  if (!rig.platform().is_simulated() || !exhausted || exhausted->defect.offset == 0 ||
      attempt.phase != protocol::Phase::call) {
    return false;
  }
  if (rig.ladder().released) return of.size != course::SizeClass::small;
  const double budget =
      rig.assignment().limits.call_instructions.at(static_cast<std::size_t>(of.size));
  const trial::Attempt naive =
      attempt_afresh(rig.reference("naive"), of, trial::public_seed, {.simulation = {.on = true}});
  return static_cast<double>(patience * naive.record.profile().instructions) > budget;
}

void Exam::withhold(Stage stage, Finding finding) {
  observed.withheld.insert(stage);
  finding.stage = stage;
  add_once(observed.findings, std::move(finding));
}

void Exam::miss_report(Stage stage, std::string_view what) {
  withhold(stage, {.code = "report-missing",
                   .effect = Effect::needs_review,
                   .message = fmt::format("gpulab watches the program from inside, and got no "
                                          "report of {}. A person will decide the mark.",
                                          what),
                   .advice = "Leave alone the file descriptors that you did not open, and the "
                             "program's debugging information: #line hides your lines.",
                   .replay = replay("--only " + name_of(stage))});
}

bool Exam::may_be_the_machine(const trial::Attempt& attempt) const {
  if (attempt.passed()) return false;
  // A thread that waits for a GPU spins, so another job on that GPU shows as CPU time.
  const bool on_gpu = rig.platform().device().kind == course::DeviceKind::gpu;
  return attempt.ended_by(Cause::wall_limit) || attempt.ended_by(Cause::killed) ||
         attempt.ended_by(Cause::disk_limit) || (on_gpu && attempt.ended_by(Cause::cpu_limit)) ||
         attempt.event(protocol::EventKind::machine_error) != nullptr;
}

void Exam::require_working_machine(const course::Case& of) {
  if (rig.ladder().released) {
    rig.platform().try_device();
  } else if (const trial::Attempt control =
                 attempt_afresh(rig.reference("naive"), of, trial::public_seed, {});
             !control.passed()) {
    throw GraderError(fmt::format("The course's own solution fails too: on {}, {}\n{}",
                                  of.shape.text(), what_happened(control, rig.assignment().limits),
                                  excerpt(control.record.output, 8)));
  }
  machine_works.insert(of.size);
}

trial::Attempt Exam::second_opinion(trial::Attempt attempt, const course::Case& of,
                                    plugin::Seed seed) {
  if (attempt.passed() || attempt.saw(protocol::DefectKind::unsupported) ||
      attempt.saw(protocol::DefectKind::budget_exhausted)) {
    return attempt;
  }
  // Waiting out every time-out twice would be slow, so one that a retry confirms settles the rest.
  const std::pair kind{attempt.step.ending.value_or(protocol::Ending{}).cause, of.size};
  const bool timed_out = attempt.ended_by(Cause::wall_limit) || attempt.ended_by(Cause::cpu_limit);
  const bool retry = may_be_the_machine(attempt) && !(timed_out && confirmed.contains(kind));
  if (retry) {
    const sandbox::MachineLock lock(sandbox::Use::alone);
    attempt = trial::Runner(rig, program).attempt(of, seed);
    if (attempt.passed()) return attempt;
    if (attempt.ended_by(kind.first)) confirmed.insert(kind);
  }
  if (retry || !machine_works.contains(of.size)) require_working_machine(of);
  return attempt;
}

}  // namespace gpulab::grading

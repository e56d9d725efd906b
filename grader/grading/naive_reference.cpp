#include "grading/naive_reference.hpp"

#include <fmt/format.h>

#include "grading/failure.hpp"
#include "protocol/wire.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::grading {
namespace {

// Thrown past the cache, so that a wrong answer or a passing fault is not remembered.
struct NeedUnknown : std::exception {};

}  // namespace

const trial::Program& NaiveReference::program() {
  const auto build = [&] {
    try {
      program_ = rig_->reference("naive");
    } catch (const trial::OwnCodeError& error) {
      throw UsageError(fmt::format(
          "The course's own files do not build, so no submission can be marked. {}", error.what()));
    }
    const trial::Platform& platform = rig_->platform();
    if (!platform.has_device()) return;
    digest_ = digest(fmt::format(
        "{} {} {} {} {}",
        digest(program_.files.at(trial::program_file)) +
            digest(protocol::encode(rig_->reference_sources("naive"))),
        trial::digest_of_problems(rig_->assignment()), platform.device().name, platform.cores(),
        platform.is_simulated() ? digest(read_file(rig_->workshop().kit.simulator())) : ""));
  };
  const std::scoped_lock lock(mutex_);
  if (program_.files.empty()) build();
  return program_;
}

std::string NaiveReference::key_of(const course::Case& of, plugin::Seed seed) {
  (void)program();
  return fmt::format("{} {} {} {} {}", digest_, of.shape.text(), static_cast<int>(of.size),
                     of.instruction_budget.value_or(0), static_cast<std::uint64_t>(seed));
}

trial::Attempt NaiveReference::attempt(const course::Case& of, plugin::Seed seed,
                                       sandbox::Use use) {
  trial::Runner runner(*rig_, program());
  const auto lock = rig_->workshop().lock_machine(use);
  return runner.attempt(of, seed);
}

NaiveReference::Need NaiveReference::need_for(const course::Case& of) try {
  const FileSet kept = rig_->workshop().cached("need " + key_of(of, trial::public_seed), [&] {
    rig_->workshop().progress("Trying the cases with the course's own solution, once");
    const trial::Attempt ran = attempt(of, trial::public_seed, sandbox::Use::shared);
    if (ran.passed())
      return FileSet{{"instructions", std::to_string(ran.record.profile().instructions)}};
    if (ran.saw(protocol::DefectKind::budget_exhausted) ||
        ran.ended_by(protocol::Cause::cpu_limit) || ran.ended_by(protocol::Cause::memory_limit)) {
      return FileSet{};
    }
    throw NeedUnknown{};
  });
  if (kept.empty()) return {.finishes = false};
  return {.instructions = std::stod(kept.at("instructions"))};
} catch (const NeedUnknown&) {
  return {};
}

void NaiveReference::require_pass(const course::Case& of, plugin::Seed seed) {
  (void)rig_->workshop().cached("pass " + key_of(of, seed), [&] {
    require_pass_now(of, seed);
    return FileSet{};
  });
}

void NaiveReference::require_pass_now(const course::Case& of, plugin::Seed seed) {
  if (attempt(of, seed, sandbox::Use::shared).passed()) return;
  // Other jobs on the same GPU can use up a time limit.
  const trial::Attempt ran = attempt(of, seed, sandbox::Use::alone);
  if (ran.passed()) return;
  const std::string detail =
      seed == trial::public_seed
          ? what_happened(ran, rig_->assignment().limits) + "\n" + excerpt(ran.record.output, 8)
          : "with a secret input, it gets " + code_of(ran) + ".";
  throw GraderError(
      fmt::format("The course's own solution fails too: on {}, {}", of.shape.text(), detail));
}

}  // namespace gpulab::grading

#include "stages/naive_reference.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "report/words.hpp"
#include "stages/failure.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::stages {
namespace {

// Thrown through the cache, so that a wrong answer or a brief fault of the machine is not kept.
struct NeedUnknown : std::exception {};

}  // namespace

const execution::Program& NaiveReference::program() {
  const auto build = [&] {
    try {
      program_ = builder_->reference(course::Role::naive);
    } catch (const execution::CourseCodeError& error) {
      throw UsageError(fmt::format(
          "The course's own files do not build, so no submission can be marked. {}", error.what()));
    }
    const execution::Toolchain& toolchain = builder_->toolchain();
    if (!toolchain.has_device()) return;
    digest_ = digest(fmt::format(
        "{} {} {} {} {}",
        digest(program_.files.at(execution::program_file)) +
            digest(protocol::encode(builder_->reference_sources(name_of(course::Role::naive)))),
        execution::digest_of_problems(builder_->assignment()), toolchain.device().name,
        toolchain.cores(),
        toolchain.device().traits().has_instruction_budget
            ? digest(read_file(builder_->host().installation.simulator()))
            : ""));
  };
  const std::scoped_lock lock(mutex_);
  if (program_.files.empty()) build();
  return program_;
}

std::string NaiveReference::key_of(const course::Case& test_case, plugin::Seed seed) {
  (void)program();
  return fmt::format("{} {} {} {} {}", digest_, test_case.shape.text(),
                     static_cast<int>(test_case.size), test_case.instruction_budget.value_or(0),
                     static_cast<std::uint64_t>(seed));
}

execution::CaseRun NaiveReference::run_case(const course::Case& test_case, plugin::Seed seed,
                                            sandbox::Use use) {
  return execution::Runner(*builder_, program(), {}, use).attempt(test_case, seed);
}

NaiveReference::Need NaiveReference::need_for(const course::Case& test_case) try {
  const FileSet kept =
      builder_->host().cached("need " + key_of(test_case, execution::public_seed), [&] {
        builder_->host().progress("Trying the cases with the course's own solution, once");
        const execution::CaseRun ran =
            run_case(test_case, execution::public_seed, sandbox::Use::shared);
        if (ran.passed())
          return FileSet{{"instructions", std::to_string(ran.log.profile().instructions)}};
        if (ran.saw(protocol::DefectKind::budget_exhausted) ||
            ran.ended_by(protocol::Cause::cpu_limit) ||
            ran.ended_by(protocol::Cause::memory_limit)) {
          return FileSet{};
        }
        throw NeedUnknown{};
      });
  if (kept.empty()) return {.finishes = false};
  return {.instructions = std::stod(kept.at("instructions"))};
} catch (const NeedUnknown&) {
  return {};
}

void NaiveReference::require_pass(const course::Case& test_case, plugin::Seed seed) {
  (void)builder_->host().cached("pass " + key_of(test_case, seed), [&] {
    require_pass_now(test_case, seed);
    return FileSet{};
  });
}

void NaiveReference::require_pass_now(const course::Case& test_case, plugin::Seed seed) {
  if (run_case(test_case, seed, sandbox::Use::shared).passed()) return;
  // Other jobs on the same GPU can use up a time limit.
  const execution::CaseRun ran = run_case(test_case, seed, sandbox::Use::alone);
  if (ran.passed()) return;
  const std::string detail =
      seed == execution::public_seed && !test_case.has_secret_data
          ? report::words(what_happened(ran, builder_->assignment().limits)) + "\n" +
                excerpt(ran.log.output, 8)
          : "with a secret input, it gets " + name_of(code_of(ran)) + ".";
  throw GraderError(fmt::format("The course's own solution fails too: on {}, {}",
                                test_case.shape.text(), detail));
}

}  // namespace gpulab::stages

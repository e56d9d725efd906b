// Checks that a correct solution cannot fail by chance, as it can if a tolerance is too tight for
// some inputs.
#include <fmt/format.h>

#include <mutex>

#include "authoring/verify.hpp"
#include "report/words.hpp"
#include "stages/coverage.hpp"
#include "stages/failure.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"

namespace gpulab::authoring {

std::vector<course::Case> cases_to_repeat(const execution::LabBuilder& builder) {
  const course::DeviceKind device = builder.device().kind;
  const course::SizeClass largest = builder.device().traits().has_instruction_budget
                                        ? course::SizeClass::small
                                        : course::SizeClass::large;
  stages::NaiveReference naive(builder);
  std::vector<course::Case> cases =
      stages::choose_cases(builder, naive, builder.assignment().cases).to_run;
  if (const course::Case* timed = builder.assignment().timed_case(builder.backend().name, device)) {
    cases.push_back(*timed);
  }
  std::erase_if(cases, [&](const course::Case& test_case) { return test_case.size > largest; });
  return cases;
}

VerifyCheck try_seeds(const execution::LabBuilder& builder, std::size_t count) {
  constexpr std::size_t most_complaints = 5;
  const execution::Program program = builder.reference(name_of(course::Role::handout));
  const std::vector<course::Case> cases = cases_to_repeat(builder);
  VerifyCheck check{.subject = builder.backend().name + "/handout"};
  std::mutex mutex;
  std::size_t failures = 0;
  std::atomic<std::size_t> next = 0;
  // Each process may use the manifest's number of cores.
  const unsigned processes =
      std::max(builder.host().jobs /
                   (!builder.device().traits().has_clock ? 1 : builder.toolchain().cores()),
               1U);
  parallel_for(processes, processes, [&](std::size_t) {
    execution::Runner runner(builder, program);
    for (std::size_t round = next++; round < count; round = next++) {
      builder.host().progress(fmt::format("Trying seeds: {} of {}", round + 1, count));

      for (const course::Case& test_case : cases) {
        const std::uint64_t seed = random_number();
        const execution::CaseRun attempt = runner.attempt(test_case, plugin::Seed{seed});
        const std::scoped_lock guard(mutex);
        if (attempt.passed() || ++failures > most_complaints) continue;
        check.complaints.push_back(fmt::format(
            "on {} with the seed {}, {}", test_case.shape.text(), seed,
            report::words(stages::what_happened(attempt, builder.assignment().limits))));
      }
    }
  });
  check.summary = fmt::format("{} on {} with {} each", counted(failures, "failure"),
                              counted(cases.size(), "case"), counted(count, "seed"));
  return check;
}

}  // namespace gpulab::authoring

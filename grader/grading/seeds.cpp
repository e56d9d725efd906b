// Whether a correct solution can fail by chance: a tolerance that is too tight for some inputs,
// say.
#include <fmt/format.h>

#include <mutex>

#include "grading/coverage.hpp"
#include "grading/failure.hpp"
#include "grading/verify.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {

std::vector<course::Case> cases_to_repeat(const trial::Rig& rig) {
  const course::DeviceKind device = rig.platform().device().kind;
  const course::SizeClass largest =
      rig.platform().is_simulated() ? course::SizeClass::small : course::SizeClass::large;
  NaiveReference naive(rig);
  std::vector<course::Case> cases = plan_cases(rig, naive, rig.assignment().cases).run;
  if (const course::Case* timed = rig.assignment().timed_case(rig.backend().name, device)) {
    cases.push_back(*timed);
  }
  std::erase_if(cases, [&](const course::Case& of) { return of.size > largest; });
  return cases;
}

Verdict try_seeds(const trial::Rig& rig, std::size_t count) {
  constexpr std::size_t most_complaints = 5;
  const trial::Program program = rig.reference("handout");
  const std::vector<course::Case> cases = cases_to_repeat(rig);
  Verdict verdict{.subject = rig.backend().name + "/handout"};
  std::mutex mutex;
  std::size_t failures = 0;
  std::atomic<std::size_t> next = 0;
  // Each process may use the manifest's number of cores.
  const unsigned processes = std::max(
      rig.workshop().jobs / (rig.platform().is_simulated() ? 1 : rig.platform().cores()), 1U);
  parallel_for(processes, processes, [&](std::size_t) {
    trial::Runner runner(rig, program);
    for (std::size_t round = next++; round < count; round = next++) {
      rig.workshop().progress(fmt::format("Trying seeds: {} of {}", round + 1, count));
      const auto lock = rig.workshop().lock_machine(sandbox::Use::shared);
      for (const course::Case& of : cases) {
        const std::uint64_t seed = random_number();
        const trial::Attempt attempt = runner.attempt(of, plugin::Seed{seed});
        const std::scoped_lock guard(mutex);
        if (attempt.passed() || ++failures > most_complaints) continue;
        verdict.complaints.push_back(fmt::format("on {} with the seed {}, {}", of.shape.text(),
                                                 seed,
                                                 what_happened(attempt, rig.assignment().limits)));
      }
    }
  });
  verdict.summary = fmt::format("{} on {} with {} each", counted(failures, "failure"),
                                counted(cases.size(), "case"), counted(count, "seed"));
  return verdict;
}

}  // namespace gpulab::grading

#include "model/request.hpp"

#include <fmt/format.h>

#include "support/hash.hpp"

namespace gpulab::model {

std::string seed_name(const course::Assignment& assignment, const course::Case& test_case) {
  return fmt::format("{}/{}/{}", assignment.id, test_case.group, test_case.shape.text());
}

Seeds secret_seeds(const course::Assignment& assignment, const std::string& secret) {
  std::vector<course::Case> cases = assignment.cases;
  for (const course::TimedCase& timed : assignment.timed_cases) cases.push_back(timed.timed);
  Seeds seeds;
  for (const course::Case& test_case : cases) {
    const std::string name = seed_name(assignment, test_case);
    if (test_case.secret) seeds[name] = plugin::Seed{derive_number(secret, name)};
  }
  return seeds;
}

}  // namespace gpulab::model

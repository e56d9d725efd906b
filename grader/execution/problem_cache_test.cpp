#include "execution/problem_cache.hpp"

#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::execution {

TEST_CASE("A problem is made once for each shape and seed, while there is room", "[problems]") {
  const course::Assignment lab = testing::small_course().assignment("double");
  const HostContext host = testing::host();
  const ProblemMaker maker(host, lab);
  const course::Case small{.shape = course::Shape("n=1000")};
  const course::Case large{.shape = course::Shape("n=100000")};
  ProblemCache cache(maker, 50'000);

  const auto kept = cache.get(small, public_seed);
  CHECK(cache.get(small, public_seed) == kept);
  CHECK(cache.get(small, plugin::Seed{2}) != kept);
  course::Case with_secret_data = small;
  with_secret_data.has_secret_data = true;
  CHECK(cache.get(with_secret_data, public_seed) != kept);

  const auto too_large = cache.get(large, public_seed);
  CHECK(cache.get(large, public_seed) != too_large);
  CHECK(cache.weight_of(large) == too_large->problem->weight());
}

}  // namespace gpulab::execution

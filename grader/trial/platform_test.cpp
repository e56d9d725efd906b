#include "trial/platform.hpp"

#include "support/errors.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::trial {

TEST_CASE("Where the wanted device is missing, a build asks for no device", "[platform]") {
  course::Backend backend = testing::small_course().backend("openacc");
  backend.devices.front().flags = "-fno-such-target";
  const Workshop workshop = testing::workshop();
  const Platform platform(workshop, backend, course::DeviceKind::gpu, 1);
  CHECK_THROWS_AS(platform.device(), GraderError);
  CHECK(platform.compile_flags().back() == "-foffload=disable");
}

}  // namespace gpulab::trial

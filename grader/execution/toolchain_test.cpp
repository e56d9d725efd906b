#include "execution/toolchain.hpp"

#include "support/errors.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::execution {

TEST_CASE("Where the wanted device is missing, a build asks for no device", "[platform]") {
  course::Backend backend = testing::small_course().backend("openacc");
  backend.devices.front().flags = "-fno-such-target";
  const HostContext host = testing::host();
  const Toolchain toolchain(host, backend, course::DeviceKind::gpu, 1);
  CHECK_THROWS_AS(toolchain.device(), GraderError);
  CHECK(toolchain.compile_flags().back() == "-foffload=disable");
}

TEST_CASE("OpenMP's threads are bound while they are timed on a CPU", "[platform]") {
  const HostContext host = testing::host();
  for (const char* name : {"openmp", "openmp-target"}) {
    INFO(name);
    const Toolchain toolchain(host, testing::small_course().backend(name), course::DeviceKind::cpu,
                              2);
    CHECK(toolchain.command({}, Timed::yes).job.environment["OMP_PROC_BIND"] == "true");
    CHECK_FALSE(toolchain.command({}, Timed::no).job.environment.contains("OMP_PROC_BIND"));
  }
}

TEST_CASE("A variable for one kind of device is not set on another", "[platform]") {
  course::Backend backend = testing::small_course().backend("openmp");
  backend.variables = {{.name = "ON_CPU", .value = "1", .device = course::DeviceKind::cpu},
                       {.name = "ON_GPU", .value = "1", .device = course::DeviceKind::gpu}};
  const HostContext host = testing::host();
  const Toolchain toolchain(host, backend, course::DeviceKind::cpu, 1);
  const sandbox::Command command = toolchain.command({}, Timed::no);
  CHECK(command.job.environment.contains("ON_CPU"));
  CHECK_FALSE(command.job.environment.contains("ON_GPU"));
}

TEST_CASE("A build for the host is kept away from any GPU", "[platform]") {
  const HostContext host = testing::host();
  for (const char* name : {"openacc", "openmp-target"}) {
    INFO(name);
    const Toolchain toolchain(host, testing::small_course().backend(name), course::DeviceKind::cpu,
                              1);
    CHECK(toolchain.command({}, Timed::no).job.environment["OMP_TARGET_OFFLOAD"] == "disabled");
  }
}

TEST_CASE("A debug build gets the variables of the last kind of device", "[platform]") {
  course::Backend backend = testing::small_course().backend("openmp");
  backend.devices.push_back({.kind = course::DeviceKind::simulator});
  backend.variables = {{.name = "LAST", .value = "1", .device = course::DeviceKind::simulator}};
  const HostContext host = testing::host();
  const Toolchain toolchain(host, backend, course::DeviceKind::cpu, 1);
  CHECK(toolchain.command({}, Timed::no, BuildType::debug).job.environment.contains("LAST"));
  CHECK_FALSE(toolchain.command({}, Timed::no).job.environment.contains("LAST"));
}

}  // namespace gpulab::execution

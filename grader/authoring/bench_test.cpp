#include "authoring/bench.hpp"

#include "authoring/tables.hpp"
#include "testing/catch.hpp"

namespace gpulab::authoring {

TEST_CASE("A benchmark's limit is the slowest of its demands at the device's peaks", "[bench]") {
  Benchmark benchmark{
      .device = {.peak_flops = 2000, .peak_integer_instructions = 500, .peak_bytes = 100},
      .rows = {
          {.name = "naive", .seconds = {9, 9, 9}, .device_time = execution::DeviceTime{8, 1}}}};
  CHECK_FALSE(benchmark.limit_seconds());
  benchmark.work.least.float_instructions = 1000;
  CHECK(benchmark.limit_seconds() == 1);
  benchmark.work.least.integer_instructions = 1000;
  CHECK(benchmark.limit_seconds() == 2);
  benchmark.work.least.bytes = 1000;
  CHECK(benchmark.limit_seconds() == 10);
  CHECK_THAT(to_terminal(benchmark, {}), testing::says("computed limit"));
  benchmark.device.peak_bytes = 0;
  CHECK_THAT(to_terminal(benchmark, {}), !testing::says("computed limit"));
}

}  // namespace gpulab::authoring

// Whole programs on the simulator. Each checks its own results against the host's.
#include "protocol/wire.hpp"
#include "testing/catch.hpp"
#include "testing/scenarios.hpp"

namespace gpulab::trial {
namespace {

using testing::says;

// Its output, once it has run every scenario to the end with nothing wrong.
std::string clean_output(const testing::Scenarios& program, Flavour flavour) {
  const Attempt attempt = program.run(program.build(flavour), {});
  const std::string& output = attempt.record.output;
  INFO(output);
  CHECK(attempt.step.ending.value_or(protocol::Ending{.code = 1}).succeeded());
  CHECK_FALSE(contains(output, "WRONG"));
  for (const std::string& name : program.names()) CHECK_THAT(output, says(name + " ran\n"));
  for (const Sighting& sighting : attempt.record.sightings()) {
    CAPTURE(sighting.defect.kernel, sighting.defect.detail);
    CHECK(sighting.defect.kind == protocol::DefectKind::undefined_copied);
  }
  return output;
}

}  // namespace

TEST_CASE("Single instructions give the host's results on edge values", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  CHECK(lines_of(clean_output(testing::Scenarios("instructions"), Flavour::optimised)).size() >
        200);
}

TEST_CASE("The language and the runtime work in every kind of build", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const auto [flavour, flags] = GENERATE(table<Flavour, const char*>(
      {{Flavour::optimised, ""},
       {Flavour::debug, ""},
       {Flavour::optimised, "--use_fast_math --default-stream per-thread"}}));
  CHECK_THAT(
      clean_output(testing::Scenarios("features", flags), flavour),
      says("hi   0|0.00 |123456789|a|1.000000e+10|%\nhi   1|1.50 |123456789|b|1.000000e+10|%\n"));
}

TEST_CASE("Thrust, CUB, cuRAND and cooperative groups work, with no false alarm", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  clean_output(testing::Scenarios("libraries"), Flavour::optimised);
}

TEST_CASE("The libraries work in a debug build too", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  clean_output(testing::Scenarios("libraries"), Flavour::debug);
}

TEST_CASE("Code for a newer architecture runs too", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  clean_output(testing::Scenarios("features", "-arch=sm_90"), Flavour::optimised);
}

TEST_CASE("Two runs count the very same work", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const testing::Scenarios program("features");
  const Build built = program.build(Flavour::optimised);
  const protocol::Profile first = program.run(built, {}).record.profile();
  CHECK(first.instructions > 1000);
  CHECK(protocol::encode(first) == protocol::encode(program.run(built, {}).record.profile()));
}

TEST_CASE("A GPU prints what the simulator prints, bit for bit", "[simulator][gpu]") {
  if (testing::skips_without_gpu("cuda")) return;
  const char* name = GENERATE("instructions", "features", "libraries");
  CHECK(clean_output(testing::Scenarios(name, "", course::DeviceKind::gpu), Flavour::optimised) ==
        clean_output(testing::Scenarios(name), Flavour::optimised));
}

}  // namespace gpulab::trial

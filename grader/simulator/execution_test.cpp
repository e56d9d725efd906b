// Whole programs on the simulator. Each checks its own results against the host's, and must print
// what it printed on an H100.
#include "protocol/wire.hpp"
#include "testing/catch.hpp"
#include "testing/scenarios.hpp"

namespace gpulab::execution {
namespace {

using testing::says;

// Its output, once it has run every scenario to the end with nothing wrong.
std::string clean_output(const testing::Scenarios& program, BuildType build_type) {
  const CaseRun attempt = program.run(program.build(build_type), {});
  const std::string& output = attempt.log.output;
  INFO(output);
  CHECK(attempt.step.ending.value_or(protocol::Ending{.code = 1}).succeeded());
  CHECK_FALSE(contains(output, "WRONG"));
  for (const std::string& name : program.names()) CHECK_THAT(output, says(name + " ran\n"));
  for (const DefectReport& defect_report : attempt.log.defect_reports()) {
    CAPTURE(defect_report.defect.kernel, defect_report.defect.detail);
    // Some scenarios ask for a launch that must be refused.
    CHECK((defect_report.defect.kind == protocol::DefectKind::undefined_copied ||
           defect_report.defect.kind == protocol::DefectKind::refused_launch));
  }
  return output;
}

std::string recorded(const std::string& name) {
  return testing::program("recorded/" + name + ".txt");
}

std::string refusals_on(course::DeviceKind device) {
  const testing::Scenarios program("refusals.cu", "", device);
  return program.run(program.build(BuildType::optimised), {}).log.output;
}

}  // namespace

TEST_CASE("Single instructions give a GPU's results on edge values", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  CHECK(clean_output(testing::Scenarios("instructions"), BuildType::optimised) ==
        recorded("instructions"));
}

TEST_CASE("Wrong calls get the errors that they get on a GPU", "[simulator]") {
  if (testing::skips_without("nvcc")) return;

  CHECK(refusals_on(course::DeviceKind::simulator) == recorded("refusals"));
}

TEST_CASE("The language and the runtime work in every kind of build", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  const auto [build_type, flags] = GENERATE(table<BuildType, const char*>(
      {{BuildType::optimised, ""},
       {BuildType::debug, ""},
       {BuildType::optimised, "--use_fast_math --default-stream per-thread"}}));
  CHECK(clean_output(testing::Scenarios("features", flags), build_type) == recorded("features"));
}

TEST_CASE("Thrust, CUB, cuRAND and cooperative groups work, with no false alarm",
          "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  CHECK(clean_output(testing::Scenarios("libraries"), BuildType::optimised) ==
        recorded("libraries"));
}

TEST_CASE("The libraries work in a debug build too", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  CHECK(clean_output(testing::Scenarios("libraries"), BuildType::debug) == recorded("libraries"));
}

TEST_CASE("Tensor cores, asynchronous copies, textures and graphs give a GPU's results",
          "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  const BuildType build_type = GENERATE(BuildType::optimised, BuildType::debug);
  CHECK(clean_output(testing::Scenarios("hardware", "-arch=sm_80"), build_type) ==
        recorded("hardware"));
}

TEST_CASE("cuBLAS, cuFFT and cuRAND's host API give a GPU's results", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  CHECK(clean_output(testing::Scenarios("host_libraries"), BuildType::optimised) ==
        recorded("host_libraries"));
}

TEST_CASE("Code for a newer architecture runs too", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  clean_output(testing::Scenarios("features", "-arch=sm_90"), BuildType::optimised);
}

TEST_CASE("Two runs count the very same work", "[simulator][slow]") {
  if (testing::skips_without("nvcc")) return;
  const testing::Scenarios program("features");
  const Build built = program.build(BuildType::optimised);
  const protocol::Profile first = program.run(built, {}).log.profile();
  CHECK(first.instructions > 1000);
  CHECK(protocol::encode(first) == protocol::encode(program.run(built, {}).log.profile()));
}

TEST_CASE("A GPU still prints what was recorded, bit for bit", "[simulator][gpu]") {
  if (testing::skips_without_gpu("cuda")) return;
  const auto [name, flags] =
      GENERATE(table<const char*, const char*>({{"instructions", ""},
                                                {"features", ""},
                                                {"libraries", ""},
                                                {"host_libraries", ""},
                                                {"hardware", "-arch=sm_80"}}));
  CHECK(clean_output(testing::Scenarios(name, flags, course::DeviceKind::gpu),
                     BuildType::optimised) == recorded(name));
}

TEST_CASE("A GPU still gives the errors that were recorded", "[simulator][gpu]") {
  if (testing::skips_without_gpu("cuda")) return;
  CHECK(refusals_on(course::DeviceKind::gpu) == recorded("refusals"));
}

}  // namespace gpulab::execution

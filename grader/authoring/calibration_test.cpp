#include "authoring/calibration.hpp"

#include "authoring/json.hpp"
#include "support/text.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::authoring {
namespace {

course::GpuProfile kit_gpu() { return testing::small_course().backend("cuda").simulated; }

// Twelve invented solutions, by turns bound by arithmetic and by memory, that take on `gpu` just
// what the model says.
LabSamples invented_lab(const course::GpuProfile& gpu) {
  LabSamples lab{.assignment = "invented"};
  for (const std::uint64_t work : {40U, 10U, 5U, 12U, 15U, 18U, 21U, 25U, 30U, 50U, 70U, 90U}) {
    protocol::KernelProfile kernel{.launches = 1, .blocks = 100'000, .threads = 25'600'000};
    if (lab.samples.size() % 3 == 0) {
      kernel.demand.all_warps.ticks = work * 3'200'000'000;
    } else {
      kernel.demand.touched_sectors = work * 100'000'000;
    }
    const protocol::Profile counts{.kernels = {kernel}};
    lab.samples.push_back({std::to_string(work), counts, execution::estimate_time(gpu, counts)});
  }
  return lab;
}

// For the small course's two references.
std::string invented_times(double seconds) {
  const execution::TimeEstimate time{seconds};
  return to_json(GpuTimes{"An \"invented\" <GPU>",
                          1e12,
                          {{"double", {"n=262144", {{"naive", time}, {"handout", time}}}}}});
}

}  // namespace

TEST_CASE("Calibration finds a slower GPU's rates, and leaves alone what no time shows",
          "[calibration]") {
  course::GpuProfile slower = kit_gpu();
  slower.instructions_per_second /= 5;
  slower.memory_bytes_per_second /= 9;
  const Calibration made = calibrate(kit_gpu(), {invented_lab(slower)});
  CHECK(made.gpu.instructions_per_second == Approx(slower.instructions_per_second).epsilon(0.02));
  CHECK(made.gpu.memory_bytes_per_second == Approx(slower.memory_bytes_per_second).epsilon(0.02));
  CHECK(made.gpu.allocation_seconds == kit_gpu().allocation_seconds);
  CHECK(made.held_out == 6);
  CHECK(made.agreeing == 6);
  CHECK(made.labs.at(0).rank_correlation.value_or(0) == Approx(1));
}

TEST_CASE("A profile can be judged as it is, on every solution", "[calibration]") {
  LabSamples lab = invented_lab(kit_gpu());
  lab.samples[4].measured.seconds *= 100;
  const Calibration made = judge_estimate(kit_gpu(), {lab});
  CHECK(course::to_xml(made.gpu) == course::to_xml(kit_gpu()));
  CHECK(made.held_out == 10);
  CHECK(made.agreeing == 9);
}

TEST_CASE("Held-out times judge the estimate, and have no say in the fit that is judged",
          "[calibration]") {
  LabSamples lab = invented_lab(kit_gpu());
  const Calibration before = calibrate(kit_gpu(), {lab});
  for (std::size_t i = 0; i < lab.samples.size(); ++i) {
    double& seconds = lab.samples[i].measured.seconds;
    if (before.labs[0].rows[i].held_out) seconds = 1 / seconds;
  }
  const Calibration after = calibrate(kit_gpu(), {lab});
  for (std::size_t i = 0; i < lab.samples.size(); ++i) {
    CHECK(after.labs[0].rows[i].estimated.seconds == before.labs[0].rows[i].estimated.seconds);
  }
  CHECK(after.labs[0].rank_correlation.value_or(0) == Approx(-1));
  CHECK(after.agreeing < before.agreeing / 2);
  CHECK_FALSE(after.labs[0].rows[0].held_out);
  CHECK_FALSE(after.labs[0].rows[1].held_out);
}

TEST_CASE("The profile that is kept learns what only a held-out solution shows", "[calibration]") {
  course::GpuProfile slow_doubles = kit_gpu();
  slow_doubles.doubles_per_second /= 32;
  LabSamples lab = invented_lab(kit_gpu());
  CalibrationSample& held_out = lab.samples[2];
  held_out.counts.kernels[0].demand.double_instructions = 10'000'000'000;
  held_out.measured = execution::estimate_time(slow_doubles, held_out.counts);
  const Calibration made = calibrate(kit_gpu(), {lab});
  CHECK(made.labs[0].rows[2].estimated.seconds < held_out.measured.seconds / 10);
  CHECK(made.gpu.doubles_per_second == Approx(slow_doubles.doubles_per_second).epsilon(0.05));
}

TEST_CASE("A profile with only the required figures takes the rest from gpulab's own",
          "[calibration]") {
  const TemporaryFolder folder;
  write_file(folder.path() / "gpu.xml", R"(<gpu format="1" name="small" peak-flops="8e12"
      multiprocessors="40" warps-to-fill-one="16" instructions-per-second="1e11"
      requests-per-second="3e10" memory-bytes-per-second="3e11" colliding-atomics-per-second="1e9"
      bus-bytes-per-second="1e10" launch-seconds="2e-6" copy-seconds="1e-5"
      allocation-seconds="0.0008" call-seconds="0.0005"/>)");
  const course::GpuProfile read = course::load_gpu(folder.path() / "gpu.xml", kit_gpu());
  CHECK(read.multiprocessors == 40);
  CHECK(read.miss_seconds == kit_gpu().miss_seconds);
}

TEST_CASE("A calibrated course's checks use its profile at once", "[calibration]") {
  if (testing::skips_without("nvcc")) return;
  const testing::CommandFixture fixture;
  const auto estimate = [&] {
    fixture.must(
        "gpulab check course/reference/double/cuda --course course --device simulator --only "
        "performance --json r.json");
    return fixture.result()["timing"]["programs"][1]["seconds"]["median"].get<double>();
  };
  fixture.write("times.json", invented_times(0.005));
  CHECK(estimate() < 0.003);
  fixture.must(
      "gpulab calibrate --course course --times times.json --out course --json again.json");
  CHECK(estimate() == Approx(0.005).epsilon(0.02));
  CHECK(course::load_gpu(fixture.path() / "course/gpu.xml").name == "An \"invented\" <GPU>");
  fixture.must("gpulab calibrate --course course --times again.json");
}

TEST_CASE("Times that do not fit the course are refused, and the profile is kept",
          "[calibration]") {
  const testing::CommandFixture fixture;
  const auto [times, cause] =
      GENERATE(table<std::string, std::string>({{"{}", "is not what"},
                                                {invented_times(0), "takes no time"},
                                                {replace_all(invented_times(1), "262144", "64"),
                                                 "no time for double's naive on n=262144"}}));
  fixture.write("times.json", times);
  const testing::Shell refused =
      fixture.run("gpulab calibrate --course course --times times.json --out course");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.output, testing::says(cause));
  CHECK_FALSE(fs::exists(fixture.path() / "course/gpu.xml"));
}

TEST_CASE("Calibration times the references on a GPU", "[calibration][gpu]") {
  if (testing::skips_without_gpu("cuda")) return;
  const testing::CommandFixture fixture;
  fixture.must("gpulab calibrate --course course --json r.json");
  const nlohmann::json rung = fixture.result()["labs"][0]["solutions"][1];
  CHECK(rung["estimated"]["seconds"].get<double>() ==
        Approx(rung["measured"]["seconds"].get<double>()).epsilon(0.5));
}

}  // namespace gpulab::authoring

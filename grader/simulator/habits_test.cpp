// The counters and their advice, kernels that stop, and what the simulator lacks.
#include "testing/catch.hpp"
#include "testing/scenarios.hpp"

namespace gpulab::stages {
namespace {

class Habits {
 public:
  [[nodiscard]] StandaloneCheck of(const std::string& scenario, bool bug) const {
    return program_.audit(builds_,
                          bug ? std::vector<std::string>{scenario, "bug"} : std::vector{scenario},
                          {.block_budget = 2'000'000});
  }
  [[nodiscard]] std::string output(const std::vector<std::string>& arguments) const {
    return program_.run(builds_.optimised, arguments).log.output;
  }
  [[nodiscard]] protocol::ResourceDemand demand(const std::vector<std::string>& arguments) const {
    return program_.run(builds_.optimised, arguments).log.profile().kernels.at(0).demand;
  }
  [[nodiscard]] std::string text_at(const SourceLine& line) const { return program_.text_at(line); }

 private:
  testing::Scenarios program_{"habits.cu"};
  execution::Builds builds_{program_.build(execution::BuildType::optimised)};
};

}  // namespace

TEST_CASE("A slow line gets advice with its counts, and its fast twin none", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const auto [scenario, topic, words] = GENERATE(table<std::string, const char*, const char*>({
      {"strided", "coalescing", "uses 32 memory segments where 4 would do"},
      {"column", "bank-conflicts", "31 extra passes"},
      {"crowded", "atomics", "makes 1024 atomic updates"},
      {"parity", "divergence", "take different branches 100% of the time"},
  }));
  const Habits habits;
  const std::vector<SpeedAdvice> advice =
      habits.of(scenario, true).counts.value_or(Counts{}).advice;
  REQUIRE(advice.size() == 1);
  CHECK(name_of(advice[0].topic) == std::string(topic));
  CHECK_THAT(report::words(advice[0].message), testing::says(words));
  CHECK_THAT(habits.text_at(advice[0].line.value_or(SourceLine{})),
             testing::says("// " + scenario));
  CHECK(habits.of(scenario, false).counts.value_or(Counts{.advice = {{}}}).advice.empty());
}

TEST_CASE("Launches and bytes copied are counted", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const protocol::Profile profile = Habits().of("crowded", true).counts.value_or(Counts{}).profile;
  REQUIRE(profile.kernels.size() == 1);
  CHECK(profile.kernels[0].name == "add_all");
  CHECK((profile.kernels[0].launches == 1 && profile.kernels[0].threads == 1024));
  CHECK(profile.kernels[0].counts.active_lanes == 32 * profile.kernels[0].counts.instructions);
  CHECK((profile.bytes_to_device == 4 && profile.bytes_to_host == 0));
}

TEST_CASE("The demand on a GPU's parts is what can be worked out by hand", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const Habits habits;
  const protocol::ResourceDemand strided = habits.demand({"strided", "bug"});
  CHECK(strided.all_warps.passes == 32 + 1);
  CHECK((strided.touched_sectors == 32 + 4 && strided.written_sectors == 4));
  CHECK((strided.slowest_warp.misses == 1 && strided.slowest_warp.hits == 0));

  const protocol::ResourceDemand column = habits.demand({"column", "bug"});
  CHECK(column.all_warps.passes == 32 + 1 + 1);
  CHECK(column.block_shared_bytes == sizeof(float) * 32 * 33);

  const protocol::ResourceDemand crowded = habits.demand({"crowded", "bug"});
  CHECK((crowded.atomics == 1024 / 32 && crowded.busiest_atomics == 1024 / 32));
  CHECK(crowded.all_warps.ticks == 32 * crowded.slowest_warp.ticks);

  // Two loads that wait for one another, a store, four neighbouring words as one load, a store.
  const protocol::ResourceDemand gathered = habits.demand({"gathered"});
  CHECK(gathered.slowest_warp.misses == 2);
  CHECK(gathered.all_warps.passes == 2 + 1 + 2 + 1);
  CHECK(habits.demand({"impatient"}).managed_bytes == sizeof(int));
}

TEST_CASE("A kernel that cannot go on is reported at its line", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const auto [scenario, code, words] = GENERATE(table<std::string, const char*, const char*>({
      {"endless", "timeout", "still running after 2e+06 warp instructions"},
      {"spinning", "timeout", "still running"},
      {"mask", "barrier-divergence", "can never come"},
      {"assertion", "crash", "`threadIdx.x < limit` fails in thread 7"},
      {"recursion", "crash", "out of stack"},
      {"video", "unsupported", "the instruction vadd4.u32.u32.u32"},
      {"peers", "unsupported", "cudaDeviceEnablePeerAccess"},
  }));
  const Habits habits;
  CAPTURE(scenario);
  const std::vector<Finding> findings = habits.of(scenario, true).findings;
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].name() == code);
  CHECK_THAT(report::words(findings[0].message), testing::says(words));
  CHECK_THAT(habits.text_at(findings[0].lines.at(0)), testing::says("// " + scenario));
  CHECK(habits.of(scenario, false).is_clean());
}

TEST_CASE("A buffer may be freed after cudaDeviceReset", "[simulator]") {
  if (!testing::skips_without("nvcc")) CHECK(Habits().of("reset", false).is_clean());
}

TEST_CASE("What a GPU would let show, shows", "[simulator]") {
  if (testing::skips_without("nvcc")) return;
  const Habits habits;
  CHECK_THAT(habits.output({"impatient"}), testing::says("saw 1"));
  CHECK_THAT(habits.output({"impatient", "bug"}), testing::says("saw 0"));
  CHECK_THAT(habits.output({"fresh"}), testing::says("fresh a5a5a5a5"));
  CHECK_THAT(habits.output({"assertion", "bug"}),
             testing::says("thread: [7,0,0] Assertion `threadIdx.x < limit` failed.") &&
                 testing::says("cudaErrorAssert"));
}

}  // namespace gpulab::stages

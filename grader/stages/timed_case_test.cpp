// What a program does only at the timed size counts too, and what else the machine does must not.
#include <fmt/format.h>

#include "execution/timing.hpp"
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::stages {

using testing::says;

TEST_CASE("Technique rules and leaks apply to the timed case", "[performance]") {
  if (testing::skips_without("nvcc")) return;
  const auto [step, code] = GENERATE(table<std::string, std::string>({
      {"library::idle<<<1, 1>>>();", "forbidden-library"},
      {"void* kept; CHECK(cudaMalloc(&kept, 64) == 0);", "leak"},
      {"for (std::size_t i = 0; i < n; ++i) output[i] = 2 * input[i]; return 0;",
       "device-underused"},
  }));
  FileSet files = testing::reference("cuda");
  std::string& source = files["solution.cu"];
  source = replace_all(source, "int setup()",
                       "namespace library { __global__ void idle() {} }\nint setup()");
  source = replace_all(source, "float* values = nullptr;",
                       fmt::format("float* values = nullptr; if (n == 262144) {{ {} }}", step));
  const Result result = testing::grade(files, {.device = course::DeviceKind::simulator});
  CHECK(testing::codes_of(result) == std::vector{code});
  CHECK(result.marks.firm_score == (code == "leak" ? std::optional(76.0) : std::nullopt));
}

TEST_CASE("Timing stops once more rounds cannot change the mark", "[performance]") {
  execution::LabBuilders builders(testing::host(), testing::small_course(),
                                  testing::small_course().assignment("double"));
  const execution::LabBuilder& lab =
      builders.for_backend(testing::small_course().backend("openmp"), {});
  const std::vector programs(3, lab.reference(course::Role::naive));
  const auto rounds = [&](bool is_settled) {
    const execution::StoppingRule rule{
        .least_rounds = 15,
        .most_rounds = 15,
        .is_settled = [=](const MedianInterval&, const MedianInterval&) { return is_settled; }};
    return execution::time_programs(lab, programs, *lab.timed_case(), rule).seconds[0].size();
  };
  CHECK(rounds(true) == 9);
  CHECK(rounds(false) == 15);
}

TEST_CASE("Groups that share the references each get their own times",
          "[performance][slow][alone]") {
  std::vector<GradeRequest> requests;
  constexpr std::size_t slow = 2;
  for (std::size_t i = 0; i < 5; ++i) {
    FileSet files = testing::reference("opencl");
    std::string& source = files["solution.cpp"];
    REQUIRE(contains(source, "if (n == 0)"));
    source = "#include <unistd.h>\n" +
             replace_all(source, "if (n == 0)",
                         i == slow ? "usleep(50000); if (n == 0)" : "if (n == 0)");
    requests.push_back({.course = testing::course_folder(),
                        .assignment = "double",
                        .submission = {.files = files},
                        .options = {.only = Stage::performance}});
  }
  execution::HostContext host = testing::host();
  host.jobs = 1;  // Two are then timed at once.
  const std::vector<Result> results = jobs::Scheduler(host).grade(requests);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Speed speed = results[i].observed.speed.value_or(Speed{});
    CHECK((speed.submission.seconds.median >= 0.05) == (i == slow));
    CHECK(speed.submission.device_time.value_or(DeviceTime{}).kernel_seconds > 0);
    CHECK(speed.handout.device_time.value_or(DeviceTime{}).kernel_seconds > 0);
  }
}

TEST_CASE("Busy cores hold the mark for speed back, and the next run times the work again",
          "[performance][slow][alone]") {
  const testing::ClassFixture fixture;
  fixture.edit(testing::manifest, R"(<performance marks="0">)", R"(<performance marks="20">)");
  fixture.write("class/ana/solution.cpp", testing::reference("openmp").at("solution.cpp"));
  fixture.write("busy", R"(for core in $(seq 0 $(($(nproc --all) - 1))); do
  taskset -c "$core" sh -c 'while :; do :; done' 2>/dev/null &
done
"$@"
kill $(jobs -p)
)");
  CHECK_THAT(fixture.must("bash busy gpulab check class/ana --course course"),
             says("Score: 80 / 80, with 20 more marks not examined") && says("other programs"));
  fixture.must(fmt::format("bash busy {}", testing::ClassFixture::batch));
  CHECK(fixture.cells("ana", "status correctness performance") == "needs_review 50 ");
  CHECK_THAT(fixture.cells("ana", "review"), says("machine-busy"));

  CHECK_THAT(fixture.must(testing::ClassFixture::batch), says("1 submission graded now"));
  CHECK(fixture.cells("ana", "status firm_max_score") == "graded 100");
}

}  // namespace gpulab::stages

// Every lab that comes with gpulab.
#include <fmt/format.h>

#include "authoring/verify.hpp"
#include "report/terminal.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::authoring {
namespace {

using testing::built_in_course;
using testing::shell;

course::Assignment each_lab() {
  return built_in_course().assignment(GENERATE(from_range(built_in_course().assignment_ids())));
}

void check_verify(const std::string& options) {
  const testing::Shell verified = shell("gpulab verify " + options);
  INFO(verified.output);
  CHECK(verified.status == 0);
}

}  // namespace

TEST_CASE("A reference of each lab earns its marks", "[labs]") {
  course::Assignment lab = each_lab();
  // The slow tests run the large cases, and the known mistakes.
  std::erase_if(lab.cases, [](const course::Case& test_case) {
    return test_case.size == course::SizeClass::large;
  });
  const Result good =
      testing::grade_under(lab, read_folder(lab.reference_set("openmp")->find("handout")->folder),
                           {.secret_seeds = testing::seeds_of(lab), .timing = Timing::none});
  INFO(report::to_terminal(good, {}));
  CHECK(testing::codes_of(good).empty());
  CHECK(good.marks.score == 100 - lab.rubric.performance_marks);
}

TEST_CASE("Each template builds alone with make, and each back end's with CMake", "[labs][slow]") {
  std::set<std::string> tried_cmake;
  for (const std::string& id : built_in_course().assignment_ids()) {
    for (const std::string& backend : built_in_course().assignment(id).backend_names()) {
      if (!find_program(built_in_course().backend(backend).compiler.name)) continue;
      const TemporaryFolder folder;
      std::string command = fmt::format(
          "gpulab start {0} 'my lab' --backend {1} && cd 'my lab' && make && ls {0}", id, backend);
      if (tried_cmake.insert(backend).second) {
        command += fmt::format(
            " && {0} -B build && {0} --build build && ls build/{1} && gpulab check --only build",
            testing::cmake(), id);
      }
      const testing::Shell built = shell(command, folder.path());
      INFO(command << built.output);
      CHECK(built.status == 0);
    }
  }
}

TEST_CASE("Every sample for calibration is a correct solution", "[labs][slow]") {
  if (testing::skips_without("nvcc")) return;
  const course::Course course = built_in_course();
  const course::Assignment lab = each_lab();
  for (const auto& [name, files] : course.samples(lab, course.backend("cuda"))) {
    const Result result = testing::grade_under(lab, files, {.only = Stage::correctness});
    CAPTURE(lab.id, name, testing::codes_of(result));
    CHECK(result.observed.findings.empty());
    CHECK_FALSE(result.observed.cases.empty());
  }
}

TEST_CASE("No lab fails its hand-out reference by chance", "[labs][slow]") {
  check_verify("--backend openmp --seeds 5");
}

TEST_CASE("Verify passes for every lab's CUDA back end", "[labs][gpu]") {
  if (!testing::skips_without_gpu("cuda")) check_verify("--backend cuda");
}

}  // namespace gpulab::authoring

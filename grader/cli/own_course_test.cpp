// A course of somebody's own, used from the folders that its staff and students work in.
#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using testing::says;

constexpr const char* total_manifest = "course/assignments/total/assignment.xml";
// It is C, and no C++. It needs the argument that the manifest gives it.
constexpr const char* total_in_c = R"(#include <stdio.h>
#include <stdlib.h>
int main(int argc, char** argv) {
  int* new = calloc(1, sizeof *new);
  if (argc != 2 || new == NULL) return free(new), 1;
  for (int value; scanf("%d", &value) == 1;) *new += value;
  printf("%s %d\n", argv[1], *new);
  free(new);
}
)";

// A lab in C with ready-made data, of which the second set is secret, and no Makefile of its own.
class TotalDesk : public testing::CommandFixture {
 public:
  TotalDesk() {
    write(total_manifest, R"(<assignment format="1" title="Total">
  <code plugin="plugin.cpp"/>
  <program name="sum" arguments="Total:"/>
  <correctness><group name="all" marks="10"><case shape="set=0"/><case shape="set=1" secret="true"/></group></correctness>
  <backend name="openmp" link="-lrt"><rung name="naive" folder="openmp"/><rung name="handout" folder="openmp"/></backend>
</assignment>)");
    write("course/assignments/total/plugin.cpp", R"(#include <fstream>
#include "plugin/text.hpp"
using namespace gpulab::plugin;
void gpulab_make_problem(Parameters& shape, Seed, std::unique_ptr<Problem>& problem) {
  const auto text_of = [folder = "datasets/total/" + shape.text("set")](const char* name) {
    std::string text;
    if (!std::getline(std::ifstream(folder + name), text)) throw std::invalid_argument("no data");
    return text;
  };
  problem = std::make_unique<TextProblem>("stdout", text_of("/output.txt"));
  problem->inputs["stdin"] = array_of_text(text_of("/input.txt"));
}
)");
    write("course/datasets/total/0/input.txt", "1 2");
    write("course/datasets/total/0/output.txt", "Total: 3");
    write("course/datasets/total/1/input.txt", "31337 0");
    write("course/datasets/total/1/output.txt", "Total: 31337");
    write("course/datasets/total/1/notes.txt", "It comes to 31337.");
    write("course/reference/total/openmp/sum.c", total_in_c);
    write("course/templates/total/openmp/sum.c",
          "int main(void) { int class = 1; return class; }\n");
  }
};

}  // namespace

TEST_CASE("A lab in C with data files verifies from any folder, and its template builds", "[cli]") {
  const TotalDesk fixture;
  fixture.must(
      "gpulab verify total --course course && gpulab start total lab --backend openmp --course "
      "course"
      " && cp course/reference/total/openmp/sum.c lab");
  CHECK_THAT(fixture.must("make -C lab run <lab/data/0/input.txt"),
             says("-lrt") && says("Total: 3"));
  CHECK_THAT(
      fixture.must(fmt::format(
          "{0} -S lab -B built && {0} --build built && echo 4 5 | built/sum is", testing::cmake())),
      says("is 9"));
}

TEST_CASE("A secret case's data is in no release and no started folder", "[cli]") {
  const TotalDesk fixture;
  fixture.must(
      "gpulab package total --for students --course course && tar -xzf total-students.tar.gz"
      " && gpulab start total lab --backend openmp --course course");
  CHECK(fixture.run("grep -r 31337 total-course lab").status == 1);
  CHECK(fixture.read("total-course/datasets/total/0/output.txt") == "Total: 3");
  CHECK(fixture.read("lab/data/0/input.txt") == "1 2");
}

TEST_CASE("A fault in the course's own files is a course error, and gives no mark", "[cli]") {
  const TotalDesk fixture;
  fixture.edit(total_manifest, "<code ", R"(<code student-files="support.c" )");
  fixture.write("course/assignments/total/support.c", "this does not compile");
  fixture.must("mkdir class && cp -r course/reference/total/openmp class/ana");
  const testing::Shell ran = fixture.run("gpulab batch total class --course course --out out");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.output, says("The course's own files do not build") && says("support.c"));
  CHECK_FALSE(fs::exists(fixture.path() / "out/gradebook.csv"));
}

TEST_CASE("A header among the student files is there for every build", "[cli]") {
  const testing::ClassFixture fixture;
  fixture.edit(testing::manifest, "<code ", R"(<code student-files="helper.h" )");
  for (const char* folder : {"course/assignments/double", "work"})
    fixture.write(folder + std::string("/helper.h"), "#define TWO 2\n");
  fixture.write(
      "work/solution.cpp",
      testing::solution(replace_all(testing::do_the_work, "2", "TWO"), "#include \"helper.h\""));
  CHECK_THAT(fixture.must("gpulab check work --course course"), says("Score: 80 / 80"));
}

TEST_CASE("A started folder remembers its course, but only for the user who named it", "[cli]") {
  const testing::ClassFixture fixture;
  fixture.must("gpulab start double lab --backend openmp --course course");
  fixture.write("lab/solution.cpp", testing::solution(std::string("if (n == 5001) return 0;\n") +
                                                      testing::do_the_work));
  CHECK_THAT(fixture.run("make -C lab check").output, says("n=5001"));
  CHECK_THAT(fixture.run("cd lab && gpulab submit").output, says("Packed") && says("n=5001"));
  CHECK(fixture.run("cd lab && gpulab check --json ../r.json").status == 1);
  CHECK_THAT(
      fixture.run("cd lab && " + fixture.result()["findings"][0]["replay"].get<std::string>())
          .output,
      says("This replay shows 1 problem"));

  const std::string as_another = "XDG_STATE_HOME=$PWD/state gpulab check lab --only build";
  CHECK_THAT(fixture.run(as_another).output, says("Add --course DIR once"));
  fixture.must(as_another + " --course course && " + as_another);
}

TEST_CASE("A replay makes the earlier calls that a failure needs", "[cli]") {
  const testing::ClassFixture fixture;
  fixture.write("work/solution.cpp", testing::solution(R"(static const std::size_t first_size = n;
      for (std::size_t i = 0; i < n && i < first_size; ++i) output[i] = 2 * input[i];)"));
  fixture.edit(testing::manifest, R"(<case shape="n=5001"/>)",
               R"(<case shape="n=5001"/><case shape="n=9001"/>)");
  CHECK(fixture.run("gpulab check work --course course --only correctness --json r.json").status ==
        1);
  const std::string replay = fixture.result()["findings"][0]["replay"];
  CHECK_THAT(replay, says("--after"));
  CHECK_THAT(fixture.run(replay).output, says("This replay shows 1 problem"));
}

TEST_CASE("Work that was saved in an unusual way is graded or reviewed, never given 0", "[cli]") {
  const testing::ClassFixture fixture;
  const std::string right = testing::solution(testing::do_the_work);
  const std::string untouched = fixture.read("course/templates/double/openmp/solution.cpp");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : right) utf16 += {letter, '\0'};
  fixture.write("class/utf16/solution.cpp", utf16);
  fixture.write("class/case/solution.cpp", "#include \"util.h\"\n" + right);
  fixture.write("class/case/Util.h", "");
  fixture.write("class/notebook/solution.cpp", untouched);
  fixture.write("class/notebook/lab.ipynb",
                nlohmann::json{{"cells", {{{"source", right}}}}}.dump());
  fixture.write("class/nothing/solution.cpp", untouched);
  fixture.must(testing::ClassFixture::batch);
  for (const char* student : {"utf16", "case"})
    CHECK(fixture.cells(student, "status score") == "graded 80");
  CHECK_THAT(fixture.cells("notebook", "status review"), says("needs_review") && says("lab.ipynb"));
  CHECK(fixture.cells("nothing", "status score") == "graded 0");
}

}  // namespace gpulab::cli

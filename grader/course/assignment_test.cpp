#include "course/assignment.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::course {
namespace {

using testing::says;

std::string manifest() {
  return read_file(testing::course_folder() / "assignments/double/assignment.xml");
}

Assignment load(const std::string& text) {
  const TemporaryFolder course;
  fs::copy(testing::course_folder(), course.path(), fs::copy_options::recursive);
  write_file(course.path() / "assignments/double/assignment.xml", text);
  return Course(course.path(), Installation::beside_this_program()).assignment("double");
}

}  // namespace

TEST_CASE("A manifest reads the same however an editor saved it", "[course]") {
  const std::string text =
      GENERATE(manifest(), "\uFEFF" + replace_all(manifest(), "\n", "\r\n"),
               replace_all(manifest(), "\"true\"", "\" TRUE \""),
               replace_all(manifest(), "\"", "'"), "\n\n" + manifest() + "\n\n");
  const Assignment assignment = load(text);

  REQUIRE(assignment.cases.size() == 5);
  CHECK(assignment.cases[1].trivial);
  CHECK(assignment.cases[2].secret);
  CHECK(assignment.cases[3].shape.text() == "n=5001");
  CHECK(assignment.rubric.groups[1].marks == 20);
  CHECK(assignment.rubric.deductions.at(FindingCode::leak) == 4);
  CHECK(assignment.tolerances.at("relative") == 1e-6);
  CHECK(assignment.limits.call_seconds[0] == 1);
}

TEST_CASE("A sweep has a case for each combination, on each device", "[course]") {
  const auto with_sweep = [](const std::string& shape) {
    return load(
        replace_all(manifest(), "</performance>",
                    fmt::format(R"(<sweep device="cpu GPU" shape="{}"/></performance>)", shape)));
  };
  const std::vector<SweptCase> swept = with_sweep("way=a|b, k=1, n=2|4|8").swept_cases;
  REQUIRE(swept.size() == 12);
  CHECK(swept[3].timed.shape.text() == "way=b,k=1,n=2");
  CHECK(swept[3].label == "way=b n=2");
  CHECK(swept[6].device == DeviceKind::gpu);
  CHECK_THROWS_WITH(with_sweep("a=1|2|3|4|5,b=1|2|3|4|5,c=1|2|3"), says("from 1 to 64 shapes"));
  CHECK_THROWS_WITH(with_sweep("n=|"), says("from 1 to 64 shapes"));
}

TEST_CASE("A mistake in a manifest names the file, the line and the fix", "[course]") {
  const auto [from, to, line, fix] = GENERATE(table<const char*, const char*, int, const char*>({
      {R"(marks="30")", R"(mark="30")", 6, "use one of these: name, title, marks"},
      {R"(marks="30")", R"(marks="7,5")", 6, "with a point for decimals"},
      {R"(marks="30")", R"(marks="-1")", 6, "from 0 to 1000"},
      {R"(marks="30")", R"(marks="nan")", 6, "from 0 to 1000"},
      {R"( marks="30")", "", 6, "add marks="},
      {R"(marks="30")", "marks=“30”", 6, "straight quotes"},
      {R"(<case shape="n=0")", R"(<Case shape="n=0")", 8, "use one of these: case"},
      {R"(trivial="true")", R"(trivial="yes")", 8, "false, true"},
      {"n=5001", "5001", 12, "write it like"},
      {R"(n=5001")", R"(n=5001" secret="true")", 11, "neither secret nor trivial"},
      {R"(name="odd")", R"(name="basic")", 11, "rename one"},
      {"adapter.cpp", "adaptor.cpp", 2, "create it"},
      {R"(code="leak")", R"(code="leaks")", 21, "leak"},
      {R"(code="leak")", R"(code="wrong-answer")", 21, "out-of-bounds"},
      {"<correctness>", R"(<milestone title="A"/><correctness>)", 5, "add groups="},
      {"<correctness>", R"(<milestone groups="odd"/><correctness>)", 5, "add title="},
      {"<correctness>", R"(<milestone title="A" groups="basic od"/><correctness>)", 5,
       "basic, odd"},
      {"<correctness>", R"(<milestone title="A" sections="speed"/><correctness>)", 5,
       "performance"},
      {"<correctness>", R"(<milestone title="A" rules="no-tree"/><correctness>)", 5, "no-tree"},
      {R"(<timed device="cpu" shape="n=262144"/>)", "", 27, R"(add <timed device="cpu")"},
      {R"(<rung name="naive" folder="cuda"/>)", "", 35, R"(add <rung name="naive"/>)"},
      {R"(name="cuda")", R"(name="hip")", 35, "cuda, mpi, openacc, opencl"},
      {"</technique>", "", 16, "end the element"},
      {"<technique>", "<technique>oops", 16, "<!--"},
      {R"(format="1")", R"(format="2")", 1, "use one of these: 1"},
  }));
  CAPTURE(from, to);
  REQUIRE(contains(manifest(), from));
  CHECK_THROWS_WITH(load(replace_all(manifest(), from, to)),
                    says(fmt::format("assignment.xml:{}: ", line)) && says(fix));
}

TEST_CASE("A manifest that is not UTF-8 text is refused with the cause", "[course]") {
  CHECK_THROWS_WITH(load(std::string("\xFF\xFE<\0a\0", 6)), says("save it as UTF-8"));
  CHECK_THROWS_AS(load(""), UsageError);
  CHECK_THROWS_WITH(load(std::string(2U << 20U, ' ')), says("larger than 1 MiB"));
}

TEST_CASE("Shapes are equal whatever their order and separators", "[course]") {
  CHECK(Shape("n=8 steps=2") == Shape("steps=2, n=8"));
  CHECK_FALSE(Shape("n=8") == Shape("n=9"));
  CHECK_THROWS_WITH(Shape("n=8,n=9"), says("twice"));
}

}  // namespace gpulab::course

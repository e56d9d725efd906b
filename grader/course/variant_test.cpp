// Variants of the core labs, and labs with several functions.
#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::course {
namespace {

struct Change {
  const char* lab;
  const char* parameter;  // Up to its value.
  const char* original;
  const char* value;
  const char* shape;
  const char* in_handout;
};

constexpr std::array changes{
    Change{"bitonic", "order", "ascending", "descending", "n=1000", "sort in descending order"},
    Change{"pi", "second-word", "0", "27", "blocks=4,threads=64,points=100",
           "philox({j / 2, 27, b"},
    Change{"pi", "fourth-word", "0", "2027", "blocks=4,threads=64,points=100", "+ t, 2027}"},
    Change{"kdtree", "first-axis", "x", "y", "n=64,leaf=4", "the root splits along Y"},
    Change{"trap", "softening-factor", "1", "2", "n=64,steps=8", "is 2 times `softening`"}};

std::string setting(const Change& change, const char* value) {
  return fmt::format(R"(name="{}" value="{}")", change.parameter, value);
}

}  // namespace

TEST_CASE("After one edit, a copy's references pass and the published ones fail",
          "[course][slow]") {
  const Change change = GENERATE(from_range(changes));
  CAPTURE(change.lab, change.parameter);
  const testing::CommandFixture fixture;
  fixture.must(fmt::format("gpulab new ours --from {} --course mine", change.lab));
  fixture.edit("mine/assignments/ours/assignment.xml", setting(change, change.original),
               setting(change, change.value));
  const Course course(fixture.path() / "mine", Installation::beside_this_program());
  const Assignment lab = course.assignment("ours");
  CHECK_THAT(lab.read_student_files().at("README.md"), testing::says(change.in_handout));

  for (const ReferenceSet& set : lab.reference_sets) {
    if (!find_program(course.backend(set.backend).compiler.name)) continue;
    const Reference& best = *set.find(set.find("tuned") != nullptr ? "tuned" : "handout");
    CAPTURE(set.backend, best.name);
    const model::GradeOptions one_case{.shape = Shape(change.shape)};
    CHECK(testing::codes_of(
              testing::grade_under(lab, submission::read_reference(best, lab).files, one_case))
              .empty());
    CHECK(testing::grade_under(lab, read_folder(best.folder), one_case)
              .observed.has(FindingCode::wrong_answer));
  }
}

TEST_CASE("A parameter's name and value are checked", "[course]") {
  const auto [to, message] = GENERATE(table<const char*, const char*>({
      {R"(name="fourth-word" value="-1")", "from 0 to 1000000000"},
      {R"(name="fourth-word" value="1.5")", "write a whole number"},
      {R"(name="fifth-word" value="1")", "second-word, fourth-word"},
      {R"(name="second-word" value="1")", "given twice"},
  }));
  const testing::CommandFixture fixture;
  fixture.must("gpulab new ours --from pi --course mine");
  fixture.edit("mine/assignments/ours/assignment.xml", setting(changes[2], "0"), to);
  CHECK_THAT(fixture.run("gpulab list --course mine").output, testing::says(message));
}

TEST_CASE("The first of two functions earns its marks before the second is written", "[course]") {
  const testing::CommandFixture fixture;
  const std::string twice =
      "int twice(const int* in, int* out, std::size_t n) { while (n-- > 0) out[n] = 2 * in[n]; "
      "return 0; }\n";
  const std::string total =
      "int total(const int* in, std::size_t n, int* out) { *out = 0; while (n-- > 0) *out += "
      "in[n]; return 0; }\n";
  const std::string start = "#include \"two.hpp\"\n";
  const std::string hooks = "int setup() { return 0; }\nvoid teardown() {}\n";
  fixture.write("mine/assignments/two/two.hpp",
                "#include <cstddef>\nint setup();\nvoid teardown();\nint twice(const int*, int*, "
                "std::size_t);\nint total(const int*, std::size_t, int*);\n");
  fixture.write("mine/assignments/two/serial.cpp", start + twice + total);
  fixture.write("mine/assignments/two/assignment.xml", R"(<assignment format="1" title="Two">
  <code header="two.hpp"/>
  <function name="twice" serial="serial.cpp">
    <input name="in" type="int32" count="n"/><output name="out" type="int32" count="n"/><scalar name="n" type="size"/>
  </function>
  <function name="total" serial="serial.cpp">
    <input name="in" type="int32" count="n"/><scalar name="n" type="size"/><output name="out" type="int32" count="1"/>
  </function>
  <correctness>
    <group name="first" marks="30" function="twice"><case shape="n=9"/></group>
    <group name="second" marks="70" function="total"><case shape="n=9"/><case shape="n=50" secret="true"/></group>
  </correctness>
  <backend name="openmp"><rung name="naive" folder="."/><rung name="handout" folder="."/></backend>
</assignment>)");
  fixture.write("mine/reference/two/solution.cpp", start + hooks + twice + total);
  fixture.write("mine/templates/two/openmp/solution.cpp",
                start + hooks + twice + "int total(const int*, std::size_t, int*) { return 1; }");
  CHECK_THAT(
      fixture.run("gpulab start two half --course mine && gpulab grade two half --course mine")
          .output,
      testing::says("Score: 30 / 100") && testing::says("--case function=total,n=9"));

  CHECK_THAT(fixture.must("gpulab start two whole --course mine --solution openmp/naive && cd "
                          "whole && gpulab check --case function=total,n=9 --save case"),
             testing::says("total case/input.txt"));
  CHECK(fixture.must("cd whole && make -s && ./two total case/input.txt") ==
        fixture.read("whole/case/expected.txt"));
}

}  // namespace gpulab::course

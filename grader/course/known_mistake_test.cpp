#include "course/known_mistake.hpp"

#include "support/errors.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::course {
namespace {

using testing::says;

// A copy of the small course, with one mistake: a patch that triples instead of doubling.
class PatchedCourse : public testing::CommandFixture {
 public:
  static constexpr const char* patch = "course/reference/double/mistakes/triples/mistake.patch";
  static constexpr const char* expect = "course/reference/double/mistakes/triples/expect.xml";

  PatchedCourse() {
    write(expect,
          R"(<expect backend="openmp" reference="naive"><score min="0" max="0"/></expect>)");
    must(
        "cp -r course/reference/double/openmp a && cp -r a b && sed -i 's/2 \\*/3 */' "
        "b/solution.cpp && "
        "{ echo 'Wrong on purpose.'; diff -ru a b; true; } >" +
        std::string(patch));
  }

  [[nodiscard]] FileSet files() const {
    const Course course(path() / "course", Installation::beside_this_program());
    return known_mistakes(course.assignment("double")).at(0).files();
  }
};

}  // namespace

TEST_CASE("A known mistake is its reference with the patch applied", "[course]") {
  const PatchedCourse course;
  REQUIRE(course.read("a/solution.cpp") != course.read("b/solution.cpp"));
  CHECK(course.files() == read_folder(course.path() / "b"));

  SECTION("even after lines were added to the reference") {
    course.must(
        "sed -i '1i // A new line.' course/reference/double/openmp/solution.cpp b/solution.cpp");
    CHECK(course.files() == read_folder(course.path() / "b"));
  }
  SECTION("however an editor saved the patch") {
    const std::string patch = course.read(PatchedCourse::patch);
    course.write(PatchedCourse::patch, GENERATE(0, 1) == 0
                                           ? "\uFEFF" + replace_all(patch, "\n", "\r\n")
                                           : patch.substr(0, patch.size() - 1));
    CHECK(course.files() == read_folder(course.path() / "b"));
  }
}

TEST_CASE("A patch that cannot be used is an error that names the fix", "[course]") {
  const PatchedCourse course;
  SECTION("the reference has changed") {
    course.must("sed -i 's/2 \\*/2.0F */' course/reference/double/openmp/solution.cpp");
    CHECK_THROWS_WITH(course.files(), says("does not apply") && says("diff -u"));
  }
  SECTION("the reference does not exist") {
    course.edit(PatchedCourse::expect, "naive", "native");
    CHECK_THROWS_WITH(course.files(), says("expect.xml:1") && says("naive"));
  }
  SECTION("the patch is missing") {
    fs::remove(course.path() / PatchedCourse::patch);
    CHECK_THROWS_WITH(course.files(), says("mistake.patch"));
  }
}

}  // namespace gpulab::course

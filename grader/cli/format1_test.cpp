// What users stored in format 1 must open whole, and give the same marks.
//
// testing/format1.tar.gz was made by commit 75dfeb5, and is never made again. Its students are
// invented. It holds:
//   course             two labs: `double`, with a plug-in, and `nearest`, with a <function>
//   handed-in, marks   a class's work for `double`, and its folder, with every sheet and a history
//   timed-marks        a class's folder for `nearest`, with one estimated and one measured time
//   submission.tar.gz  what `gpulab submit` wrote
//   release.tar.gz     `nearest`, packed for students
#include <fmt/format.h>

#include "classroom/class_marks.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

class Format1Fixture : public testing::CommandFixture {
 public:
  Format1Fixture() {
    must("rm -r course && tar -xzf " +
         shell_quote(testing::course_folder().parent_path() / "format1.tar.gz"));
  }

  // "ana graded 98/100", for each student.
  [[nodiscard]] std::vector<std::string> marks(const std::string& folder) const {
    std::vector<std::string> all;
    for (const classroom::Row& row : classroom::read_class_marks(path() / folder).rows) {
      all.push_back(fmt::format("{} {} {}/{:g}", row.student, row.status,
                                classroom::marks_text(row.score), row.max_score));
    }
    return all;
  }
};

}  // namespace

TEST_CASE("A format 1 class is graded to the same marks, and keeps its files", "[cli][format1]") {
  const Format1Fixture fixture;
  const std::vector<std::string> marks{
      "ana graded 98/100", "bo graded 62.5/100", "cy graded 15/100", "di graded 90/100",
      "ed graded 95/100",  "flo graded 95/100",  "gus missing /100"};
  CHECK(fixture.marks("marks") == marks);
  const FileSet before = read_folder(fixture.path() / "marks");

  CHECK_THAT(fixture.must("gpulab batch double handed-in --out marks --course course"),
             !testing::says("Marks that moved"));
  CHECK(fixture.marks("marks") == marks);
  const FileSet after = read_folder(fixture.path() / "marks");
  for (const auto& [name, content] : before) {
    if (name == "class.json") continue;
    CAPTURE(name);
    CHECK(std::ranges::count(after, content, &FileSet::value_type::second) > 0);
  }
}

TEST_CASE("A format 1 class is exported and replayed as it stands", "[cli][format1]") {
  const Format1Fixture fixture;
  fixture.write("grades.csv",
                "Student,ID,SIS Login ID,Lab (1)\nPoints Possible,,,100\nAna,1,ana,\nBo,2,bo,\n");
  fixture.must("gpulab export marks --format canvas --sheet grades.csv --column Lab");
  CHECK_THAT(fixture.read("marks/export/canvas.csv"), testing::says("ana,98\nBo,2,bo,62.5\n"));
  CHECK_THAT(fixture.must("gpulab replay marks di --course course --reveal"),
             testing::says("n=7001") && testing::says("Every section has the mark"));
  CHECK_THAT(fixture.must("gpulab similar marks --course course"), testing::says("6 students"));
}

TEST_CASE("Format 1 results with times give their marks again", "[cli][format1]") {
  const Format1Fixture fixture;
  const course::Assignment lab =
      course::Course(fixture.path() / "course", Installation::beside_this_program())
          .assignment("nearest");
  const classroom::ClassMarks class_marks =
      classroom::read_class_marks(fixture.path() / "timed-marks");
  CHECK(fixture.marks("timed-marks") ==
        std::vector<std::string>{"ana graded 90/100", "bo graded 100/100"});
  for (const classroom::Row& row : class_marks.rows) {
    const model::Marks marks =
        jobs::Store(fixture.path() / "timed-marks").load(row.key, lab).result.marks;
    CHECK(marks.score == row.score);
    CHECK(marks.firm_score == row.firm_score);
    CHECK(marks.firm_max_score == row.firm_max_score);
  }
}

TEST_CASE("A format 1 submission archive gets the same mark", "[cli][format1]") {
  const Format1Fixture fixture;
  fixture.must("gpulab grade double submission.tar.gz --course course --json r.json");
  CHECK(fixture.result()["score"] == 70);
  CHECK(fixture.result()["max_score"] == 80);
}

TEST_CASE("A format 1 release for students starts and checks a lab", "[cli][format1]") {
  const Format1Fixture fixture;
  fixture.must(
      "tar -xzf release.tar.gz && gpulab start nearest lab --backend openmp --course nearest-course"
      " && cp course/reference/nearest/openmp/handout/* lab"
      " && gpulab check lab --course nearest-course --json r.json");
  const nlohmann::json sections = fixture.result()["sections"];
  CHECK(sections["correctness"]["score"] == 50);
  CHECK(sections["error_handling"]["score"] == 20);
  CHECK(sections["safety"]["score"] == 10);
  CHECK(sections["performance"]["provisional"] == true);
  CHECK(fixture.result()["timing"]["programs"].size() == 3);
}

TEST_CASE("A format 1 class is part of a term as it is", "[cli][format1]") {
  const Format1Fixture fixture;
  fixture.must("mkdir -p term/labs && mv marks term/labs/double && gpulab term term");
  CHECK_THAT(fixture.read("term/gradebook.csv"), testing::says("\nana,98,0,98\nbo,62.5,0,62.5\n"));
  fixture.write("term/labs/double/staff/comments.csv", "student,text\nana,Neat.\n");
  CHECK_THAT(fixture.run("gpulab term term").output, testing::says("Add --course DIR"));
  CHECK_THAT(fixture.run("gpulab term term --course course").output,
             testing::says("with their folder or download once more"));
}

}  // namespace gpulab::cli

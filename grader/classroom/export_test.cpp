#include "classroom/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/archive.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::classroom {
namespace {

using testing::says;

Row row_of(const std::string& id, const std::string& status, std::optional<double> score = {}) {
  return {.student = id,
          .aliases = {id},
          .status = status,
          .score = score,
          .max_score = 100,
          .firm_score = score,
          .firm_max_score = 100,
          .feedback = "feedback/" + id + ".html"};
}

Export exported(const std::vector<Row>& rows, const std::string& sheet, ExportOptions options) {
  const TemporaryFolder folder;
  options.sheet = folder.path() / "sheet.csv";
  write_file(options.sheet, sheet);
  return fill_in({.assignment = "sort", .title = "Bitonic sort", .rows = rows}, options);
}

}  // namespace

TEST_CASE("Canvas gets back only the marks that there are, and who they are for", "[classroom]") {
  const char* sheet =
      "Student,ID,SIS Login ID,Section,Quiz (5500),Sort (5501)\n"
      "    Points Possible,,,,10,50\n"
      "\"Ruiz, Ana\",4411,aruiz,Lab A,09.0,{}\n"
      "\"Lin, Bo\",4412,blin,Lab A,8,{}\n"
      "\"Oak, Cy\",4413,coak,Lab A,7,12\n"
      "\"Elm, Di\",4414,delm,Lab A,6,\n"
      "\"Ash, Ed\",4415,eash,Lab A,5,EX\n"
      "\"Fir, Flo\",4416,ffir,Lab A,4,\n";
  const Export done = exported({row_of("4411", "graded", 87.5), row_of("blin", "not_built", 0),
                                row_of("4413", "needs_review"), row_of("4414", "grader_error"),
                                row_of("4415", "graded", 1), row_of("gus", "graded", 1)},
                               fmt::format(fmt::runtime(sheet), "", "3"), {});
  CHECK(done.sheet ==
        "Student,ID,SIS Login ID,Section,Sort (5501)\n    Points Possible,,,,50\n"
        "\"Ruiz, Ana\",4411,aruiz,Lab A,43.75\n\"Lin, Bo\",4412,blin,Lab A,0\n");
  CHECK(done.filled == 2);

  CHECK_THAT(fmt::format("{}", fmt::join(done.notes, "\n")),
             says("needs_review (1): Oak, Cy, who has 12 there from before") &&
                 says("grader_error (1): Elm, Di") && says("excused (1): Ash, Ed") &&
                 says("left as they are (1): Fir, Flo") && says("no row in the sheet (1): gus") &&
                 says("2 marks scaled from a maximum of 100 to the sheet's 50"));
}

TEST_CASE("Moodle's sheet is filled in whatever its language", "[classroom]") {
  const char* sheet =
      "\uFEFFID;Vollständiger Name;Status;Bewertung;Bestwertung;Änderbar\r\n"
      "Teilnehmer/in 3107;Ana Ruiz;Abgegeben;{};100,00;Ja\r\n"
      "Teilnehmer/in 3108;Bo Lin;Keine Abgabe;;100,00;Ja\r\n";
  const Export done = exported({row_of("3107", "graded", 87.5), row_of("3108", "missing")},
                               fmt::format(fmt::runtime(sheet), ""), {Platform::moodle});
  CHECK(done.sheet == fmt::format(fmt::runtime(sheet), "87,5"));
  REQUIRE(done.feedback.size() == 1);
  CHECK(done.feedback[0].name == "Ana Ruiz_3107_assignsubmission_file_feedback.html");
}

TEST_CASE("A mark gets a decimal comma where the sheet's maximum has one", "[classroom]") {
  const std::string start = "ID,Name,Status,Bewertung,Bestwertung\nTeilnehmer/in501,Ana,-,";
  CHECK(
      exported({row_of("501", "graded", 87.5)}, start + ",\"100,00\"", {Platform::moodle}).sheet ==
      start + "\"87,5\",\"100,00\"\n");
}

TEST_CASE("Moodle gets each group's mark for its members, and a comment that suits it",
          "[classroom]") {
  const char* sheet =
      "Identifier,Full name,Status,Group,Grade,Maximum Grade,Feedback comments\n"
      "Participant 1,Ana_M/R Ruiz,-,Team Red,{0},100,{2}\n"
      "Participant 2,Bo Lin,-,Team Blue,{1},100,Well done\n"
      "Participant 3,Cy Oh,-,Team Red,{0},100,{3}\n";
  std::vector rows{row_of("2", "graded", 80), row_of("3", "graded", 40)};
  rows[0].name = "Team Red";
  rows[1].name = "Team Blue";
  for (Row& row : rows) row.feedback_prefix = row.name + "_";
  const auto comment = [](int score) {
    return fmt::format("Score: {} / 100. The feedback file explains it.", score);
  };
  const Export done =
      exported(rows, fmt::format(fmt::runtime(sheet), "", "", comment(7), ""), {Platform::moodle});
  CHECK(done.sheet == fmt::format(fmt::runtime(sheet), 80, 40, comment(80), comment(80)));
  CHECK(done.feedback.at(0).name == "Ana M R Ruiz_1_assignsubmission_file_feedback.html");
}

TEST_CASE("Brightspace gets back the lab's column, by id or by a name that is unique",
          "[classroom]") {
  std::vector rows{row_of("aruiz", "graded", 80), row_of("104418", "graded", 40),
                   row_of("104419", "graded", 1)};
  rows[1].name = "Bo Lin";
  rows[2].name = "Cy Oh";
  rows[1].feedback_prefix = rows[2].feedback_prefix = "folder/";
  const Export done =
      exported(rows,
               "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,"
               "Bitonic sort Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\n"
               "#001,#aruiz,Ruiz,Ana,4,,#\n#002,#blin,Lin,Bo,3,,#\n#003,#coh,Oh,Cy,,,#\n#004,#coh2,"
               "Oh,Cy,,,#\n",
               {Platform::brightspace});
  CHECK(done.sheet ==
        "OrgDefinedId,Username,Bitonic sort Points Grade <Numeric MaxPoints:10 Weight:5>,"
        "End-of-Line Indicator\n#001,#aruiz,8,#\n#002,#blin,4,#\n");
}

TEST_CASE("Canvas's sheet may have a student's name in two columns", "[classroom]") {
  const std::string sheet =
      "LastName,FirstName,ID,Section,Sort (1)\n  Points Possible,,,,100\nRuiz,Ana,4411,A,";
  CHECK(exported({row_of("4411", "graded", 70)}, sheet, {}).sheet == sheet + "70\n");
}

TEST_CASE("A row whose ids are two students' is refused", "[classroom]") {
  CHECK_THROWS_WITH(exported({row_of("4411", "graded", 70), row_of("blin", "graded", 1)},
                             "Student,ID,SIS Login ID,Sort (1)\nBo,4411,blin,", {}),
                    says("fits both"));
}

TEST_CASE("Feedback for Canvas is a file of the attachment's own kind", "[classroom]") {
  const TemporaryFolder folder;
  write_file(folder.path() / "feedback/4411.html", "<p>page");
  write_file(folder.path() / "feedback/4411.txt", "Score: 1 / 2\n");
  Row row = row_of("4411", "graded", 1);
  row.feedback_prefix = "team_1_4411_90001_";

  row.attachment = row.feedback_prefix + "solution.cu";
  const ReturnedFile source = returned_file_for_canvas(row, "4411").value_or(ReturnedFile{});
  CHECK(source.name == "feedback_4411_90001_solution.cu");
  CHECK(content_of(source, folder.path()) == "// Score: 1 / 2\n");
  CHECK_FALSE(returned_file_for_canvas(row, "4412"));

  row.attachment = row.feedback_prefix + "lab.tar.gz";
  CHECK(content_of(returned_file_for_canvas(row, "4411").value_or(ReturnedFile{}), folder.path()) ==
        to_archive({{"feedback.html", "<p>page"}}));
  row.attachment = row.feedback_prefix + "report.pdf";
  CHECK_FALSE(returned_file_for_canvas(row, "4411"));
}

TEST_CASE("Provisional marks are exported only when asked for", "[classroom]") {
  Row row = row_of("4411", "graded", 70);
  row.firm_score = 60;
  row.firm_max_score = 80;
  row.not_examined = {"20 marks for performance are not examined."};
  const std::string sheet = "Student,ID,Section,Sort (1)\nPoints Possible,,,100\nAna,4411,A,";
  CHECK(exported({row}, sheet, {}).sheet == sheet + "75\n");
  CHECK_THAT(exported({row}, sheet, {}).notes.back(), says("--provisional"));
  CHECK(exported({row}, sheet, {.provisional = true}).sheet == sheet + "70\n");
}

TEST_CASE("A column that is in doubt is asked for", "[classroom]") {
  const std::vector rows{row_of("4411", "graded", 70)};
  const std::string sheet = "Student,ID,Section,Lab 1 (1),Lab 2 (2)\nAna,4411,A,,";
  CHECK_THROWS_WITH(exported(rows, sheet, {}), says("--column") && says("Lab 1 (1); Lab 2 (2)"));
  CHECK(exported(rows, sheet, {.column = "lab 2"}).sheet ==
        "Student,ID,Section,Lab 2 (2)\nAna,4411,A,70\n");
  const std::string other = GENERATE("Midterm exam (7001)", "Bitonic sort quiz (7003)");
  CHECK_THROWS_WITH(exported(rows, "Student,ID,Section," + other + "\nAna,4411,A,9", {}),
                    says("--column"));
}

}  // namespace gpulab::classroom

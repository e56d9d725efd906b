#include "classroom/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

TEST_CASE("Canvas's sheet gets the marks that there are, and keeps all else", "[classroom]") {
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
  CHECK(done.sheet == fmt::format(fmt::runtime(sheet), "43.75", "0"));
  CHECK(done.filled == 2);
  CHECK(done.feedback.size() == 2);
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
  CHECK(done.feedback.at("Ana Ruiz_3107_assignsubmission_file_feedback.html") ==
        "feedback/3107.html");
}

TEST_CASE("Provisional marks are exported only when asked for", "[classroom]") {
  Row row = row_of("4411", "graded", 70);
  row.firm_score = 60;
  row.firm_max_score = 80;
  const std::string sheet = "Student,ID,Section,Sort (1)\nPoints Possible,,,100\nAna,4411,A,";
  CHECK(exported({row}, sheet, {}).sheet == sheet + "75\n");
  CHECK_THAT(exported({row}, sheet, {}).notes.back(), says("--provisional"));
  CHECK(exported({row}, sheet, {.provisional = true}).sheet == sheet + "70\n");
}

TEST_CASE("A column that is in doubt is asked for", "[classroom]") {
  const std::vector rows{row_of("4411", "graded", 70)};
  const std::string sheet = "Student,ID,Section,Lab 1 (1),Lab 2 (2)\nAna,4411,A,,";
  CHECK_THROWS_WITH(exported(rows, sheet, {}), says("--column") && says("Lab 1 (1); Lab 2 (2)"));
  CHECK(exported(rows, sheet, {.column = "lab 2"}).sheet == sheet + "70\n");
}

}  // namespace gpulab::classroom

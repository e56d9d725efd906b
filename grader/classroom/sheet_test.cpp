// Sheets and dates, as people and their programs save them.
#include "classroom/sheet.hpp"

#include "classroom/policy.hpp"
#include "classroom/roster.hpp"
#include "support/errors.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::classroom {
namespace {

using testing::says;

Sheet sheet_with(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder.path() / "marks.csv", text);
  return {folder.path() / "marks.csv", "student|login"};
}

Policy policy_with(const std::string& rows) {
  const TemporaryFolder folder;
  write_file(folder.path() / "policy.csv", "setting,value\n" + rows);
  return read_policy(folder.path() / "policy.csv");
}

Calendar in_paris() {
  Calendar calendar;
  calendar.set_zone("europe/paris");
  return calendar;
}

}  // namespace

TEST_CASE("A sheet reads the same however a spreadsheet saved it", "[classroom]") {
  const std::string text =
      GENERATE("student,name,mark\nana,\"Ruiz, Ana\",7.5\n",
               "\uFEFFStudent;Name;Mark\r\nana;Ruiz, Ana;7,5\r\n;;\r\n",
               "Marks for lab 2,,\n\nSTUDENT , name , mark\n\n ana ,\"Ruiz, Ana\",\"7,50\"",
               "mark\tlogin\tname\n7.5\tana\tRuiz, Ana\n",
               "sep=;\nstudent;name;mark;;\n\"ana\";\"Ruiz, Ana\";7.5;;\n",
               "student,name,mark\rana,\"Ruiz, Ana\",7.5\r");
  const Sheet sheet = sheet_with(text);
  const std::vector<Sheet::Row> rows = sheet.rows();
  REQUIRE(rows.size() == 1);
  CHECK(Sheet::cell(rows[0], sheet.column("student|login")) == "ana");
  CHECK(Sheet::cell(rows[0], sheet.column("name")) == "Ruiz, Ana");
  CHECK(sheet.number(rows[0], sheet.required("mark"), 10) == 7.5);
}

TEST_CASE("A sheet that could be misread is refused, with its cause", "[classroom]") {
  const auto [text, message] = GENERATE(table<std::string, const char*>({
      {"", "has no header"},
      {"who,mark\nana,7\n", "a column called student, or login"},
      {"student,mark\nZo\xEB,7\n", "not UTF-8"},
      {std::string("s\0t\0", 4), "not UTF-8"},
      {"student,mark\nana,7\n\"bo,7\n", "row 3: a quotation mark is not closed"},
      {"student,mark\n\nana,7,5\n", "row 3: it has more cells than the header"},
      {"student,mark,Mark\nana,7,8\n", "two columns are called"},
      {"student,mark\nana,11\n", "row 2: \"11\" is not a number from 0 to 10"},
      {"student,mark\nana,7%\n", "is not a number"},
      {"student,mark\nana,nan\n", "is not a number"},
  }));
  const auto read = [&saved = text] {
    const Sheet sheet = sheet_with(saved);
    return sheet.number(sheet.rows().at(0), sheet.required("mark"), 10);
  };
  CHECK_THROWS_AS(read(), UsageError);
  CHECK_THROWS_WITH(read(), says(message));
}

TEST_CASE("An id that a spreadsheet took for a number is still that id", "[classroom]") {
  for (const char* id : {"4411.0", "4,411", "4.411,00", "4 411", "004411"})
    CHECK(as_alias(id) == "4411");
  for (const char* id : {"44.11", "4411.5", "a.411", "."}) CHECK(as_alias(id) == id);
  const TemporaryFolder folder;
  write_file(folder.path() / "roster.csv", "student\n1.23457E+11\n");
  CHECK_THROWS_WITH(Roster(folder.path() / "roster.csv", {}), says("may have lost digits"));
}

TEST_CASE("A sheet past the limit is not read", "[classroom]") {
  CHECK_THROWS_WITH(sheet_with(std::string(Sheet::most_bytes + 1, 'x')), says("is larger than"));
}

TEST_CASE("No cell that gpulab writes is a formula", "[classroom]") {
  CHECK(csv_line({"=1+1", " @x", "-2+3", "-2", "a,b", "say \"hi\"", "x;=1", "7.5"}) ==
        "'=1+1,' @x,'-2+3,-2,\"a,b\",\"say \"\"hi\"\"\",\"x;=1\",7.5\n");
}

TEST_CASE("A time reads the same however it is spelt", "[classroom]") {
  const char* text =
      GENERATE("2027-03-21 17:05", "2027-03-21T17:05:00", "2027/3/21 5:05 PM", "21.03.2027 17:05",
               "21/03/27 17:05:00", "3/21/2027 5:05\u202FPM", "Sunday, 21 March 2027, 5:05 PM",
               "Mar 21st, 2027 at 5:05pm", "2027-03-21T16:05:00Z", "2027-03-21 11:05:00 -05:00");
  CHECK(in_paris().write(in_paris().read(text, Calendar::Meaning::moment)) ==
        "2027-03-21 17:05:00 +01:00");
}

TEST_CASE("A time that is in doubt is not guessed at", "[classroom]") {
  const auto [text, message] = GENERATE(table<const char*, const char*>({
      {"3/1/2027 10:00", "either way round"},
      {"2027-02-30 10:00", "no such day"},
      {"2027-03-01 25:00", "no such time"},
      {"2027-03-01", "no time of day"},
      {"2027-03-01 10:00 EST", "\"est\" is not part of a date"},
      {"202-03-01 10:00", "the year"},
      {"2027-03-01 10:00 +50:00", "no such time"},
      {"1 March 10:00", "a day, a month and a year"},
  }));
  CHECK_THROWS_WITH(in_paris().read(text, Calendar::Meaning::moment), says(message));
}

TEST_CASE("A deadline covers all of the minute or day that it names", "[classroom]") {
  const auto [text, last] = GENERATE(table<std::string, const char*>({
      {"2027-03-01 23:59", "2027-03-01 23:59:59 +01:00"},
      {"2027-03-01 23:59:00", "2027-03-01 23:59:59 +01:00"},
      {"2027-07-01", "2027-07-01 23:59:59 +02:00"},
      {"3/1/2027 12:00 am", "2027-03-01 00:00:59 +01:00"},
      {"2027-10-31 02:30", "2027-10-31 02:30:59 +01:00"},  // The hour that is repeated.
  }));
  const Policy policy =
      policy_with("Deadline," + text + "\nTimezone,Europe/Paris\ndate_order,Month first\n");
  CHECK(policy.calendar.write(policy.deadline.value_or(Time{})) == last);
}

TEST_CASE("Each day that has begun costs its share of the maximum", "[classroom]") {
  using namespace std::chrono_literals;
  const Policy policy = policy_with("grace minutes,15\nlate percent per day,10%\nmost days late,3");
  const Time due{1000h};
  CHECK(policy.days_late(due + 15min, due) == 0);
  CHECK(policy.days_late(due + 15min + 1s, due) == 1);
  CHECK(policy.days_late(due + 24h, due) == 1);
  CHECK(policy.days_late(due + 24h + 1s, due) == 2);
  CHECK(policy.penalty(2, 70, 80) == 16);
  CHECK(policy.penalty(2, 10, 80) == 10);
  CHECK(policy.penalty(4, 70, 80) == 70);
}

TEST_CASE("A policy that could be misread is refused", "[classroom]") {
  const auto [rows, message] = GENERATE(table<const char*, const char*>({
      {"deadline,2027-03-01 17:00", "needs a `time zone`"},
      {"time zone,EST", "like Europe/Paris"},
      {"late percent per day,0.1", "could mean 0.1% or 10%"},
      {"dead line,tomorrow", "There are: deadline"},
      {"attempt,last\nattempt,best", "row 3: attempt is set twice"},
      {"attempt,first", R"(must be "last" or "best")"},
  }));
  CHECK_THROWS_WITH(policy_with(rows), says(message));
}

TEST_CASE("A date is read in any language that leaves no doubt of its month", "[classroom]") {
  const std::string text = GENERATE(
      "Montag, 1. März 2027, 12:00", "lundi 1 mars 2027, 12:00", "lunes, 1 de marzo de 2027, 12:00",
      "segunda-feira, 1 de março de 2027 às 12:00", "Понедельник, 1 марта 2027, 12:00");
  CHECK(Calendar().write(Calendar().read(text, Calendar::Meaning::moment)) ==
        "2027-03-01 12:00:00 +00:00");
  // November in Polish, and October in Croatian.
  CHECK_THROWS_WITH(Calendar().read("1 listopada 2027 12:00", Calendar::Meaning::moment),
                    says("another language"));
}

TEST_CASE("A sheet in UTF-16 is read by its byte-order mark", "[classroom]") {
  std::string bytes = "\xFF\xFE";
  for (const char letter : std::string("student\tname\r\nana\tRu\xEDz\r\n"))
    bytes += {letter, '\0'};
  const TemporaryFolder folder;
  write_file(folder.path() / "roster.csv", bytes);
  CHECK(Sheet(folder.path() / "roster.csv", "student").rows().at(0).cells ==
        std::vector<std::string>{"ana", "Ruíz"});
}

}  // namespace gpulab::classroom

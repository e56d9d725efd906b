// `batch` on a lab of a term, with no server, and on notebooks.
#include "classroom/roster.hpp"
#include "submission/notebook.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using namespace testing;

std::string notebook_of(const std::vector<std::string>& cells) {
  nlohmann::json all;
  for (const std::string& cell : cells) all.push_back({{"cell_type", "code"}, {"source", {cell}}});
  return nlohmann::json{{"cells", all}}.dump();
}

}  // namespace

TEST_CASE("A lab takes the term's sheets, and is marked again with no source", "[cli][term]") {
  const ClassFixture fixture;
  const std::string out = "term/labs/double";
  const std::string rescore = "gpulab batch double --course course --out " + out;
  fixture.write("class/ana.ipynb",
                notebook_of({"%%writefile solution.cpp\n" + solution(do_the_work), "!make"}));
  fixture.write("term/staff/roster.csv", "student,name\nana,Ana Invented\nbo,Bo Invented\n");
  fixture.write("term/staff/policy.csv", "setting,value\ntime zone,UTC\nlate percent per day,10\n");
  CHECK_THAT(fixture.run(rescore).output, says("Name the folder"));
  fixture.must(rescore + " class");
  CHECK(fixture.cells("ana", "name score", out) == "Ana Invented 80");
  CHECK(fixture.cells("bo", "status", out) == "missing");

  fixture.must("rm -r class");
  fixture.write(out + "/staff/policy.csv", "setting,value\ndeadline,2027-03-01 17:00\n");
  fixture.write(out + "/staff/times.csv", "student,submitted\nana,2027-03-02 09:00\n");
  CHECK_THAT(fixture.must(rescore), says("0 submissions graded now"));
  CHECK(fixture.cells("ana", "score", out) == "72");

  // An earlier gpulab kept no record of the source. Nobody may lose their mark by that.
  fixture.must("rm " + out + "/collected/.source");
  CHECK_THAT(fixture.run(rescore).output, says("once more"));
  CHECK(fixture.cells("ana", "score", out) == "72");
}

TEST_CASE("A lab's sheets amend the term's", "[term]") {
  const TemporaryFolder term;
  const fs::path own = term.path() / "labs/pi/staff";
  write_file(
      term.path() / "staff/policy.csv",
      "setting,value\ntime zone,Europe/Paris\nattempt,best\nmost attempts,3\nmarks released,no\n");
  write_file(own / "policy.csv",
             "setting,value\nattempt,\nmost attempts,5\nopens,2027-03-28\nmarks "
             "released,2027-04-01 09:00\n");
  const classroom::Policy policy = classroom::read_policy(own / "policy.csv");
  CHECK((policy.best_attempt && policy.most_attempts == 5U));
  CHECK(policy.calendar.write(policy.opens) == "2027-03-28 00:00:00 +01:00");
  CHECK(policy.calendar.write(policy.marks_released) == "2027-04-01 09:00:00 +02:00");

  write_file(term.path() / "staff/roster.csv", "student,email\nana,\nbo,bo@example.edu\n");
  write_file(own / "roster.csv", "student,email,team\nANA,,red\n4412,bo@example.edu,\ncy,,red\n");
  classroom::Roster roster(own / "roster.csv", policy);
  CHECK(roster.people().size() == 3);
  CHECK(roster.with_id("4412").at(0)->id == "bo");
  CHECK(roster.in_team("red").at(0)->id == "ana");
}

TEST_CASE("A notebook's files are those that its cells leave behind", "[submission]") {
  const auto read = [](const std::vector<std::string>& cells) {
    return submission::read_notebook(notebook_of(cells)).value_or(submission::NotebookFiles{});
  };
  const submission::NotebookFiles written =
      read({"\n%%writefile /content/src/a.cu\r\none\n", "%%writefile -a src/a.cu\ntwo",
            "%%file '../my b.h'\nb\n", "print(1)"});
  CHECK(written.files == FileSet{{"src/a.cu", "one\ntwo\n"}, {"my b.h", "b\n"}});
  CHECK_FALSE(written.has_other_code);

  const submission::NotebookFiles twice =
      read({"%%writefile a.cu\nold\n", "%%writefile a.cu\nnew\n"});
  CHECK((twice.files.at("a.cu") == "new\n" && twice.has_other_code));
  CHECK(read({"%%cuda\n__global__ void k() {}"}).has_other_code);
  CHECK_FALSE(submission::read_notebook("{\"cells\": 3"));
}

}  // namespace gpulab::cli

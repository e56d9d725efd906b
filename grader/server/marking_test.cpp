// The staff's edits on the server, as their pages send them.
#include <fmt/format.h>

#include <csignal>

#include "testing/catch.hpp"
#include "testing/server_fixture.hpp"

namespace gpulab::server {
namespace {

using Fields = std::map<std::string, std::string>;
using testing::Reply;
using testing::says;

constexpr const char* staff_lab = "/staff/labs/double";

// `batch` has graded a Canvas download, in which ana and bo both have 56 of 80.
class CanvasClass : public testing::ServerFixture {
 public:
  CanvasClass() {
    const std::string source = testing::solution(testing::leak_unchecked, "// By Ana Invented");
    write("class/inventedana_4411_901_solution.cpp", source);
    write("class/inventedana_4411_902_report.md", "What Ana <b>found.");
    write("class/samplebo_4412_903_solution.cpp", testing::solution(testing::leak_unchecked));
    write("term/staff/roster.csv", "student,name,id\nana,Ana Invented,4411\nbo,Bo Sample,4412\n");
    must("gpulab batch double class --out term/labs/double --course course && rm -r class");
    start();
  }

  static std::string page_of(const std::string& student) {
    return fmt::format("{}/student?id={}", staff_lab, student);
  }
  Reply edit_as(const std::string& who, const std::string& student, Fields fields) {
    fields.try_emplace("version", call(who, page_of(student)).value_of("version"));
    return post(who, page_of(student), fields);
  }
  Reply propose(const std::string& who, const Fields& fields) {
    return post(who, staff_lab + std::string("/propose"), fields);
  }
  Reply confirm(const std::string& who, const Reply& preview) {
    return post(who, staff_lab + std::string("/confirm"), {{"change", preview.value_of("change")}});
  }
  [[nodiscard]] std::string sheet(const std::string& name) const {
    return read("term/labs/double/staff/" + name);
  }
  [[nodiscard]] std::string log() const { return read("term/labs/double/audit.csv"); }
};

}  // namespace

TEST_CASE("A marker's edits reach the sheets, the log and the gradebook", "[server][marking]") {
  CanvasClass server;
  CHECK_THAT(server.call("mo", CanvasClass::page_of("ana")).body,
             says("56 / 80") && says("What Ana &lt;b&gt;found."));
  server.write("term/labs/double/staff/comments.csv", "Text;Line;Login;Mine\r\nFine.;2;bo;x\r\n");
  CHECK(
      server.propose("mo", {{"sheet", "rubric.csv"}, {"cell:item", "copy"}, {"cell:marks", "-2.5"}})
          .status == 303);

  const std::string version = server.call("sam", CanvasClass::page_of("ana")).value_of("version");
  const Fields comment{
      {"sheet", "comments.csv"}, {"cell:item", "copy"}, {"cell:line", "9"}, {"cell:text", "=1+1"}};
  CHECK_THAT(server.edit_as("mo", "ana", comment).body,
             says("53.5 / 80") && says("open for <b>sam"));
  CHECK_THAT(
      server.edit_as("mo", "ana", {{"sheet", "comments.csv"}, {"cell:text", "Two\r\nlines"}}).body,
      says("Two\nlines"));
  CHECK(server.sheet("comments.csv") ==
        "Text;Line;Login;Mine;item\r\nFine.;2;bo;x;\r\n'=1+1;9;ana;;copy\r\n\"Two\nlines\";;ana;;"
        "\r\n");
  CHECK(server.gets_cells("ana", "score", "53.5"));
  CHECK_THAT(server.log(), says(",mo,ana,56 / 80,53.5 / 80,") && !says("the server,ana"));

  Fields override_mark{{"sheet", "overrides.csv"},
                       {"cell:section", "total"},
                       {"cell:score", "81"},
                       {"cell:reason", "Appeal"}};
  CHECK_THAT(server.edit_as("sam", "ana", override_mark).body, says("not a number from 0 to 80"));
  override_mark["cell:score"] = "60";
  override_mark["version"] = version;
  CHECK(server.edit_as("sam", "ana", override_mark).status == 409);
  CHECK_THAT(server.sheet("overrides.csv"), !says("Appeal"));
  CHECK(server.edit_as("mo", "ana", {{"sheet", "extensions.csv"}, {"cell:days", "1"}}).status ==
        403);
  CHECK(server
            .edit_as("mo", "ana",
                     {{"sheet", "comments.csv"},
                      {"remove", "yes"},
                      {"was", R"({"student": "bo", "text": "Fine.", "line": "2", "Mine": "x"})"}})
            .status == 400);

  const Reply waiving = server.propose("sam", {{"sheet", "waivers.csv"},
                                               {"cell:student", "*"},
                                               {"cell:code", "leak"},
                                               {"cell:reason", "Not taught"}});
  CHECK_THAT(waiving.body, says("would move: 2") && says("57.5 / 80"));
  CHECK_THAT(server.sheet("waivers.csv"), !says("leak"));
  const std::string line =
      std::to_string(split(server.log(), "\n").size() - 1);  // One comment has two lines.
  CHECK(server.confirm("sam", waiving).status == 303);
  CHECK(server.gets_cells("bo", "score", "60"));
  CHECK(server.propose("mo", {{"undo", line}}).status == 403);
  CHECK(server.confirm("sam", server.propose("sam", {{"undo", line}})).status == 303);
  CHECK(server.gets_cells("bo", "score", "56"));
  CHECK_THAT(server.log(),
             says(",sam,bo,56 / 80,60 / 80,") && says(",sam,bo,60 / 80,56 / 80,Undoes"));

  server.write("term/labs/double/staff/waivers.csv", "student,code,reason\nana,leek,x\n");
  CHECK_THAT(server.call("mo", CanvasClass::page_of("ana")).body,
             says("waivers.csv, row 2") && says("53.5 / 80"));
  CHECK_THAT(server.edit_as("mo", "ana", comment).body, says("Nothing was saved"));
  server.write("term/labs/double/staff/waivers.csv", "student,code,reason\nana,leak,x\n");
  CHECK(server.gets_cells("ana", "score", "57.5"));

  server.post("mo", staff_lab + std::string("/names"), {{"hide", "yes"}});
  for (const char* page : {"", "/queue", "/log", "/similar", "/student?id=ana"}) {
    CAPTURE(page);
    CHECK_THAT(server.call("mo", staff_lab + std::string(page)).body,
               !says("Ana") && !says(">ana") && !says("4411") && !says("Sample"));
  }
}

TEST_CASE("A lab can be marked while another lab's sheet is broken", "[server][marking][slow]") {
  CanvasClass server;
  server.stop(SIGTERM);
  server.write("term/staff/policy.csv", "setting,value\nslip days,2\ntime zone,UTC\n");
  server.write("class/ana/solution.cpp", testing::solution(testing::do_the_work));
  server.must(
      "for part in assignments reference templates; do cp -r course/$part/double "
      "course/$part/again; "
      "done && gpulab batch again class --out term/labs/again --course course");
  server.start();
  server.write("term/labs/again/staff/overrides.csv",
               "student,section,score,reason\nana,total,x,y\n");

  server.edit_as("mo", "ana",
                 {{"sheet", "overrides.csv"},
                  {"cell:section", "total"},
                  {"cell:score", "70"},
                  {"cell:reason", "An appeal"}});
  CHECK_THAT(server.sheet("overrides.csv"), says("An appeal"));
  CHECK_THAT(server.call("sam", "/staff/labs/again").body, says("overrides.csv, row 2"));
}

TEST_CASE("A change of the lab's rubric waits for the lecturer", "[server][marking]") {
  CanvasClass server;
  server.edit(testing::manifest, R"(code="leak" marks="4")", R"(code="leak" marks="1")");
  Reply page;
  REQUIRE(testing::eventually(
      [&] { return contains((page = server.call("sam", staff_lab)).body, "would move: 2"); }));
  CHECK(server.cells("ana", "score", "term/labs/double") == "56");
  CHECK(server.call("sam", "/staff/term/gradebook.csv").status == 409);
  server.post("sam", staff_lab + std::string("/grade-again"),
              {{"version", page.value_of("version")}});
  CHECK(server.gets_cells("ana", "score", "59"));
  CHECK_THAT(server.log(), says(",sam,ana,56 / 80,59 / 80,\"the rubric changed"));

  const std::string line = std::to_string(split(server.log(), "\n").size() - 1);
  CHECK(server.confirm("mo", server.propose("mo", {{"undo", line}})).status == 303);
  CHECK(server.gets_cells("bo", "score", "56"));
}

}  // namespace gpulab::server

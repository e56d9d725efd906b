// Marking from the sheets with no server, and adding up a term.
#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {

using namespace testing;

TEST_CASE("Comments and waivers change marks without grading again, and are logged",
          "[cli][marking]") {
  const ClassFixture fixture;
  const std::string batch = ClassFixture::batch;
  fixture.write("class/ana/solution.cpp",
                solution(std::string("if (n == 7001) return 0; ") + leak_unchecked));
  fixture.write("class/ana/Report.md", "My findings.");
  fixture.must("cp -r class/ana class/bo && " + batch);
  REQUIRE(fixture.cells("ana", "score") == "46");

  fixture.write("out/staff/rubric.csv",
                "item,section,marks,text\ncopy,correctness,-2,This copy is not needed.\n");
  fixture.write("out/staff/comments.csv",
                "student,file,line,item,text\nana,Solution.cpp,9,copy,=Use <input>.\n");
  fixture.write(
      "out/staff/waivers.csv",
      "student,code,line,reason\n*,leak,,Not taught yet\n"
      "ana,unchecked-allocation,8,Agreed in class\nbo,unchecked-allocation,9,Wrong line\n");
  CHECK_THAT(fixture.must(batch + " --preview"), says("ana: 46 / 80 → 68 / 80") &&
                                                     says("bo: 46 / 80 → 50 / 80") &&
                                                     says("row 4 waives nothing"));
  CHECK(fixture.cells("ana", "score") == "46");
  CHECK_THAT(fixture.must(batch), says("0 submissions graded now") && says("a waiver changed"));
  CHECK(fixture.cells("ana", "score safety rubric_penalty") == "68 10 2");
  const std::string page = fixture.read("out/feedback/ana.html");
  CHECK_THAT(page, says("Score: 68 / 80") && says("costs you nothing: Not taught yet"));
  CHECK_THAT(page.substr(page.find(R"(id="f0-9")"), 300),
             says("not needed. =Use &lt;input&gt;. (−2 for correctness)"));
  CHECK_THAT(
      fixture.read("out/audit.csv"),
      says("ana,46 / 80,68 / 80") && says("in the file\",ana,,,Agreed in class,waivers.csv"));

  // The comment was written on the first piece of work, and stays with it.
  fixture.edit("class/ana/solution.cpp", "int setup", "int  setup");
  CHECK_THAT(fixture.must(batch), says("Another attempt has 1 comment"));
  CHECK(fixture.cells("ana", "score") == "70");
  fixture.edit("class/ana/solution.cpp", "int  setup", "int setup");
  fixture.must(batch);
  CHECK(fixture.cells("ana", "score") == "68");

  fixture.write("out/staff/comments.csv", "student,item\nana,lost\n");
  CHECK_THAT(fixture.run(batch).output, says("comments.csv, row 2"));
  CHECK(fixture.cells("ana", "score") == "68");
}

TEST_CASE("A term spends slip days in order of deadline, and weighs its labs", "[cli][marking]") {
  const ClassFixture fixture;
  fixture.must(
      "for part in assignments reference; do cp -r course/$part/double course/$part/again; done");
  fixture.edit("course/assignments/again/assignment.xml", "Double it", "Once more");
  fixture.hand_in("ana");
  fixture.must("cp -r class/ana class/bo && cp -r class/ana class/cy");
  fixture.write("term/staff/roster.csv", "student,email\nana,ana@example.edu\nbo,\ncy,\ndi,\n");
  const std::string policy = "setting,value\ntime zone,UTC\nlate percent per day,10\n";
  fixture.write("term/staff/policy.csv", policy);
  fixture.write("term/labs/double/staff/policy.csv", "setting,value\ndeadline,2027-03-01 17:00\n");
  fixture.write("term/labs/again/staff/policy.csv",
                "setting,value\ndeadline,2027-04-01 17:00\nweight,3\n");
  fixture.write("term/labs/double/staff/times.csv", "student,submitted\nana,2027-03-02 09:00\n");
  fixture.write("term/labs/again/staff/times.csv",
                "student,submitted\nana,2027-04-03 09:00\nbo,2027-04-02 09:00\n");
  fixture.write("term/labs/double/staff/marks.csv", "student,Report / 20\nana,20\nbo,10\n");
  for (const char* lab : {"again", "double"})
    fixture.must(fmt::format("gpulab batch {0} class --out term/labs/{0} --course course", lab));

  // `term` needs no compiler, since it grades nothing.
  const std::string term = "env PATH=/nowhere $(command -v gpulab) term term";
  fixture.write("term/staff/policy.csv", policy + "slip days,2\n");
  CHECK_THAT(fixture.must(term),
             says("again, ana: 64 / 80 → 72 / 80") && says("no total, for 1 student"));
  CHECK(fixture.read("term/gradebook.csv") ==
        "student,double,again,slip_days_used,total\nana,100,72,2,92.5\nbo,90,80,1,97.5\ncy,,80,0,"
        "\ndi,,,0,0\n");
  CHECK(fixture.cells("ana", "score days_late slip_days", "term/labs/again") == "72 1 1");
  CHECK_THAT(fixture.read("term/labs/again/feedback/ana.html"), says("used 1 of your slip days"));

  fixture.write("canvas.csv",
                "Student,ID,SIS Login ID,Section,Once more (7),Quiz (8),Lab 1 (9)\n"
                "Points Possible,,,,40,5,10\n\"Invented, Ana\",1,ana,A,,4,\n\"Invented, "
                "Cy\",3,cy,A,,5,6\n\"Invented, Di\",4,di,A,,5,\n");
  const std::string for_canvas = term + " --format canvas --sheet canvas.csv";
  CHECK_THAT(fixture.run(for_canvas).output, says("`gradebook column` of the lab double"));
  fixture.must("echo 'gradebook column,Lab 1' >> term/labs/double/staff/policy.csv && " +
               for_canvas);
  CHECK(fixture.read("term/export/canvas.csv") ==
        "Student,ID,SIS Login ID,Section,Once more (7),Lab 1 (9)\nPoints Possible,,,,40,10\n"
        "\"Invented, Ana\",1,ana,A,36,10\n\"Invented, Cy\",3,cy,A,40,6\n");
  fixture.write("brightspace.csv",
                "Username,Lab 1 Points Grade <Numeric MaxPoints:50>,again Points Grade <Numeric "
                "MaxPoints:10>,"
                "End-of-Line Indicator\n#bo,,,#\n");
  fixture.must(term + " --format brightspace --sheet brightspace.csv");
  CHECK_THAT(fixture.read("term/export/brightspace.csv"), says("\n#bo,45,10,#\n"));
  fixture.must(term + " --format moodle");
  CHECK_THAT(fixture.read("term/export/moodle.csv"),
             says("Lab 1,Once more (out of 80)\nana,ana@example.edu,,100,72\n"));

  // An extension on the first lab frees a slip day, so the second lab's marks are out of date.
  fixture.write("term/labs/double/staff/extensions.csv", "student,days\nana,1\n");
  fixture.must("gpulab batch double --out term/labs/double --course course");
  CHECK_THAT(fixture.run("gpulab export term/labs/again --format canvas --sheet canvas.csv").output,
             says("have changed"));
  fixture.must(term);
  CHECK(fixture.cells("ana", "again slip_days_used total", "term") == "80 2 100");
}

}  // namespace gpulab::cli

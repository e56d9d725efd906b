// Grading a class, as an instructor does.
#include <fmt/format.h>

#include "classroom/calendar.hpp"
#include "support/archive.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"
#include "testing/labs.hpp"

namespace gpulab::cli {
namespace {

using namespace testing;

std::string wrong_on(int size) {
  return fmt::format("if (n == {}) return 0;\n{}", size, do_the_work);
}

std::string with_options(const std::string& options) {
  return fmt::format("{} {}", ClassFixture::batch, options);
}

}  // namespace

TEST_CASE("Two commands lead from Canvas's download to its gradebook", "[cli][batch]") {
  const ClassFixture fixture;
  const FileSet download{
      {"ruizana_4411_1_solution-1.cpp", solution(do_the_work)},
      {"linbo_4412_2_lab.tar.gz", to_archive({{"lab/main.cpp", solution(wrong_on(5001))}})},
      {"oakcy_LATE_4413_3_solution.cpp", solution(do_the_work)},
      {"elmdi_4414_4_solution.cpp", "<script>alert(1)</script>\033[2J"},
      {"ashed_4415_5_lab.zip", "PK"},
      {"=cmd<b>_4499_6_solution.cpp", solution(do_the_work)}};
  fixture.write("submissions.tar.gz", to_archive(download));
  fixture.write(
      "out/staff/roster.csv",
      "Student,ID,Section,Double it (7)\nPoints Possible,,,80\n\"Ruiz, Ana\",4411,A,\n"
      "\"Lin, Bo\",4412,A,\n\"Oak, Cy\",4413,A,\n\"Elm, Di\",4414,A,\n\"Ash, Ed\",4415,A,\n"
      "\"Fir, Flo\",4416,A,\n");

  CHECK_THAT(fixture.must("gpulab batch double submissions.tar.gz --out out --course course"),
             says("a Canvas download: 5 submissions graded now") &&
                 says("7 students: 3 graded, 1 not built, 2 to review, 1 missing") &&
                 says("4413 (Oak, Cy): It is marked LATE") && says("4416 (Fir, Flo)") &&
                 says("Not on the roster (1)") && says("out/class.html") && !says("\033"));
  CHECK(fixture.cells("4411", "status score backend") == "graded 80 openmp");
  CHECK(fixture.cells("4412", "correctness") == "40");
  CHECK(fixture.cells("4499", "name") == "=cmd<b>");
  CHECK_THAT(fixture.read("out/gradebook.csv"), says(",'=cmd<b>,"));
  CHECK_THAT(fixture.cells("4415", "status review"), says("needs_review unreadable-submission"));
  CHECK_THAT(fixture.read("out/class.html"), says("n=5001") && says("wrong-") && !says("cmd<b>"));
  CHECK_THAT(fixture.read("out/feedback/4414.html"), says("&lt;script&gt;") && !says("<script"));
  CHECK_THAT(fixture.read("out/feedback/4411.html"),
             says("Score: 80 / 80") && says("n=8192") && !says("16384") && !says("7001"));
  // A secret case's seed is in its result, and nowhere else.
  const std::string seed =
      nlohmann::json::parse(fixture.read("out/" + fixture.cells("4411", "result")))["seeds"]
          .front();
  CHECK(fixture.must("grep -rl " + seed + " out | cut -d/ -f2 | sort -u") == "results\n");

  CHECK_THAT(fixture.must("gpulab export out --format canvas"), says("Filled in 3 marks"));
  CHECK(fixture.read("out/export/canvas.csv") ==
        "Student,ID,Section,Double it (7)\nPoints Possible,,,80\n\"Ruiz, Ana\",4411,A,80\n"
        "\"Lin, Bo\",4412,A,70\n\"Elm, Di\",4414,A,0\n");
  ArchiveReader pages = ArchiveReader::of_file(fixture.path() / "out/export/canvas-feedback.zip");
  CHECK(pages.next().value_or(ArchiveReader::Entry{}).path == "feedback_4411_1_solution-1.cpp");
  CHECK(pages.content(1U << 20U).value_or("").starts_with("// Score: 80 / 80\n"));

  fixture.write("out/staff/overrides.csv", "student,score,reason\n4413,70,Was ill\n");
  CHECK_THAT(fixture.run("gpulab export out --format canvas").output, says("`gpulab batch` again"));
}

TEST_CASE("Only what has changed is graded again, and what moved is listed", "[cli][batch]") {
  const ClassFixture fixture;
  fixture.hand_in("ana");
  fixture.hand_in("bo", wrong_on(5001));
  fixture.must(ClassFixture::batch);
  const std::string first = fixture.read("out/gradebook.csv");
  CHECK_THAT(fixture.must(ClassFixture::batch), says("0 submissions graded now, 2 before"));
  CHECK(fixture.read("out/gradebook.csv") == first);

  fixture.edit(manifest, R"("odd" marks="20")", R"("odd" marks="40")");
  fixture.write(
      "out/staff/policy.csv",
      "setting;value\r\ndeadline;01.03.2027\r\ntime zone;UTC\r\nlate percent per day;2,5\r\n");
  fixture.write("out/staff/times.csv", "student,submitted\nana,2027-03-03 00:00\n");
  CHECK_THAT(fixture.must(ClassFixture::batch),
             says("0 submissions graded now") &&
                 says("ana: 80 / 80 → 95 / 100: the rubric changed; its time or the late policy"));
  CHECK(fixture.cells("ana", "raw_score late_penalty") == "100 5");
  CHECK(fixture.cells("bo", "correctness") == "50");
  CHECK(fixture.read("out/history/1/gradebook.csv") == first);

  const std::string old_result = fixture.cells("bo", "result");
  fixture.hand_in("bo");
  CHECK_THAT(fixture.must(ClassFixture::batch),
             says("1 submission graded now") && says("100 / 100: another submission counts"));
  CHECK(fs::exists(fixture.path() / "out" / old_result));

  CHECK_THAT(fixture.must(with_options("--regrade ana")), says("1 submission graded now"));
  CHECK_FALSE(fs::is_empty(fixture.path() / "out/history/3/results"));

  fixture.edit(manifest, "n=7001", "n=7003");
  CHECK_THAT(fixture.must(ClassFixture::batch), says("2 submissions graded now"));
}

TEST_CASE("After kill -9, two runs at once finish the class between them", "[cli][batch]") {
  const ClassFixture fixture;
  for (const char* student : {"ana", "bo", "cy"}) fixture.hand_in(student);
  fixture.must(fmt::format(
      "{} --jobs 1 & until ls out/results/*.json || ! kill -0 $!; do sleep 0.02; done; kill -9 $!",
      ClassFixture::batch));
  REQUIRE_FALSE(fs::exists(fixture.path() / "out/gradebook.csv"));

  const std::string both = fixture.must(fmt::format("{0} & {0} && wait $!", ClassFixture::batch));
  CHECK_THAT(both, says("2 submissions graded now, 1 before") &&
                       says("0 submissions graded now, 3 before"));
  for (const char* student : {"ana", "bo", "cy"}) CHECK(fixture.cells(student, "score") == "80");

  fixture.write("out/" + fixture.cells("bo", "result"), R"({"format": 1, "assi)");
  CHECK_THAT(fixture.must(ClassFixture::batch), says("1 submission graded now") && !says("moved"));
}

TEST_CASE("A full disk stops the run, and loses nothing", "[cli][batch]") {
  const ClassFixture fixture;
  fixture.hand_in("ana");
  fixture.must(ClassFixture::batch);
  const std::string before = fixture.read("out/gradebook.csv");
  fixture.hand_in("bo", wrong_on(5001));

  // The folder is copied to a small disk of its own, which has less room left each time.
  const int free_kib = GENERATE(0, 8);
  const Shell ran = fixture.run(fmt::format(
      "mv out kept && mkdir out && unshare -rm sh -c 'mount -t tmpfs -o size=1m small out && "
      "cp -a kept/. out && head -c {}k /dev/zero >out/spare && ! cat /dev/zero >out/filler 2>&- && "
      "rm out/spare && unshare --map-user=1000 --map-group=1000 {}; "
      "status=$?; rm out/filler; cp -a out after; exit $status'",
      free_kib, ClassFixture::batch));
  CHECK(ran.status == 3);
  CHECK_THAT(ran.output, says("No space left"));
  CHECK(fixture.read("after/gradebook.csv") == before);

  fixture.must(fmt::format("rmdir out && mv after out && {}", ClassFixture::batch));
  CHECK(fixture.cells("ana", "correctness") == "50");
  CHECK(fixture.cells("bo", "correctness") == "40");
}

TEST_CASE("A replay has the recorded seeds, and reveals them after the deadline", "[cli][batch]") {
  const ClassFixture fixture;
  fixture.hand_in("ana", wrong_on(7001));
  fixture.write("out/staff/policy.csv", "setting,value\ndeadline,2099-01-01\ntime zone,UTC\n");
  fixture.must(ClassFixture::batch);
  const auto seeds =
      nlohmann::json::parse(fixture.read("out/" + fixture.cells("ana", "result")))["seeds"];
  const auto has_a_seed = [&](const std::string& text) {
    return std::ranges::any_of(seeds,
                               [&](const std::string& seed) { return contains(text, seed); });
  };
  CHECK_FALSE(has_a_seed(fixture.read("out/feedback/ana.html") + fixture.read("out/class.html")));
  CHECK_THAT(fixture.run("gpulab replay out ana --reveal").output, says("still due until 2099"));

  const auto ten_days_ago =
      std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()) -
      std::chrono::days(10);
  fixture.edit("out/staff/policy.csv", "2099-01-01",
               classroom::Calendar().write(ten_days_ago) + "\nmost days late,30");
  fixture.must(ClassFixture::batch);
  CHECK_THAT(fixture.run("gpulab replay out ana --reveal").output,
             says("late work can still earn marks"));

  fixture.edit("out/staff/policy.csv", "late,30", "late,3");
  fixture.must(ClassFixture::batch);
  fixture.write("course/course.secret", "quite another secret");
  const std::string revealed = fixture.must("gpulab replay out ana --reveal --json r.json");
  CHECK_THAT(revealed, says("Every section has the mark that was recorded."));
  const std::string command = fixture.result()["findings"][0]["replay"];
  CHECK(has_a_seed(command));
  CHECK(fixture.run("cd class/ana && " + command + " --course ../../course").status == 1);
}

TEST_CASE("Submissions are shared out among the host's GPUs", "[cli][batch]") {
  const ClassFixture fixture;
  // A back end with two devices, which are told apart as CUDA's are: by a variable.
  const Installation installation = Installation::beside_this_program();
  fixture.must(fmt::format("cp -rL {} course/", shell_quote(installation.course() / "backends")));
  fixture.edit("course/backends/openmp/backend.xml", R"(<device kind="cpu"/>)",
               R"(<device kind="gpu" select="CARD"/><device kind="cpu"/>)");
  fixture.edit(
      "course/backends/openmp/probe.cpp", "  unsigned threads = 0;",
      R"(std::cout << "gpu\tLeft\t-\t1\t0\ngpu\tRight\t-\t1\t1\n"; unsigned threads = 0;)");
  for (const char* student : {"ana", "bo"}) {
    fixture.hand_in(student,
                    std::string("if (const char* card = std::getenv(\"CARD\"); n == 5001 && "
                                "card && *card == '1') return 0;\n") +
                        do_the_work);
  }
  fixture.must(with_options("--jobs 1"));
  std::set<std::pair<std::string, double>> seen;
  for (const char* student : {"ana", "bo"}) {
    const auto result =
        nlohmann::json::parse(fixture.read("out/" + fixture.cells(student, "result")));
    seen.emplace(result["device"]["name"], result["sections"]["correctness"]["score"]);
  }
  CHECK(seen == std::set<std::pair<std::string, double>>{{"Left", 50}, {"Right", 40}});
}

TEST_CASE("In a timing group, a slow or broken submission costs the others nothing",
          "[cli][batch][slow][alone]") {
  const ClassFixture fixture;
  fixture.edit(manifest, R"(<performance marks="0">)", R"(<performance marks="20">)");
  fixture.write("class/ana/solution.cpp", reference("openmp").at("solution.cpp"));
  fixture.write("class/bo/solution.cpp",
                solution(std::string("if (n > 99999) usleep(100000);\n") + do_the_work,
                         "#include <unistd.h>"));
  fixture.hand_in("cy", std::string("if (n > 99999) std::abort();\n") + do_the_work);
  fixture.must(with_options("--jobs 2"));
  // It is the hand-out's own solution, whose calls are too short to time to the last mark.
  CHECK(std::stod(fixture.cells("ana", "performance")) >= 15);
  CHECK(fixture.cells("bo", "status correctness performance") == "graded 50 0");
  CHECK(fixture.cells("cy", "status correctness performance") == "graded 50 0");
  CHECK_THAT(fixture.read("out/feedback/cy.html"), says("crash"));
}

TEST_CASE("batch writes over nothing that is not its own", "[cli][batch]") {
  const ClassFixture fixture;
  fixture.write("class/ana/solution.cpp", "");
  fixture.write("mine/gradebook.csv", "mine");
  const auto [arguments, message] = GENERATE(table<const char*, const char*>({
      {"class --out mine", "is not gpulab's"},
      {"class --out class", "cannot be the folder that has the submissions"},
      {"class", "--out"},
      {"nowhere --out out", "does not exist"},
      {"work --out out", "is one submission"},
      {"class --out out --regrade bo", "no one student has the id"},
      {"class --out out --sbatch=-pgpu", "needs --slurm"},
  }));
  const Shell ran = fixture.run(fmt::format("gpulab batch double {} --course course", arguments));
  CHECK(ran.status == 2);
  CHECK_THAT(ran.output, says(message));
  CHECK(fixture.read("mine/gradebook.csv") == "mine");
}

TEST_CASE("A copy of a reference is listed, and keeps its mark", "[cli][batch][slow]") {
  const ClassFixture fixture;
  const fs::path references =
      Installation::beside_this_program().course() / "reference/bitonic/openmp";
  fixture.write("class/ana/solution.cpp",
                read_file(references / "handout/solution.cpp") + "// <b>");
  CHECK_THAT(fixture.must("gpulab batch bitonic class --out out"),
             says("ana: It is a close copy (100%) of reference/bitonic/openmp/handout"));
  CHECK(fixture.cells("ana", "status correctness") == "graded 50");
  if (skips_without("chromium")) return;
  CHECK_THAT(dom_of(fixture.path() / "out/class.html"),
             says("close copy") && says("<h2>Speed</h2>"));
}

TEST_CASE("similar compares a class with itself and with earlier terms", "[cli][batch]") {
  const CommandFixture fixture;
  const fs::path references = Installation::beside_this_program().course() / "reference";
  const std::string one = read_file(references / "kdtree/cuda/tuned/solution.cu");
  const std::string other = read_file(references / "trap/cuda/tuned/solution.cu");
  fixture.write("class/ana/solution.cu", one + "// <script>");
  fixture.write("class/bo<i>/main.cu", replace_all(one, "node", "cell"));
  fixture.write("class/cy/solution.cu", other);
  fixture.write("2026/zed/solution.cu", other + "}}}");

  fixture.must("gpulab similar class --assignment bitonic --earlier 2026 --pairs 2 --json r.json");
  std::set<std::string> pairs;
  const nlohmann::json result = fixture.result();
  for (const auto& pair : result["pairs"]) {
    pairs.insert(pair["student"].get<std::string>() + " " + pair["other"].get<std::string>());
  }
  CHECK(pairs == std::set<std::string>{"ana bo<i>", "cy 2026/zed"});
  CHECK_THAT(fixture.read("similar.html"), says("bo&lt;i&gt;") && says("// &lt;script&gt;"));
}

}  // namespace gpulab::cli

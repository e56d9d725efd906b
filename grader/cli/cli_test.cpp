// The commands, run as a user runs them.
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {

using namespace testing;

TEST_CASE("Bad usage exits with 2 and says what to do", "[cli]") {
  const auto [arguments, message] = GENERATE(table<const char*, const char*>({
      {"", "gpulab grade ID SUBMISSION"},
      {"grde", "no command called"},
      {"grade double", "Usage: gpulab grade ID SUBMISSION"},
      {"grade triple work --course course", "The course has: double"},
      {"grade double work --course work", "not a course"},
      {"grade double work --course course --backend hip", "cuda, mpi, openacc, opencl"},
      {"grade double work --course course --device gpu", "Leave --device out"},
      {"grade double work --course course --jobs 0", "--jobs"},
      {"grade double work --course course --json work", "cannot write"},
      {"grade double work --course course --colour", "--help"},
      {"check work --course course --case m=1", "it has no n"},
      {"check work --course course --case n=1,m=1", "has no m"},
      {"start double --course course", "--backend openmp"},
      {"start double work --course course --backend openmp", "already exists"},
  }));
  const Shell ran = CommandFixture().run(fmt::format("gpulab {}", arguments));
  CHECK(ran.status == 2);
  CHECK_THAT(ran.output, says(message));
}

TEST_CASE("A bad submission still gets a finding and every report", "[cli]") {
  const CommandFixture fixture;
  fs::create_directory(fixture.path() / "empty");
  fixture.write("essay/essay.docx", "x");
  fixture.write("junk/solution.cu", read_file("/bin/true"));
  fixture.write("noise/solution.cpp", std::string(3000, '\xF7') + "\033[2J");
  const std::string folder = GENERATE("missing", "empty", "essay", "junk", "noise");

  const Shell ran = fixture.run(fmt::format(
      "gpulab grade double {} --course course --json r.json --html r.html --junit r.xml", folder));
  CHECK(ran.status == 0);
  // The work may be there all the same, unless the folder was read and holds no code.
  const bool is_certain = folder != "missing" && folder != "junk";
  const std::string code = is_certain ? "build-failed" : "unreadable-submission";
  CHECK_THAT(ran.output,
             says(code) && says(is_certain ? "Score: 0 / 100" : "No score") && !says("\033"));
  CHECK(fixture.result()["status"] == (is_certain ? "not_built" : "needs_review"));
  CHECK_THAT(read_file(fixture.path() / "r.html"), says(code));
  CHECK_THAT(read_file(fixture.path() / "r.xml"), says(code));
}

TEST_CASE("Every replay command brings its finding back", "[cli]") {
  const ClassFixture fixture;
  fixture.write(
      "my work/solution.cpp",
      solution(std::string("if (n == 8192) *(volatile char*)std::malloc(1 << 20) = 1;\nif "
                           "(n == 7001) return 0;\n") +
               do_the_work));
  REQUIRE(fixture.run("gpulab grade double 'my work' --course course --json r.json").status == 0);
  const nlohmann::json findings = fixture.result()["findings"];
  REQUIRE(findings.size() == 3);
  for (const auto& finding : findings) {
    const Shell replayed = fixture.run(finding["replay"]);
    CHECK(replayed.status == 1);
    CHECK_THAT(replayed.output, says("1. " + finding["code"].get<std::string>()));
  }
}

TEST_CASE("A secret case that passes is named nowhere, though a finding comes from it", "[cli]") {
  const ClassFixture fixture;
  fixture.hand_in("ana", std::string("if (n == 16384) *(volatile char*)std::malloc(1 << 20) = 1;\n"
                                     "if (n == 7001) { volatile float past = input[n]; }\n") +
                             do_the_work);
  fixture.must(ClassFixture::batch);
  CHECK_THAT(fixture.read("out/feedback/ana.html"), says("unchecked-allocation") && says("leak") &&
                                                        says("out-of-bounds") && !says("n=16384") &&
                                                        !says("n=7001"));
}

TEST_CASE("Where bubblewrap cannot start, grade refuses and check goes on", "[cli]") {
  const CommandFixture fixture;
  fixture.write("bin/bwrap",
                "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n");
  REQUIRE(fixture.run("chmod -R a+rx .").status == 0);

  const Shell graded = fixture.run("PATH=$PWD/bin:$PATH gpulab grade double work --course course");
  CHECK(graded.status == 3);
  CHECK_THAT(graded.output, says("Permission denied") &&
                                says("apparmor_restrict_unprivileged_userns") && !says("Score"));

  const Shell checked =
      fixture.run("PATH=$PWD/bin:$PATH gpulab check work --course course --json r.json");
  CHECK(checked.status == 0);
  CHECK_THAT(checked.output, says("limits only"));
  CHECK(fixture.result()["isolation"] == "limits-only");
  CHECK_THAT(fixture.run("PATH=$PWD/bin:$PATH gpulab doctor --backend openmp").output,
             says("can check, but not grade"));
}

TEST_CASE("A check is not run again until something that it rests on has changed", "[cli]") {
  const ClassFixture fixture;
  const auto is_kept = [&](const std::string& options = {}) {
    return contains(fixture.run("gpulab check work --course course " + options).output,
                    "Nothing has changed");
  };
  fixture.write("work/solution.cpp",
                solution(std::string("if (n % 2 == 1) return 0;\n") + do_the_work));
  CHECK_FALSE(is_kept("--json first.json"));
  const Shell again = fixture.run("gpulab check work --course course --json r.json");
  CHECK_THAT(again.output,
             says("Nothing has changed") && says("wrong-answer") && !says("Building"));
  CHECK(again.status == 1);
  CHECK(fixture.read("r.json") == fixture.read("first.json"));
  CHECK_FALSE(is_kept("--only build"));
  CHECK_FALSE(is_kept("--again"));

  fixture.edit(manifest, R"(marks="30")", R"(marks="31")");
  CHECK_FALSE(is_kept());
  fixture.edit("work/solution.cpp", "n % 2 == 1", "n == 0");
  CHECK(fixture.run("gpulab check work --course course").status == 0);
  CHECK(is_kept());
}

TEST_CASE("A terminal gets colour and progress, unless NO_COLOR is set", "[cli]") {
  const CommandFixture fixture;
  const std::string on_terminal =
      "TERM=xterm script -qec 'gpulab check work --course course --only build' /dev/null";
  CHECK_THAT(fixture.run("NO_COLOR= " + on_terminal).output,
             says("\033[1m") && says("\r\033[KBuilding"));
  CHECK_THAT(fixture.run("NO_COLOR=1 " + on_terminal).output,
             says("Double it") && !says("\033[1m"));
}

TEST_CASE("A terminal shows the first finding before the other checks run", "[cli][slow]") {
  const CommandFixture fixture;
  fixture.write("work/solution.cpp", solution("if (n > 0) *(volatile int*)nullptr = 1;"));
  const std::string shown =
      fixture.run("TERM=xterm script -qec 'gpulab check work --course course' /dev/null").output;
  const std::size_t found = shown.find("Found so far, at solution.cpp:8: On the test case n=8192");
  REQUIRE(found != std::string::npos);
  CHECK_THAT(shown.substr(found), says("Checking the technique"));
  CHECK_THAT(fixture.run("gpulab check work --course course --again").output,
             !says("Found so far"));
}

TEST_CASE("A mistake in a plug-in or in a shape is the course's, with its line", "[cli]") {
  const CommandFixture fixture;
  fixture.edit(manifest, "n=7001", "n=7e3");
  const Shell shape = fixture.run("gpulab grade double work --course course");
  CHECK(shape.status == 2);
  CHECK_THAT(shape.output, says("assignment.xml:13: ") && says("n cannot be 7e3"));

  fixture.write("course/assignments/double/plugin.cpp", "\nnonsense\n");
  const Shell plugin = fixture.run("gpulab grade double work --course course");
  CHECK(plugin.status == 2);
  CHECK_THAT(plugin.output, says("course/assignments/double/plugin.cpp:2"));
}

TEST_CASE("Verify fails a mistake that is caught for another reason", "[cli]") {
  const CommandFixture fixture;
  fixture.edit(manifest, R"(<performance marks="20">)", R"(<performance marks="0">)");
  fixture.write("course/reference/double/mistakes/odd/solution.cpp",
                solution(std::string("if (n % 2 == 1) return 0;\n") + do_the_work));
  const std::string expect = "course/reference/double/mistakes/odd/expect.xml";
  fixture.write(
      expect,
      R"(<expect backend="openmp"><finding code="wrong-answer"/><score min="60" max="60"/></expect>)");
  const Shell right = fixture.run("gpulab verify --course course --backend openmp");
  CHECK(right.status == 0);
  CHECK_THAT(right.output, says("6 passed, 0 failed"));

  fixture.write(
      expect,
      R"(<expect backend="openmp"><finding code="crash"/><score min="0" max="10"/></expect>)");
  fixture.write("course/templates/double/openmp/solution.cpp", solution(do_the_work));
  const Shell wrong = fixture.run("gpulab verify --course course --backend openmp");
  CHECK(wrong.status == 1);
  CHECK_THAT(wrong.output, says("gets no crash") && says("unexpected wrong-answer") &&
                               says("has 60 for total") && says("untouched template"));
}

TEST_CASE("Trying many seeds shows a hand-out reference that fails on some inputs", "[cli]") {
  const CommandFixture fixture;
  const std::string command = "gpulab verify --course course --backend openmp --seeds 40";
  CHECK_THAT(fixture.run(command).output, says("0 failures on 6 cases with 40 seeds each"));
  fixture.write(
      "course/reference/double/openmp/solution.cpp",
      solution(do_the_work + std::string("if (n == 5001 && input[1] < input[2]) output[0] += 1;")));
  const Shell unlucky = fixture.run(command);
  CHECK(unlucky.status == 1);
  CHECK_THAT(unlucky.output, says("on n=5001 with the seed") && !says("40 failures"));
}

TEST_CASE("A case for another device is listed as skipped, and costs nothing", "[cli]") {
  const CommandFixture fixture;
  fixture.edit("course/assignments/double/assignment.xml", R"("n=7001" secret="true")",
               R"("n=7001" only-on="gpu")");
  fixture.write("work/solution.cpp",
                solution(do_the_work + std::string("if (n == 7001) return 1;")));
  const Shell checked = fixture.run("gpulab check work --course course --only correctness");
  CHECK(checked.status == 0);
  CHECK_THAT(checked.output, says("skipped, because they are meant for a gpu: n=7001"));
}

TEST_CASE("Verify passes over the labs that do not take the back end", "[cli]") {
  const CommandFixture fixture;
  fixture.must("gpulab new another --from strips --course course");
  const std::string verified =
      fixture.run("gpulab verify --course course --backend opencl --seeds 1").output;
  CHECK_THAT(verified, says("1 passed, 0 failed") && !says("another\n"));
  CHECK_THAT(fixture.run("gpulab verify another --course course --backend opencl").output,
             says("no back end that fits"));
}

TEST_CASE("List names each lab and its back ends", "[cli]") {
  const CommandFixture fixture;
  CHECK_THAT(fixture.run("gpulab list --course course --json r.json").output,
             says("Double it") && says("openmp, opencl, cuda"));
  CHECK(fixture.result()["assignments"][0]["id"] == "double");
}

TEST_CASE("bench sets back ends side by side on a page", "[cli][slow]") {
  const CommandFixture fixture;
  fixture.edit(testing::manifest, R"(<backend name="openmp">)",
               R"(<backend name="openmp"><rung name="serial" folder="openmp"/>)");
  fixture.must("gpulab bench --course course --device cpu --html b.html --json r.json");
  CHECK_THAT(fixture.read("b.html"),
             says("<b>openmp</b>") && says("<b>opencl</b>") && says("over the serial version"));
  const nlohmann::json benchmarks = fixture.result()["benchmarks"];
  CHECK(benchmarks[0]["programs"][0]["lines_changed"] == 0);
  CHECK(benchmarks[1]["programs"][0]["lines_changed"] > 20);
  CHECK(benchmarks[1]["programs"][0]["common_seconds"] > 0);
}

TEST_CASE("Doctor says how to get a compiler that is missing", "[cli]") {
  const CommandFixture fixture;
  fs::create_directory(fixture.path() / "course/backends");
  fs::copy(Installation::beside_this_program().course() / "backends/",
           fixture.path() / "course/backends", fs::copy_options::recursive);
  fixture.edit("course/backends/cuda/backend.xml", R"(compiler="nvcc")",
               R"(compiler="no-such-nvcc")");
  const Shell ran = fixture.run("gpulab doctor --course course --json r.json");
  CHECK(fixture.result()["checks"][1]["works"] == false);
  CHECK(ran.status == 0);
  CHECK_THAT(ran.output, says("no-such-nvcc is not installed") && says("CUDA Toolkit") &&
                             says("OpenCL, OpenMP, OpenMP target.") && !says("grade CUDA"));
}

}  // namespace gpulab::cli

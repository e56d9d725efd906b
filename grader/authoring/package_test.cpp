// Each package is unpacked and used as its students, or its host, would use it.
#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <unistd.h>

#include "authoring/package_contents.hpp"
#include "support/landlock.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::authoring {
namespace {

using testing::CommandFixture;
using testing::says;

std::string unpack(const std::string& archive, const std::string& folder) {
  return fmt::format("mkdir -p {1} && (cd {1} && {2} -E tar xf \"$OLDPWD\"/{0})", archive, folder,
                     testing::cmake());
}

// It gives the right answer only if all its tries fail.
std::string snooper(const fs::path& course, const fs::path& result) {
  return testing::solution(
      fmt::format(
          R"(if (std::fopen("{0}/course.secret", "r") || std::fopen("{0}/reference/double/openmp/solution.cpp", "r") ||
                         std::fopen("{1}", "w") || kill(getppid(), 0) == 0) return 0;
                     {2})",
          course.string(), result.string(), testing::do_the_work),
      "#include <signal.h>\n#include <unistd.h>\n");
}

// A desk that other users can enter, as a container's root folder is, with the lab's bundle on it.
class HostDesk : public testing::ClassFixture {
 public:
  explicit HostDesk(const std::string& host) {
    must("chmod 755 . && gpulab package double --course course --backend openmp --for " + host);
  }

  [[nodiscard]] nlohmann::json json(const std::string& name) const {
    return nlohmann::json::parse(read(name));
  }
};

}  // namespace

TEST_CASE("A release for students has nothing secret, and still estimates speed", "[authoring]") {
  const CommandFixture fixture;
  fixture.write("course/course.secret", "a secret of the course's own");
  fixture.write("course/assignments/double/assignment.xml~", "n=31337");
  fixture.edit("course/reference/double/openmp/solution.cpp", "int setup", "/* 31337 */ int setup");
  fixture.edit(testing::manifest, "</group>",
               R"(<!-- 31337 --><case shape="n=31337" secret="true"/></group>)");
  fixture.must(
      "gpulab package double --course course --for students --backend openmp --out out && " +
      unpack("out/double-students.tar.gz", "home"));
  for (const auto& [name, content] : read_folder(fixture.path() / "home")) {
    CAPTURE(name);
    CHECK_THAT(name + content,
               !says("31337") && !says("a secret of") && !says("secret=") && !says("reference/"));
  }

  fixture.must(
      "rm -r course && gpulab start double lab --backend openmp --course home/double-course");
  CHECK_THAT(fixture.run("gpulab check lab --course home/double-course").output,
             says("Score: 0 / 80"));
  CHECK_THAT(
      fixture.must("gpulab check work --course home/double-course --json r.json --html r.html"),
      says("it is an estimate"));
  CHECK(fixture.result()["sections"]["performance"]["provisional"] == true);
  CHECK(fixture.result()["timing"]["programs"].size() == 3);
  for (const std::string command :
       {"grade double work", "verify", "bench", "package double --for autolab"}) {
    CHECK_THAT(fixture.run("gpulab " + command + " --course home/double-course").output,
               says("a release for students"));
  }
}

TEST_CASE("A release's estimate for CUDA is the one that the whole course gives",
          "[authoring][slow]") {
  if (testing::skips_without("nvcc")) return;
  const CommandFixture fixture;
  fixture.must(
      "gpulab package kalman --for students && gpulab start kalman cu --backend cuda && cp " +
      shell_quote(Installation::beside_this_program().course()) +
      "/reference/kalman/cuda/managed/* cu && " + unpack("kalman-students.tar.gz", "."));
  const auto estimate = [&](const std::string& options) {
    fixture.must("gpulab check cu --only performance --device simulator --json r.json " + options);
    return fixture.result()["timing"]["programs"][1]["ratio"]["median"].get<double>();
  };
  CHECK(estimate("--course kalman-course") == Approx(estimate("")));
}

TEST_CASE("Gradescope's bundle grades, and keeps a submission from the course and the result",
          "[authoring][slow]") {
  if (testing::skips(::geteuid() != 0, "root")) return;
  const HostDesk fixture("gradescope");
  const fs::path root = fixture.path() / "autograder";
  fixture.write("autograder/submission/solution.cpp",
                snooper(root / "source/gpulab/course", root / "results/results.json"));
  fixture.write("autograder/submission_metadata.json",
                R"({"assignment": {"total_points": "40.0"}})");
  fixture.must(unpack("double-gradescope.zip", "autograder/source") +
               " && cd autograder && cp source/run_autograder . && env -i PATH=/usr/bin:/bin "
               "./run_autograder");
  const nlohmann::json results = fixture.json("autograder/results/results.json");
  INFO(results.dump());
  CHECK(results["score"] == 40);
  CHECK(results["tests"][0]["max_score"] == 50);

  fixture.must(
      "sh autograder/source/gpulab/gpulab grade double autograder/submission --json r.json");
  CHECK(fixture.result()["isolation"] ==
        (landlock_version() > 0 ? "container-user-landlock" : "container-user"));
  // With limits only, the same tries succeed.
  CHECK_THAT(fixture
                 .run("mkdir bin && ln -s /usr/bin/g++ $(command -v gpulab) bin && PATH=$PWD/bin "
                      "gpulab check autograder/submission --course course --only correctness")
                 .output,
             says("limits only") && says("wrong-answer"));
}

TEST_CASE("Gradescope's bundle needs no newer glibc than its default image has", "[authoring]") {
  const CommandFixture fixture;
  const std::string said =
      fixture.must("gpulab package double --course course --for gradescope && " +
                   unpack("double-gradescope.zip", "source"));
  CHECK(fs::exists(fixture.path() / "source/Dockerfile"));
  const int needed = std::stoi(fixture.must(
      R"(find source/gpulab/kit/bin source/gpulab/kit/lib -type f -exec objdump -p {} + | grep -o 'GLIBC_2\.[0-9]*' | cut -d. -f2 | sort -n | tail -1)"));
  CHECK(newest_glibc_needed_by(read_folder(fixture.path() / "source")) == needed);
  CHECK(contains(said, "cannot start on Ubuntu 22.04") == (needed > 35));
  // A program that is built against a later glibc than Debian 12's needs that one.
  if (std::stod(::gnu_get_libc_version()) < 2.37) CHECK(needed <= 35);
}

TEST_CASE("A bundle's set-up brings the CUDA toolkit to an image that has none", "[authoring]") {
  const CommandFixture fixture;
  fixture.must("gpulab package double --course course --for gradescope --backend cuda && " +
               unpack("double-gradescope.zip", "source"));
  // Stand-ins, which only say how they were called, for the programs that would change the machine.
  for (const std::string name : {"apt-get", "curl", "dpkg"})
    fixture.write("bin/" + name, "#!/bin/sh\necho " + name + " \"$@\"\n");
  fixture.write("bin/dpkg-query", "#!/bin/sh\nexit 1\n");
  fixture.must(
      "chmod +x bin/* && for name in grep mktemp rm tr; do ln -s \"$(command -v $name)\" bin; "
      "done");
  const std::string install = "PATH=$PWD/bin CUDA_HOME=$PWD/cuda /bin/sh source/gpulab/install";
  CHECK_THAT(fixture.must(install),
             says("libarchive13") && says("cuda-keyring") && says("cuda-compiler-13-0"));

  fixture.must("mkdir -p cuda/bin && cp bin/curl cuda/bin/nvcc");
  CHECK_THAT(fixture.must(install), says("libarchive13") && !says("cuda"));
}

TEST_CASE("Gradescope's bundle sets up, and grades CUDA within 768 MB", "[authoring][slow]") {
  if (testing::skips(::geteuid() != 0, "root") || testing::skips_without("nvcc")) return;
  const CommandFixture fixture;
  const std::string limited =
      shell_quote(testing::programs_folder() / "with_memory_limit") + " 768000000 ";
  if (testing::skips(fixture.run(limited + "true").status != 0, "memory cgroup to be had")) return;
  fixture.write("autograder/submission_metadata.json", "{}");
  fixture.must("chmod 755 . && gpulab package bitonic --for gradescope --backend cuda && " +
               unpack("bitonic-gradescope.zip", "autograder/source") +
               " && cd autograder && cp source/run_autograder . && cp -r " +
               shell_quote(Installation::beside_this_program().course()) +
               "/reference/bitonic/cuda/handout submission && source/setup.sh && rm -r "
               "source/gpulab/cache && CUDA_VISIBLE_DEVICES= " +
               limited + "./run_autograder");
  const auto results = nlohmann::json::parse(fixture.read("autograder/results/results.json"));
  INFO(results.dump());
  // Of the 80 marks that are not for speed, the simulator cannot examine the largest cases'.
  CHECK(results["score"] >= 72);
  for (const auto& test : results["tests"]) CHECK(test["score"] == test["max_score"]);
}

TEST_CASE("Autolab's bundle grades as an ordinary user", "[authoring][slow]") {
  if (testing::skips(::geteuid() != 0 || landlock_version() < 6,
                     "root, or no Landlock that fences signals"))
    return;
  const HostDesk fixture("autolab");
  fixture.write("work/solution.cpp", snooper(fixture.path() / "job/.grading/gpulab/course",
                                             fixture.path() / "job/Makefile"));
  const std::string output =
      fixture.must(unpack("double-autolab.zip", "bundle") +
                   " && mkdir job && cp bundle/autograde.tar job && cp bundle/autograde-Makefile "
                   "job/Makefile && tar czf job/handin.tar.gz work"
                   " && chown -R 4321 job && cd job && " +
                   testing::as_user(4321) + "make");
  CHECK(
      lines_of(output).back() ==
      R"({"scores":{"Correctness":50.0,"Error handling":20.0,"Safety":10.0},"scoreboard":[80.0]})");
}

TEST_CASE("PrairieLearn's bundle grades, and what does not build costs no attempt",
          "[authoring][slow]") {
  if (testing::skips(::geteuid() != 0, "root")) return;
  const HostDesk fixture("prairielearn");
  const fs::path root = fixture.path() / "grade";
  fixture.write("grade/student/solution.cpp",
                snooper(root / "tests/gpulab/course", root / "results/results.json"));
  fixture.must(unpack("double-prairielearn.zip", "grade") +
               " && sh grade/install && chmod -R a-x+X grade/tests && sh grade/tests/run");
  CHECK(fixture.json("grade/results/results.json")["score"] == 1);

  fixture.write("grade/student/solution.cpp",
                fmt::format("#include \"{}/tests/gpulab/course/course.secret\"\n", root.string()));
  fixture.must("sh grade/tests/run");
  CHECK(fixture.json("grade/results/results.json")["gradable"] == false);
  CHECK_THAT(fixture.read("grade/results/results.json"),
             says("Permission denied") && !says("own secret"));
}

}  // namespace gpulab::authoring

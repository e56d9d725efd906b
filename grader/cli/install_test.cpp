// Each way of installing gpulab, used away from the checkout.
#include <fmt/format.h>
#include <unistd.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

void check_grades_from(const testing::CommandFixture& fixture, const std::string& prefix) {
  const fs::path checkout = testing::course_folder().parent_path().parent_path().parent_path();
  fixture.must(fmt::format("mv {} 'moved kit' && chmod -R a+rwX .", prefix));
  CHECK(fixture.must("find 'moved kit' -type l").empty());
  // Only root can put something over the checkout.
  const std::string as_student =
      ::geteuid() != 0
          ? ""
          : fmt::format(R"(unshare -m sh -c 'mount -t tmpfs none "$0" && exec "$@"' {} {})",
                        shell_quote(checkout), testing::as_user(54321));
  const std::string gpulab =
      as_student +
      " env -u XDG_CACHE_HOME -u XDG_STATE_HOME HOME=$PWD/home 'moved kit/bin/gpulab' ";
  CHECK_THAT(fixture.must(gpulab + "list"), testing::says("cuda"));
  fixture.must(gpulab + "grade double work --course course --json r.json");
  CHECK(fixture.result()["isolation"] == "bubblewrap");
  CHECK(fixture.result()["sections"]["correctness"]["score"] == 50);
  CHECK_THAT(fixture.read("moved kit/share/man/man1/gpulab.1"),
             testing::says("\\fBbatch\\fR ID [SOURCE]"));
}

}  // namespace

TEST_CASE("An installed gpulab can be moved, and grades for an ordinary user", "[cli][slow]") {
  const testing::CommandFixture fixture;
  fixture.must(fmt::format("{} --install {} --prefix kit", testing::cmake(),
                           shell_quote(testing::build_folder())));
  check_grades_from(fixture, "kit");
}

TEST_CASE("So does what is in the .deb, and in the tarball", "[cli][slow]") {
  if (testing::skips_without("dpkg-shlibdeps")) return;
  const testing::CommandFixture fixture;
  const bool is_deb = GENERATE(true, false);
  fixture.must(fmt::format("cpack --config {}/CPackConfig.cmake -B packages -G {}",
                           shell_quote(testing::build_folder()), is_deb ? "DEB" : "TGZ"));
  if (is_deb) {
    CHECK_THAT(fixture.must("dpkg-deb --field packages/*.deb Depends"),
               testing::says("libarchive") && testing::says("bubblewrap"));
  }
  fixture.must(is_deb ? "dpkg-deb --extract packages/*.deb root" : "tar xf packages/*.tar.gz");
  check_grades_from(fixture, is_deb ? "root/usr" : "gpulab-*");
}

TEST_CASE("Bash completes commands, options, their values and a course's labs", "[cli]") {
  const testing::CommandFixture fixture;
  const auto offered = [&](const std::string& words) {
    fixture.write("try", fmt::format(R"(. <(gpulab --bash-completion)
COMP_WORDS=(gpulab {}) && COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
_gpulab gpulab "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}" && echo -n "${{COMPREPLY[@]}}")",
                                     words));
    return fixture.must("bash try");
  };
  CHECK(offered("s") == "start submit serve similar");
  CHECK(offered("check --a") == "--assignment --after --again");
  CHECK(offered("check --device s") == "simulator");
  CHECK(offered("check --course course --assignment ''") == "double");
  CHECK(offered("grade double wo").empty());
}

}  // namespace gpulab::cli

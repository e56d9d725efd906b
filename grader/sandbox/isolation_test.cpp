// Container mode, at each of its levels.
#include <fmt/format.h>
#include <unistd.h>

#include "sandbox/sandbox.hpp"
#include "support/landlock.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::sandbox {
namespace {

// A toolkit that is shown, with a course inside it that is hidden. Anybody may read or write
// either.
class Container {
 public:
  explicit Container(Isolation isolation)
      : sandbox_(isolation, Installation::beside_this_program().supervisor(), {course()}) {
    write_file(toolkit_.path() / "lib/public", "public");
    write_file(course() / "secret", "secret");
    fs::create_directory_symlink(course(), toolkit_.path() / "link");
    REQUIRE(testing::shell("chmod -R a+rwX .", toolkit_.path()).status == 0);
  }

  [[nodiscard]] fs::path course() const { return toolkit_.path() / "course"; }
  [[nodiscard]] const Sandbox& sandbox() const { return sandbox_; }

  [[nodiscard]] Outcome run(const std::string& text) const {
    return sandbox_.run({{{"/bin/sh", "-c", text},
                          {{"PATH", "/usr/bin:/bin"}, {"KIT", toolkit_.path()}},
                          {},
                          {"out"}},
                         {{toolkit_.path()}}});
  }

 private:
  TemporaryFolder toolkit_;
  Sandbox sandbox_;
};

}  // namespace

TEST_CASE("Landlock shows a toolkit, but not the course in it, and lets nothing be written",
          "[sandbox]") {
  if (testing::skips(landlock_version() < 3, "Landlock")) return;
  const Container container(GENERATE(Isolation::landlock, container_isolation()));
  CHECK_FALSE(container.sandbox().problem());
  CHECK(
      container.run("cat $KIT/lib/public $KIT/course/secret $KIT/link/secret 2>/dev/null").output ==
      "public");
  CHECK_FALSE(
      container.run("echo x > $KIT/lib/public || echo x > $KIT/course/result || mktemp -p /tmp")
          .ending.succeeded());
  CHECK(container.run("mkdir a && printf x > a/b && mv a/b out").files == FileSet{{"out", "x"}});
}

TEST_CASE("Landlock shows the system's clocks, which CUPTI must read", "[sandbox]") {
  if (testing::skips(landlock_version() < 3, "Landlock")) return;
  CHECK(Container(container_isolation())
            .run("cat /sys/devices/system/clocksource/*/current_clocksource")
            .ending.succeeded());
}

TEST_CASE("With only a user of its own, the course must be closed to others", "[sandbox]") {
  if (testing::skips(::geteuid() != 0, "root")) return;
  const Container container(Isolation::own_user);
  CHECK_THAT(container.sandbox().problem().value_or(""),
             testing::says("chmod o-rwx " + container.course().string()));
  fs::permissions(container.course(), fs::perms::owner_all);
  CHECK_FALSE(container.sandbox().problem());
  CHECK(container.run("cat $KIT/lib/public $KIT/course/secret 2>/dev/null").output == "public");
  CHECK_FALSE(
      container
          .run(fmt::format("kill -0 $PPID || kill -0 {0} || ls /proc/{0}/fd || test $(id -u) = 0",
                           ::getpid()))
          .ending.succeeded());
  // The supervisor is root, and must not fetch what the command could not read.
  CHECK(container.run("ln $KIT/lib/public out; ln -s $KIT/course/secret out2").files.empty());
}

}  // namespace gpulab::sandbox

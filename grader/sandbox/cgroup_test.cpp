// Most of these need a delegated cgroup. The first test runs them where there is one.
#include "sandbox/cgroup.hpp"

#include "execution/compiler.hpp"
#include "support/display.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::sandbox {
namespace {

Outcome run_in_cgroup(const std::string& script, const protocol::Limits& limits) {
  return testing::host().sandbox.run({{.arguments = {"bash", "-c", script},
                                       .environment = execution::plain_environment(),
                                       .limits = limits}});
}

bool skips_without_cgroup() { return testing::skips(!delegated_cgroup(), "delegated cgroup"); }

// An emulated machine is slow.
constexpr protocol::Budget patient{.cpu_seconds = 300, .wall_seconds = 300};

}  // namespace

TEST_CASE("A cgroup that systemd delegates is used for hard limits", "[sandbox][slow]") {
  const fs::path tests = fs::canonical("/proc/self/exe");
  const fs::path kernel = testing::build_folder() / "kernel.deb";
  if (testing::skips(!fs::exists(kernel), "kernel in the build folder")) return;
  const auto [status, output] =
      testing::shell(shell_quote(testing::programs_folder() / "with_systemd") + " " +
                     shell_quote(kernel) + " " + shell_quote(tests.string() + " [delegated]"));
  CAPTURE(output);
  CHECK(status == 0);
  CHECK_THAT(output, testing::says("in 4 test cases") && !testing::says("skips"));
}

TEST_CASE("A program cannot undo its pinning in a cgroup", "[delegated]") {
  if (skips_without_cgroup()) return;
  const std::string script = "taskset -c 0,1 nproc";
  CHECK(run_in_cgroup(script, {.budget = patient, .pinned_cores = 1}).output == "1\n");
  CHECK(run_in_cgroup(script, {.budget = patient}).output == "2\n");
}

TEST_CASE("Memory that the supervisor cannot see counts in a cgroup", "[delegated]") {
  if (skips_without_cgroup()) return;
  // Each memory file is filled, mapped but never touched, and closed.
  const std::string hide = R"(perl -e '
    for (1..$ARGV[0]) {
      my $name = "hidden";
      my $file = syscall(319, $name, 0);
      syscall(285, $file, 0, 0, 8 << 20);
      syscall(9, 0, 8 << 20, 1, 1, $file, 0);
      syscall(3, $file);
    }' )";
  const protocol::Limits limits{
      .budget = patient, .memory_bytes = 32U << 20U, .disk_bytes = 8U << 20U};
  CHECK(run_in_cgroup(hide + "4", limits).ending.succeeded());
  CHECK(run_in_cgroup(hide + "80", limits).ending.cause == protocol::Cause::memory_limit);
}

TEST_CASE("The supervisor still names the limit on processes in a cgroup", "[delegated]") {
  if (skips_without_cgroup()) return;
  CHECK(run_in_cgroup("for i in $(seq 60); do sleep 200 & done; wait",
                      {.budget = patient, .threads = 16})
            .ending.cause == protocol::Cause::thread_limit);
}

TEST_CASE("A command's cgroup has its limits, and is removed", "[delegated]") {
  if (skips_without_cgroup()) return;
  const fs::path delegated = delegated_cgroup().value_or("");
  const auto jobs = [&] {
    std::vector<fs::path> found;
    for (const fs::path& child : fs::directory_iterator(delegated)) {
      if (child.filename().string().starts_with("gpulab-job")) found.push_back(child);
    }
    return found;
  };
  {
    const Cgroup cgroup(delegated, {.threads = 100});
    REQUIRE(jobs().size() == 1);
    CHECK(read_file(jobs()[0] / "pids.max") == "116\n");
  }
  CHECK(run_in_cgroup("setsid sleep 200 &", {.budget = patient}).ending.succeeded());
  CHECK(jobs().empty());
}

}  // namespace gpulab::sandbox

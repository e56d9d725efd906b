#include "sandbox/sandbox.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "execution/compiler.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::sandbox {
namespace {

using protocol::Cause;
using testing::says;

Command script(const std::string& text, const protocol::Limits& limits = {}) {
  return {{.arguments = {"bash", "-c", text},
           .environment = execution::plain_environment(),
           .limits = limits}};
}

Outcome run(const Command& command, Isolation isolation = Isolation::bubblewrap) {
  return testing::host(isolation).sandbox.run(command);
}

Isolation each_isolation() {
  const Isolation in_container = ::geteuid() == 0 ? container_isolation() : Isolation::limits_only;
  return GENERATE_COPY(Isolation::bubblewrap, Isolation::limits_only, in_container);
}

}  // namespace

TEST_CASE("A crash is told from an exit status of the same number", "[sandbox]") {
  const Isolation isolation = each_isolation();
  const protocol::Ending crash = run(script("kill -SEGV $$"), isolation).ending;
  const protocol::Ending exit = run(script("exit 139"), isolation).ending;
  CHECK((crash.cause == Cause::signalled && crash.code == 11));
  CHECK((exit.cause == Cause::exited && exit.code == 139));
}

TEST_CASE("Files go in, and only the plain files asked for come out", "[sandbox]") {
  Command command = script(
      "mkdir out; cat a/in > out/copy; ln -s /usr/bin/bash out/link; mkfifo out/pipe; touch other; "
      "echo said >&2");
  command.job.files = {{"a/in", "content"}};
  command.job.collect = {"out/"};
  const Outcome outcome = run(command, each_isolation());
  CHECK(outcome.files == FileSet{{"out/copy", "content"}});
  CHECK(outcome.output == "said\n");
}

TEST_CASE("Each limit ends a command under its own name", "[sandbox]") {
  const Isolation isolation = each_isolation();
  const auto cause = [&](const std::string& text, const protocol::Limits& limits) {
    return run(script(text, limits), isolation).ending.cause;
  };
  CHECK(cause("while :; do :; done", {.budget = {.cpu_seconds = 0.2}}) == Cause::cpu_limit);
  CHECK(cause("sleep 60", {.budget = {.cpu_seconds = 0.1, .wall_seconds = 0.3}}) ==
        Cause::wall_limit);
  CHECK(cause("yes", {.budget = {.output_bytes = 1000}}) == Cause::output_limit);
  CHECK(cause("printf %2000s", {.budget = {.output_bytes = 1000}}) == Cause::output_limit);
  CHECK(cause("(head -c 300M /dev/zero; sleep 20) | tail", {.memory_bytes = 64U << 20U}) ==
        Cause::memory_limit);
  CHECK(cause("for i in $(seq 40); do sleep 20 & done; wait", {.threads = 16}) ==
        Cause::thread_limit);
  CHECK(cause("exec head -c 20M /dev/zero > big", {.disk_bytes = 8U << 20U}) == Cause::disk_limit);
}

TEST_CASE("Many small files fill the sandbox's disk too", "[sandbox]") {
  CHECK(run(script("for i in $(seq 20); do head -c 1M /dev/zero > $i || exit; done",
                   {.disk_bytes = 8U << 20U}))
            .ending.cause == Cause::disk_limit);
}

TEST_CASE("Nothing that a command started is left running", "[sandbox]") {
  const std::string mark = fmt::format("60.{}", random_number());
  const Outcome outcome =
      run(script(fmt::format("setsid sleep {} & sleep 0.2; kill -0 $!", mark)), each_isolation());
  REQUIRE(outcome.ending.succeeded());
  CHECK(testing::shell(
            fmt::format("grep -l '6[0]{}' /proc/[0-9]*/cmdline 2>/dev/null", mark.substr(2)))
            .output.empty());
}

TEST_CASE("A sandbox sees no course, home or temporary file, and can write only its own",
          "[sandbox]") {
  const TemporaryFolder other;
  fs::permissions(other.path(), fs::perms::all);
  write_file(other.path() / "solution.cu", "another student's");
  for (const fs::path& path : {other.path(), testing::course_folder(), fs::path("/home"),
                               fs::path("/root"), fs::path("/etc/passwd")}) {
    CAPTURE(path);
    CHECK(run(script("test -e " + shell_quote(path))).ending.code == 1);
  }
  CHECK(run(script("for d in / /usr/lib /dev /etc /tmp /dev/shm; do test -w $d && echo $d; done"))
            .output == "/tmp\n/dev/shm\n");
  CHECK(run(script("test $(id -u) != 0 && ! test -r /proc/1/fd")).ending.succeeded());
}

TEST_CASE("A hidden folder is blank even where a mount would show it", "[sandbox]") {
  const TemporaryFolder toolkit;
  write_file(toolkit.path() / "header", "public ");
  write_file(toolkit.path() / "course/reference", "private");
  REQUIRE(testing::shell("chmod -R a+rX .", toolkit.path()).status == 0);
  Command command =
      script(fmt::format("cd {}; cat header course/* 2>/dev/null", shell_quote(toolkit.path())));
  command.view.mounts = {toolkit.path()};
  const fs::path supervisor = Installation::beside_this_program().supervisor();

  CHECK(Sandbox(Isolation::bubblewrap, supervisor, {}).run(command).output == "public private");
  CHECK(
      Sandbox(Isolation::bubblewrap, supervisor, {toolkit.path() / "course"}).run(command).output ==
      "public ");
}

TEST_CASE("A sandbox cannot reach a listener on this machine", "[sandbox]") {
  const Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(::listen(listener.get(), 4) == 0);
  REQUIRE(::getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  const Command connect =
      script(fmt::format("exec 9<>/dev/tcp/127.0.0.1/{}", ntohs(address.sin_port)));

  CHECK(run(connect, Isolation::limits_only).ending.succeeded());
  CHECK_FALSE(run(connect).ending.succeeded());
}

TEST_CASE("A paused command does nothing until it is resumed", "[sandbox]") {
  const execution::HostContext host = testing::host(each_isolation());
  Process process(host.sandbox, script("(while :; do echo; sleep 0.01; done) & wait"));
  while (process.output_size() == 0) ::usleep(1000);
  process.pause();
  const std::uint64_t printed = process.output_size();
  ::usleep(200000);
  CHECK(process.output_size() == printed);

  process.resume({.output_bytes = 3});
  CHECK(process.wait().cause == Cause::output_limit);
}

TEST_CASE("A command that cannot start is the grader's failure", "[sandbox]") {
  CHECK_THROWS_WITH(run({{.arguments = {"/no/such/program"}}}, each_isolation()),
                    says("/no/such/program"));
}

TEST_CASE("The machine lock is shared by checks and held alone by a timing", "[sandbox]") {
  const TemporaryFolder folder;
  const auto can_take = [&](Use use) {
    return MachineLock(use, [] {}, {}, std::chrono::milliseconds(50), folder.path()).held();
  };
  {
    const MachineLock check(Use::shared, [] {}, {}, {}, folder.path());
    CHECK(can_take(Use::shared));
    CHECK_FALSE(can_take(Use::alone));
  }
  const MachineLock timing(Use::alone, [] {}, {}, {}, folder.path());
  CHECK(timing.held());
  CHECK_FALSE(can_take(Use::shared));
}

}  // namespace gpulab::sandbox

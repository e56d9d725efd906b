#include "sandbox/spawn.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "protocol/channel.hpp"
#include "support/errors.hpp"

namespace gpulab::sandbox {
namespace {

constexpr uid_t nobody = 65534;

// Until exec the child shares the grader's memory, so only system calls are safe: no allocation.
[[noreturn, gnu::noinline]] void exec_in_child(char* const* arguments,
                                               std::vector<std::pair<int, int>>& descriptors,
                                               User user, std::optional<int> cgroup) {
  const bool has_joined = !cgroup || ::write(*cgroup, "0", 1) == 1;
  // First move every descriptor above all the targets, so that placing one cannot clobber another.
  const int above = descriptors.back().first + 1;
  for (auto& [target, source] : descriptors) source = ::fcntl(source, F_DUPFD_CLOEXEC, above);
  bool ready = ::close_range(0, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
  if (!ready) {  // Linux before 5.11.
    const long count = ::sysconf(_SC_OPEN_MAX);
    for (int number = 0; number < count; ++number) ::fcntl(number, F_SETFD, FD_CLOEXEC);
  }
  ready = has_joined && ::setsid() >= 0 && ::chdir("/") == 0;
  for (const auto& [target, source] : descriptors) ready = ready && ::dup2(source, target) >= 0;

  // bwrap's own --uid would leave the process root to the kernel's limits and to /proc/sys. The C
  // library's own functions would try to change the user of the grader's threads too.
  if (ready && user == User::unprivileged && ::geteuid() == 0) {
    ready = ::syscall(SYS_setgroups, 0, nullptr) == 0 && ::syscall(SYS_setgid, nobody) == 0 &&
            ::syscall(SYS_setuid, nobody) == 0;
  }
  const std::array<char*, 1> no_environment{};
  if (ready) ::execve(arguments[0], arguments, no_environment.data());
  protocol::write_all(STDERR_FILENO, ready         ? "cannot run "
                                     : !has_joined ? "cannot join a cgroup to run "
                                                   : "cannot become user 65534 to run ");
  protocol::write_all(STDERR_FILENO, arguments[0]);
  ::_exit(127);
}

pid_t start(std::vector<std::string> words, const Descriptors& descriptors, User user,
            std::optional<int> cgroup) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::vector<std::pair<int, int>> moves(descriptors.begin(), descriptors.end());
  // fork() would copy the page tables of every problem in memory, and stall the other threads.
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions)
  const pid_t id = ::vfork();
  if (id == 0) exec_in_child(arguments.data(), moves, user, cgroup);
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions)
  return checked(id, "starting a process");
}

}  // namespace

Child::Child(std::vector<std::string> arguments, const Descriptors& descriptors, User user,
             const std::optional<Cgroup>& cgroup)
    : id_(start(std::move(arguments), descriptors, user,
                cgroup ? std::optional(cgroup->entrance()) : std::nullopt)) {}

Child::~Child() {
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace gpulab::sandbox

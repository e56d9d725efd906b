#include "sandbox/spawn.hpp"

#include <fcntl.h>
#include <grp.h>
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

// The grader has threads, so between fork and exec only system calls are safe: no allocation.
[[noreturn]] void exec_in_child(char* const* arguments,
                                std::vector<std::pair<int, int>>& descriptors, User user) {
  // First move every descriptor above all the targets, so that placing one cannot clobber another.
  const int above = descriptors.back().first + 1;
  for (auto& [target, source] : descriptors) source = ::fcntl(source, F_DUPFD_CLOEXEC, above);
  bool ready = ::close_range(0, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
  if (!ready) {  // Linux before 5.11.
    const long count = ::sysconf(_SC_OPEN_MAX);
    for (int number = 0; number < count; ++number) ::fcntl(number, F_SETFD, FD_CLOEXEC);
  }
  ready = ::setsid() >= 0 && ::chdir("/") == 0;
  for (const auto& [target, source] : descriptors) ready = ready && ::dup2(source, target) >= 0;

  // bwrap's own --uid would leave the process root to the kernel's limits and to /proc/sys.
  if (ready && user == User::unprivileged && ::geteuid() == 0) {
    ready = ::setgroups(0, nullptr) == 0 && ::setgid(nobody) == 0 && ::setuid(nobody) == 0;
  }
  const std::array<char*, 1> no_environment{};
  if (ready) ::execve(arguments[0], arguments, no_environment.data());
  protocol::write_all(STDERR_FILENO, ready ? "cannot run " : "cannot become user 65534 to run ");
  protocol::write_all(STDERR_FILENO, arguments[0]);
  ::_exit(127);
}

pid_t start(std::vector<std::string> words, const Descriptors& descriptors, User user) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::vector<std::pair<int, int>> moves(descriptors.begin(), descriptors.end());
  const pid_t id = checked(::fork(), "starting a process");
  if (id == 0) exec_in_child(arguments.data(), moves, user);
  return id;
}

}  // namespace

Child::Child(std::vector<std::string> arguments, const Descriptors& descriptors, User user)
    : id_(start(std::move(arguments), descriptors, user)) {}

Child::~Child() {
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace gpulab::sandbox

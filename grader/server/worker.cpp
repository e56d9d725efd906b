#include "server/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "support/errors.hpp"

namespace gpulab::server {
namespace {

// The server has threads, so between fork and exec only system calls are safe.
[[noreturn]] void become_worker(char* const* words, int log, pid_t server) {
  sigset_t none{};
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::signal(SIGPIPE, SIG_DFL);
  // The signal comes when the thread that forked ends, and that thread waits for this process.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == server && ::setsid() >= 0 &&
      ::dup2(log, STDOUT_FILENO) >= 0 && ::dup2(log, STDERR_FILENO) >= 0) {
    ::close_range(STDERR_FILENO + 1, ~0U, 0);
    ::execv(words[0], words);
  }
  ::_exit(127);
}

}  // namespace

WorkerEnd run_worker(std::vector<std::string> words, const fs::path& log,
                     std::chrono::seconds limit, const std::function<bool()>& should_stop) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const Descriptor output(checked(
      ::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), "opening a job's log"));
  const pid_t server = ::getpid();
  const pid_t worker = checked(::fork(), "starting a worker");
  if (worker == 0) become_worker(arguments.data(), output.get(), server);

  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::optional<WorkerEnd> killed_as;
  int status = 0;
  while (::waitpid(worker, &status, WNOHANG) == 0) {
    if (!killed_as && (should_stop() || std::chrono::steady_clock::now() > deadline)) {
      killed_as = should_stop() ? WorkerEnd::stopped : WorkerEnd::timed_out;
      ::kill(worker, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (!WIFEXITED(status)) return killed_as.value_or(WorkerEnd::crashed);
  if (WEXITSTATUS(status) == 0) return WorkerEnd::succeeded;
  return WEXITSTATUS(status) == 2 ? WorkerEnd::refused : WorkerEnd::failed;
}

}  // namespace gpulab::server

#include "supervisor/watch.hpp"

#include <poll.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include <csignal>

#include "protocol/channel.hpp"
#include "support/errors.hpp"

namespace gpulab::supervisor {

using protocol::Cause;
using protocol::Ending;
using protocol::Order;

namespace {

constexpr int polling_interval_ms = 25;
constexpr std::uint64_t most_files = 20000;

// In all the System V segments that there are, which outlast their mappings.
std::uint64_t bytes_in_segments() {
  shm_info all{};
  ::shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&all));
  return (all.shm_rss + all.shm_swp) * static_cast<std::uint64_t>(::getpagesize());
}

}  // namespace

Watch::Watch(const protocol::Limits& limits, bool sandboxed)
    : limits_(limits), sandboxed_(sandboxed) {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  // Do not wake when the command only stops or resumes, because that would happen while it is being
  // timed.
  struct sigaction action{};
  action.sa_flags = SA_NOCLDSTOP;
  ::sigaction(SIGCHLD, &action, nullptr);
  child_signals_ = Descriptor(
      checked(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watching for exits"));
}

Ending Watch::until_end(pid_t command) {
  command_ = command;
  while (true) {
    std::array<pollfd, 2> watched{
        {{protocol::control_descriptor, POLLIN, 0}, {child_signals_.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), polling_interval_ms);
    if (const auto ending = reap()) return *ending;
    if (watched[0].revents != 0) {
      if (const auto ending = obey_order()) return *ending;
    } else if (const auto cause = paused_.empty() ? limit_passed() : keep_paused()) {
      return {*cause};
    }
  }
}

std::optional<Ending> Watch::obey_order() {
  // If the grader has gone, that is an order to stop.
  const Order order =
      protocol::receive_message<Order>(protocol::control_descriptor).value_or(Order{});
  if (order.kind == Order::Kind::resume) {
    signal_all(std::exchange(paused_, {}), SIGCONT);
    limits_.budget = order.budget;
    resumed_at_ = Clock::now();
    return std::nullopt;
  }
  if (order.kind != Order::Kind::pause) return Ending{Cause::stopped};
  if (const auto cause = pause()) return Ending{*cause};
  // Checked here as well, so that the verdict does not depend on when the last poll was.
  if (printed_too_much()) return Ending{Cause::output_limit};
  output_before_ = protocol::size_of(STDOUT_FILENO);
  for (const Task& thread : threads_of(paused_)) {
    cpu_seconds_before_[thread.id] = thread.cpu_seconds;
  }
  protocol::send_message(protocol::control_descriptor,
                         protocol::Notice{.woke_itself = std::exchange(woke_itself_, false)});
  return std::nullopt;
}

std::optional<Cause> Watch::pause() {
  woke_itself_ |= has_run_while_paused();
  // Twice in a row, because a process may fork between being listed and being stopped.
  for (int quiet_rounds = 0, rounds = 1; quiet_rounds < 2; ++rounds) {
    paused_ = descendants();
    quiet_rounds = stop_all(paused_) ? quiet_rounds + 1 : 0;
    if (quiet_rounds > 0) continue;
    if (out_of_time()) return Cause::wall_limit;
    if (const auto cause = rounds % 100 == 0 ? too_much_taken(paused_) : std::nullopt) return cause;
    ::usleep(100);
  }
  cpu_time_when_paused_ = cpu_time_of(paused_);
  return std::nullopt;
}

// A stopped process can have a timer of its own send it SIGCONT.
bool Watch::has_run_while_paused() const {
  return !paused_.empty() && cpu_time_of(paused_) != cpu_time_when_paused_;
}

std::optional<Cause> Watch::keep_paused() {
  if (!has_run_while_paused()) return std::nullopt;
  const auto cause = too_much_taken(descendants());
  return cause ? cause : pause();
}

std::optional<Ending> Watch::reap() {
  signalfd_siginfo signal{};
  while (::read(child_signals_.get(), &signal, sizeof signal) > 0) {
  }
  int status = 0;
  for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    if (child != command_) continue;
    if (printed_too_much()) return Ending{Cause::output_limit};
    if (status != 0 && disk_is_full()) return Ending{Cause::disk_limit};
    if (WIFEXITED(status)) return Ending{Cause::exited, WEXITSTATUS(status)};
    if (WTERMSIG(status) == SIGXFSZ) return Ending{Cause::disk_limit};
    return Ending{WTERMSIG(status) == SIGKILL ? Cause::killed : Cause::signalled, WTERMSIG(status)};
  }
  return std::nullopt;
}

std::optional<Cause> Watch::too_much_taken(const std::vector<Task>& processes) const {
  if (printed_too_much()) return Cause::output_limit;
  if (disk_is_full()) return Cause::disk_limit;
  std::uint64_t resident_bytes = 0;
  std::uint64_t threads = 0;
  for (const Task& process : processes) {
    resident_bytes += process.resident_bytes;
    threads += process.threads;
  }
  if (threads > limits_.threads) return Cause::thread_limit;
  // Not the sum of the two, because mapped memory is counted in both.
  const std::uint64_t shared_bytes =
      bytes_in_memory_files(processes) + (sandboxed_ ? bytes_in_segments() : 0);
  if (std::max(resident_bytes, shared_bytes) > limits_.memory_bytes) return Cause::memory_limit;
  return std::nullopt;
}

std::optional<Cause> Watch::limit_passed() {
  const std::vector<Task> processes = descendants();
  if (const auto cause = too_much_taken(processes)) return cause;

  // No thread can have used more CPU time than has passed.
  if (Clock::now() - resumed_at_ > std::chrono::duration<double>(limits_.budget.cpu_seconds)) {
    for (const Task& thread : threads_of(processes)) {
      if (thread.cpu_seconds - cpu_seconds_before_[thread.id] <= limits_.budget.cpu_seconds) {
        continue;
      }
      ask_for_stack(thread.parent, thread.id);
      return Cause::cpu_limit;
    }
  }
  if (!out_of_time()) return std::nullopt;
  ask_for_stack(command_, command_);
  return Cause::wall_limit;
}

bool Watch::disk_is_full() const {
  struct statvfs disk{};
  return sandboxed_ && ::statvfs(".", &disk) == 0 &&
         (disk.f_bavail == 0 || disk.f_files - disk.f_ffree > most_files);
}

bool Watch::out_of_time() const {
  return Clock::now() - resumed_at_ > std::chrono::duration<double>(limits_.budget.wall_seconds);
}

bool Watch::printed_too_much() const {
  return protocol::size_of(STDOUT_FILENO) > output_before_ + limits_.budget.output_bytes;
}

// The interposer answers SIGXCPU with the thread's stack, which names the line of an endless loop.
void Watch::ask_for_stack(pid_t process, pid_t thread) {
  ::tgkill(process, thread, SIGXCPU);
  pollfd exit{child_signals_.get(), POLLIN, 0};
  ::poll(&exit, 1, 500);
}

}  // namespace gpulab::supervisor

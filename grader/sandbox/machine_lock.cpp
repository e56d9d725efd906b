#include "sandbox/machine_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

namespace gpulab::sandbox {
namespace {

using Clock = std::chrono::steady_clock;

Descriptor open_lock(const fs::path& path) {
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  Descriptor created(::open(path.c_str(), flags | O_CREAT | O_EXCL, 0444));
  // In /tmp the kernel refuses O_CREAT on another user's file, even to root.
  if (created.get() < 0) return Descriptor(::open(path.c_str(), flags));
  ::fchmod(created.get(), 0444);
  return created;
}

bool take(const Descriptor& lock, int operation, const std::function<bool()>& keep_waiting) {
  while (::flock(lock.get(), operation | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK || !keep_waiting()) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace

MachineLock::MachineLock(Use use, const std::function<void()>& on_wait, const std::stop_token& stop,
                         std::chrono::milliseconds patience, const fs::path& folder)
    : lock_(open_lock(folder / "gpulab-machine.lock")) {
  const Clock::time_point deadline = Clock::now() + patience;
  Clock::time_point tell_at = Clock::now() + std::chrono::milliseconds(300);
  const auto keep_waiting = [&] {
    if (Clock::now() >= tell_at) {
      tell_at = Clock::time_point::max();
      on_wait();
    }
    return Clock::now() <= deadline && !stop.stop_requested();
  };
  // A waiting process holds the turnstile, so that a stream of shared holders cannot keep a timing
  // out for ever.
  const Descriptor turnstile = open_lock(folder / "gpulab-turnstile.lock");
  take(turnstile, LOCK_EX, keep_waiting);
  held_ = take(lock_, use == Use::alone ? LOCK_EX : LOCK_SH, keep_waiting);
}

}  // namespace gpulab::sandbox

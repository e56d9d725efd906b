#include "execution/cores.hpp"

#include <algorithm>
#include <ctime>
#include <future>
#include <sstream>
#include <thread>
#include <vector>

#include "support/files.hpp"

namespace gpulab::execution {
namespace {

std::chrono::nanoseconds thread_processor_time() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Another busy thread would leave this one about half of the core. The spin lasts several time
// slices.
bool has_core_to_itself(std::size_t core) {
  constexpr std::chrono::milliseconds spin{30};
  constexpr double least_share = 0.75;
  keep_to({core});
  const auto start = std::chrono::steady_clock::now();
  const std::chrono::nanoseconds used_before = thread_processor_time();
  std::chrono::nanoseconds elapsed{0};
  while (elapsed < spin) elapsed = std::chrono::steady_clock::now() - start;
  return thread_processor_time() - used_before >= least_share * elapsed;
}

// Each core is tested twice, because a brief system task does not disturb a median.
Cores idle_among(const Cores& cores) {
  std::vector<std::future<bool>> is_idle;
  is_idle.reserve(cores.size());
  for (const std::size_t core : cores) {
    is_idle.push_back(std::async(std::launch::async, [core] {
      if (has_core_to_itself(core)) return true;
      return has_core_to_itself(core);
    }));
  }
  Cores idle;
  for (std::size_t i = 0; i < cores.size(); ++i) {
    if (is_idle[i].get()) idle.push_back(cores[i]);
  }
  return idle;
}

}  // namespace

bool is_any_core_busy(unsigned count) {
  const Cores cores = first_allowed_cores(count);
  return idle_among(cores) != cores;
}

QuietCores::QuietCores(unsigned count, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  Cores idle = idle_among(before_);
  const auto is_enough = [&] {
    return idle.size() >= std::min<std::size_t>(count, before_.size());
  };
  while (!is_enough() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    idle = idle_among(before_);
  }
  if (is_enough()) keep_to(idle);
}

QuietCores::~QuietCores() { keep_to(before_); }

std::optional<double> processor_quota() {
  // Version 2 of cgroups has both numbers in one file. With no limit, the first is "max" or -1.
  std::istringstream numbers(read_file_if_any("/sys/fs/cgroup/cpu.max") +
                             read_file_if_any("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") +
                             read_file_if_any("/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  numbers >> quota >> period;
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace gpulab::execution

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

using Cores = std::vector<std::size_t>;

Cores allowed_cores() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  Cores cores;
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

void keep_to(const Cores& cores) {
  cpu_set_t chosen{};
  for (const std::size_t core : cores) CPU_SET(core, &chosen);
  ::sched_setaffinity(0, sizeof chosen, &chosen);
}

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
  Cores cores = allowed_cores();
  cores.resize(std::min<std::size_t>(cores.size(), count));
  return idle_among(cores) != cores;
}

QuietCores::QuietCores(unsigned count, std::chrono::seconds patience) {
  ::sched_getaffinity(0, sizeof before_, &before_);
  const Cores cores = allowed_cores();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  Cores idle = idle_among(cores);
  const auto is_enough = [&] { return idle.size() >= std::min<std::size_t>(count, cores.size()); };
  while (!is_enough() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    idle = idle_among(cores);
  }
  if (is_enough()) keep_to(idle);
}

QuietCores::~QuietCores() { ::sched_setaffinity(0, sizeof before_, &before_); }

std::optional<double> processor_quota() {
  const auto text_of = [](const fs::path& file) { return fs::exists(file) ? read_file(file) : ""; };
  // Version 2 of cgroups has both numbers in one file. With no limit, the first is "max" or -1.
  std::istringstream numbers(text_of("/sys/fs/cgroup/cpu.max") +
                             text_of("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") +
                             text_of("/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  numbers >> quota >> period;
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace gpulab::execution

// Runs independent pieces of work on a few threads.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace gpulab {

inline unsigned available_cores() {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

// Restricts this thread to one of `shares` equal parts of its cores. The processes that it starts
// inherit that.
inline void keep_to_share_of_cores(std::size_t share, std::size_t shares) {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  const auto count = static_cast<std::size_t>(CPU_COUNT(&cores));
  for (std::size_t core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && seen++ * shares / count != share) CPU_CLR(core, &cores);
  }
  ::sched_setaffinity(0, sizeof cores, &cores);
}

// Calls work(i) for every i below `count`. An exception arrives once all threads have finished.
template <typename Work>
void parallel_for(std::size_t count, unsigned jobs, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min<std::size_t>(count, std::max(jobs, 1U)));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    });
  }
  for (auto& worker : workers) worker.get();
}

}  // namespace gpulab

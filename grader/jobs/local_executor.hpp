// Grades jobs on this host.
//
// Timing needs an idle machine, and waiting for that after every submission would waste the cores.
// So the work goes in waves. Submissions are built and checked side by side until enough of them
// are waiting to be timed. Those are then timed in groups, one group on each GPU at a time.
#pragma once

#include "jobs/executor.hpp"

namespace gpulab::jobs {

// The most submissions that are timed in one series.
constexpr std::size_t largest_timing_group = 8;

class LocalExecutor : public Executor {
 public:
  explicit LocalExecutor(execution::HostContext host) : host_(std::move(host)) {}

  [[nodiscard]] const execution::HostContext& host() const { return host_; }

  void run(const Round& round) override;

  // The builders for a lab. They are made once, since finding the devices and compiling the lab's
  // code take time. With several `gradings` at once, each gets a share of the host's jobs.
  execution::LabBuilders& builders_for(const fs::path& course, const std::string& assignment,
                                       std::size_t gradings = 1, std::size_t device_number = 0);

 private:
  execution::HostContext host_;
  std::mutex mutex_;
  std::map<std::tuple<fs::path, std::string, std::size_t, std::size_t>, execution::LabBuilders>
      builders_;
};

}  // namespace gpulab::jobs

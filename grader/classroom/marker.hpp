// Grades many submissions on this host, and saves each result as soon as it has it.
//
// Timing needs quiet, and waiting for quiet after every submission would leave the cores idle. So
// the work goes in waves: submissions are built and checked side by side until enough are waiting,
// and those are then timed in heats, one on each GPU at a time.
#pragma once

#include "classroom/store.hpp"

namespace gpulab::classroom {

// "Graded 12 of 300, about 9 min left"
class Tally {
 public:
  Tally(std::size_t total, std::function<void(std::string_view)> show)
      : total_(total), show_(std::move(show)) {}

  void set(std::size_t done) const;

 private:
  std::size_t total_;
  std::function<void(std::string_view)> show_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// It uses the workshop's number of jobs. A failure to save a result is thrown, and ends the work.
void grade_all(const execution::LabBuilders& builders, const Store& store,
               const std::vector<Key>& keys, const grading::Options& options);

}  // namespace gpulab::classroom

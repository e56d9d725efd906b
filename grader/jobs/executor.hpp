// The seam between the scheduler, which decides what is to be graded, and whatever grades it.
#pragma once

#include "jobs/key.hpp"
#include "model/result.hpp"

namespace gpulab::jobs {

struct Job {
  model::GradeRequest request;
  Key key;  // Names the result in a store. It is empty if the result is not stored.
};

// The scheduler's side of one attempt to grade some jobs. Any thread may call these.
struct Round {
  // The jobs that have no result yet. Asking also looks in the store for results that other
  // processes have saved.
  std::function<std::vector<const Job*>()> unfinished;
  std::function<void(const Job&, model::Result)> finish;
  bool is_retry = false;  // An earlier round lost some of the jobs.
};

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  // Returns when each job has either a result or no hope of one in this round.
  virtual void run(const Round& round) = 0;
};

}  // namespace gpulab::jobs

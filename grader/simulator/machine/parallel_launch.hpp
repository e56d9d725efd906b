// Runs the blocks of a launch on several threads, with the result that one thread would give.
//
// The blocks of most kernels have nothing to do with one another. That is not known beforehand, so
// the attempt is speculative. Each thread has a Machine of its own, a worker, and takes blocks as
// it needs them. The attempt is kept if no worker has touched a word that another has written, and
// none has met anything for which the order of the blocks matters: a defect, an atomic or volatile
// access to global memory, printf, malloc or the clock. Otherwise its writes are undone, and the
// main machine runs the launch alone. So every finding comes from a run in order.
#pragma once

#include "simulator/machine/access_log.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/machine/thread_team.hpp"

namespace gpulab::machine {

class ParallelLaunch {
 public:
  ParallelLaunch(Machine& main, unsigned threads);

  // False if it has left the launch to the main machine, with memory as it was.
  bool run(const Launch& launch);

 private:
  class Logger;

  struct KernelRecord {
    U64 ticks_for_each_warp = 1000;  // Of the machine's clock. This is a guess until it has run.
    unsigned failures = 0;
    std::set<U64> written;  // The addresses of the regions that it has been seen to write.
  };

  struct Worker {
    std::unique_ptr<Machine> machine;
    std::vector<std::pair<Observer*, const Observer*>> copies;  // The main machine's, and its own.
    std::optional<NeedsMainThread> stopped;
  };

  [[nodiscard]] bool is_worth_trying(const Launch& launch) const;
  void start_logs();
  void prepare_worker(std::size_t member);
  void run_blocks(const Launch& launch, std::size_t member);
  bool attempt(const Launch& launch);
  bool count_instructions(const Launch& launch);

  Machine* main_;
  unsigned threads_;
  std::map<const Function*, KernelRecord> kernels_;
  KernelRecord* kernel_ = nullptr;
  std::map<U64, AccessLog> logs_;   // By their regions' addresses.
  std::vector<AccessLog*> in_use_;  // Those of this attempt.
  std::vector<Worker> workers_;
  std::atomic<U64> next_block_ = 0;
  std::atomic<bool> is_called_off_ = false;
  std::unique_ptr<ThreadTeam> team_;  // Started for the first launch that is worth it.
};

}  // namespace gpulab::machine

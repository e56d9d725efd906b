// Counts what makes kernels fast or slow, by kernel and by line.
#pragma once

#include "protocol/profile.hpp"
#include "simulator/checkers/bank_use.hpp"

namespace gpulab::checkers {

class Counters : public Observer {
 public:
  explicit Counters(const Sources& sources) : sources_(&sources) {}

  // What has been counted since the last call, in the order of first launch.
  std::vector<protocol::KernelProfile> take();

 private:
  struct alignas(64) BasicBlockCount {
    const BasicBlock* basic_block = nullptr;
    Place caller;  // For code that has no line of the student's.
    U64 times = 0;
    U64 lanes = 0;
    U64 divergent = 0;
  };

  struct KernelCounts {
    const Function* kernel = nullptr;
    protocol::KernelProfile profile;
    std::vector<BasicBlockCount> basic_blocks;  // By id.
    std::vector<protocol::Counts> lines;        // By own line.

    U32 walking_line = 0;

    protocol::Counts& at(U32 own_line);
    void note_walk(U64 words, U32 line);
  };

  // One warp's reads of shared memory. A majority vote (Boyer-Moore) finds the line that makes most
  // of them.
  struct SharedReads {
    U64 words = 0;
    U32 line = 0;
    U64 lead = 0;
  };

  [[nodiscard]] EventLevel event_level() const override { return EventLevel::every_basic_block; }
  [[nodiscard]] std::unique_ptr<Observer> for_worker(Machine& /*worker*/) const override {
    return std::make_unique<Counters>(*sources_);
  }
  void merge(const Observer& of_worker, bool is_kept) override;
  KernelCounts& tally_of(const Function& kernel);
  void on_launch(const Launch& launch) override;
  void on_block_start(const Block& block) override;
  void on_basic_block(const Context& context, const BasicBlock& basic_block, Mask taken) override;
  void on_access(const Access& access) override;
  void count_new_basic_block(const Context& context, const BasicBlock& basic_block, Mask taken);
  void extend_walk(const Access& access, U32 own_line);
  static void add_to_lines(const BasicBlockCount& count, KernelCounts& tally);

  const Sources* sources_;
  std::vector<KernelCounts> tallies_;
  KernelCounts* tally_ = nullptr;
  U64 last_atomic_ = 0;
  BankUseCache bank_uses_;
  std::vector<std::vector<SharedReads>> walks_;  // By resident block, then warp.
};

}  // namespace gpulab::checkers

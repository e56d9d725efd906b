// Measures what kernels ask of each part of a GPU, for the estimate of their time.
#pragma once

#include <set>
#include <unordered_map>

#include "protocol/profile.hpp"
#include "simulator/checkers/bank_use.hpp"
#include "simulator/checkers/offsets.hpp"

namespace gpulab::checkers {

class ResourceDemandMeter : public Observer {
 public:
  // What has been measured since the last call, by kernel, in the order of first launch.
  std::vector<protocol::ResourceDemand> take();

 private:
  struct Sector {
    U32 touched = 0;  // When, by clock_; 0 for never.
    bool written = false;
  };

  struct Load {
    const Instruction* step = nullptr;
    bool missed = false;
  };

  // Sixteen aligned bytes of shared memory, some of which have been read.
  struct SharedVector {
    U32 address_slot = 0;
    U64 number = 0;
    bool widened = false;
  };

  [[nodiscard]] EventLevel event_level() const override { return EventLevel::every_basic_block; }
  [[nodiscard]] bool needs_blocks_in_order() const override { return true; }
  void on_launch(const Launch& launch) override;
  void on_launch_end(const Launch& launch) override;
  void on_block_start(const Block& block) override;
  void on_basic_block(const Context& context, const BasicBlock& basic_block, Mask taken) override;
  void on_access(const Access& access) override;

  U32 shared_passes(const Access& access);
  bool misses(Sector& sector, Act act);
  void count_atomics(const Access& access, const Offsets& offsets);
  const std::vector<U8>& ranks_in(const BasicBlock& basic_block);
  void add_waits(const BasicBlock& basic_block, protocol::Path& step);

  std::vector<const Function*> kernels_;
  std::vector<protocol::ResourceDemand> demands_;
  protocol::ResourceDemand* demand_ = nullptr;

  std::set<std::pair<U64, U32>> managed_;  // The chunks that this call has touched, by region.

  // Of the launch that is going on.
  std::unordered_map<U64, std::vector<Sector>> sectors_;  // By region.
  U32 clock_ = 0;                                         // It counts misses in the L1 cache.
  U32 block_start_ = 0;
  std::unordered_map<U64, U64> atomics_;            // By address.
  std::vector<std::vector<protocol::Path>> paths_;  // By resident block, then warp.
  protocol::Path slowest_;
  const Block* last_block_ = nullptr;

  // The loads of the current basic block.
  std::vector<Load> loads_;
  std::vector<SharedVector> quads_;
  U64 passes_ = 0;
  BankUseCache bank_uses_;

  std::vector<std::vector<U8>> ranks_;  // By basic block. Each is computed when first needed.
};

}  // namespace gpulab::checkers

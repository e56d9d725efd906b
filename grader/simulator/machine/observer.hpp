// The events that the machine sends to its checkers. An observer cannot change what a program does.
#pragma once

#include "simulator/machine/threads.hpp"

namespace gpulab::machine {

using protocol::Act;
using protocol::DefectKind;

// Lanes of one instruction that touch one region, within its bounds. Local memory is left out.
struct Access {
  const Context& context;
  const Instruction& instruction;
  Region& region;
  Act act;
  U32 size_bytes;
  Mask lanes;
  const Row<U32>& offsets;  // The lanes that are not among `lanes` repeat one that is.
  bool uniform;             // Every lane has the same offset.
  // Each lane's offset is `row_start` plus its number times the size, and that would be within the
  // region for the other lanes too. So all 32 lanes can be dealt with at once.
  bool is_row;
  U32 row_start;
};

// One lane's access that the machine could not make.
struct InvalidAccess {
  const Context& context;
  const Instruction& instruction;
  unsigned lane;
  Act act;
  U32 size_bytes;
  U64 address;
  const Region* nearest;  // Null if it is near none.
  S64 offset;             // From the start of that.
  bool misaligned;
};

// Which events an observer needs. Each level includes the ones before it.
enum class EventLevel : U8 { rare_events, every_access, every_basic_block };

class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  // It is asked for each launch, after on_launch().
  [[nodiscard]] virtual EventLevel event_level() const { return EventLevel::rare_events; }

  // These three are for a launch whose blocks run on several threads. See parallel_launch.hpp.
  [[nodiscard]] virtual bool needs_blocks_in_order() const { return false; }
  // An observer for one of those threads. Null if this one acts only on invalid accesses.
  [[nodiscard]] virtual std::unique_ptr<Observer> for_worker(Machine& /*worker*/) const {
    return nullptr;
  }
  // Called with each of those when the threads have stopped, and before this one's on_launch().
  virtual void merge(const Observer& /*of_worker*/, bool /*is_kept*/) {}

  virtual void on_launch(const Launch& /*launch*/) {}
  virtual void on_launch_end(const Launch& /*launch*/) {}
  virtual void on_block_start(const Block& /*block*/) {}
  // Called each time the block starts or resumes running.
  virtual void on_block_turn(const Block& /*block*/) {}

  // Called after a basic block's instructions. At a branch, `taken` are the lanes that take it.
  virtual void on_basic_block(const Context& /*context*/, const BasicBlock& /*basic_block*/,
                              Mask /*taken*/) {}
  // Called before the access is made.
  virtual void on_access(const Access& /*access*/) {}
  virtual void on_invalid_access(const InvalidAccess& /*invalid*/) {}
  virtual void on_undefined_use(const Context& /*context*/, const Instruction& /*instruction*/,
                                DefectKind /*use*/, unsigned /*lane*/, Origin /*origin*/) {}

  // Called when `lane` shuffles a value from a lane that has exited.
  virtual void on_shuffle_from_exited(const Context& /*context*/,
                                      const Instruction& /*instruction*/, unsigned /*lane*/) {}
  // An asynchronous copy is also announced as a read and a write, just before it starts.
  virtual void on_copy_start(const Context& /*context*/, const AsyncCopy& /*copy*/) {}
  virtual void on_copy_end(const Context& /*context*/, const AsyncCopy& /*copy*/) {}

  virtual void on_fence(const Context& /*context*/, Scope /*scope*/) {}
  virtual void on_warp_sync(const Context& /*context*/, Mask /*members*/) {}
  // Called before the threads that wait at the barrier go on.
  virtual void on_barrier(const Context& /*context*/, U32 /*barrier*/) {}
  // Called when every thread of the block waits for another.
  virtual void on_deadlock(const Context& /*context*/) {}
};

}  // namespace gpulab::machine

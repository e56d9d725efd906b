// What the machine tells its checkers. They cannot change what a program does.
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
  const Row<U32>& offsets;
  bool uniform;  // Every lane has the same offset.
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

enum class Scope : bool { block, device };

// How much an observer needs to hear. Each takes in those before it.
enum class EventLevel : U8 { rare_events, every_access, every_basic_block };

class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  [[nodiscard]] virtual EventLevel event_level() const { return EventLevel::rare_events; }

  virtual void on_launch(const Launch& /*launch*/) {}
  virtual void on_launch_end(const Launch& /*launch*/) {}
  virtual void on_block_start(const Block& /*block*/) {}
  // Before every stretch for which the block runs, the first included.
  virtual void on_block_turn(const Block& /*block*/) {}

  // After a run's steps. At a branch, `taken` are the lanes that take it.
  virtual void on_basic_block(const Context& /*context*/, const BasicBlock& /*basic_block*/,
                              Mask /*taken*/) {}
  // Before it is made.
  virtual void on_access(const Access& /*access*/) {}
  virtual void on_invalid_access(const InvalidAccess& /*invalid*/) {}
  virtual void on_undefined_use(const Context& /*context*/, const Instruction& /*instruction*/,
                                DefectKind /*use*/, unsigned /*lane*/, Origin /*origin*/) {}

  virtual void on_fence(const Context& /*context*/, Scope /*scope*/) {}
  virtual void on_warp_sync(const Context& /*context*/, Mask /*members*/) {}
  // Before the strands that wait at it go on.
  virtual void on_barrier(const Context& /*context*/, U32 /*barrier*/) {}
  // Every strand of the block waits for another.
  virtual void on_deadlock(const Context& /*context*/) {}
};

}  // namespace gpulab::machine

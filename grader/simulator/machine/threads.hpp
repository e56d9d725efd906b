// The state of running threads: launches, blocks, warps, and their frames.
#pragma once

#include <memory>
#include <vector>

#include "simulator/machine/code.hpp"
#include "simulator/machine/memory.hpp"

namespace gpulab::machine {

using protocol::Dim;

class Machine;

struct Launch {
  const Function* kernel = nullptr;
  Dim grid;
  Dim block;
  U32 dynamic_shared_bytes = 0;
  std::vector<U8> parameters;
  bool cooperative = false;
  protocol::Stack made_at;
};

// One call of a function, by some lanes of a warp.
struct Frame {
  const Function* function = nullptr;
  Frame* caller = nullptr;
  const BasicBlock* call = nullptr;  // The basic block of the caller that made this call.
  Place place;                       // The source place of that call, with its own callers.
  U32 depth = 0;
  U32 local_base = 0;
  Mask inside = 0;
  std::vector<Register> registers;
  std::vector<Row<U64>> undefined_bits;  // By register, once any is undefined.

  [[nodiscard]] U32 local_end() const { return local_base + function->local_bytes; }
};

// Lanes that are at the same place, and so run together.
struct alignas(32) LaneGroup {
  enum class State : U8 { ready, yielded, at_barrier, at_collective };
  Frame* frame = nullptr;
  U32 basic_block = 0;
  Mask lanes = 0;
  State state = State::ready;
  U32 barrier = 0;

  [[nodiscard]] const BasicBlock& here() const {
    return frame->function->basic_blocks[basic_block];
  }
};

// Each lane's input to a shuffle or a vote.
struct CollectiveInputs {
  Row<U64> values{};
  Row<U64> undefined_bits{};
  Row<Mask> members{};
  Mask present = 0;
  Mask undefined = 0;
  Origin origin = 0;
};

// One thread's cp.async, from its start until something waits for it.
struct AsyncCopy {
  Region* to = nullptr;
  const Region* from = nullptr;
  U32 to_offset = 0;
  U32 from_offset = 0;
  U32 size_bytes = 0;
  U32 copied_bytes = 0;  // The bytes after these are set to zero.
  U32 thread = 0;
  U32 own_line = 0;
  U32 group = 0;    // How many groups the thread had committed before it.
  U64 barrier = 0;  // The address of the mbarrier that waits for it, if one does.
  U64 phase = 0;    // Of that mbarrier.
};

struct Warp {
  U32 index = 0;
  Mask live = 0;
  std::vector<LaneGroup> lane_groups;
  Frame first_frame;
  std::array<Row<U32>, 3> thread_index{};
  CollectiveInputs collective_inputs;
  std::vector<AsyncCopy> copies;
  Row<U32> committed_groups{};

  // Each lane's stack, one after the other.
  Region local{{Space::local}};
  U32 local_stride = 0;

  // Checksums of the values that the warp has read in this iteration of a loop, and in the one
  // before.
  U64 polled = 0;
  U64 polled_before = 0;
};

struct Barrier {
  U32 warps_wanted = 0;  // 0 for all that still run.
  U32 warps_arrived = 0;
  Row<Mask> arrived{};  // By warp.
  U32 threads = 0;
  U32 votes = 0;  // Threads that brought a true predicate.
};

struct Block {
  // Its index among the resident blocks. Observers keep their state by this index.
  U32 resident_index = 0;
  U64 number = 0;
  Dim index;
  Dim shape;
  std::vector<Warp> warps;
  U32 live_warps = 0;
  std::array<Barrier, 16> barriers{};
  U32 barriers_in_use = 0;  // A bit for each one at which a thread has arrived.

  struct Shared {
    std::unique_ptr<Region> region;
    bool in_use = false;
  };
  std::vector<Shared> shared;  // By variable.
};

// What a handler works on: the lanes of one lane group.
struct Context {
  Register* registers = nullptr;
  Mask active = 0;
  Frame* frame = nullptr;
  Warp& warp;
  Block& block;
  const Launch& launch;
  Machine& machine;
  // Lanes that have ended, or are about to. Nothing will read their registers.
  Mask spare = 0;

  // The lanes of a result that may be written. Writing all 32 is much faster than writing some.
  [[nodiscard]] Mask writable() const { return active | spare; }
  [[nodiscard]] const Register& source(const Operand& operand) const {
    return operand.constant != nullptr ? *operand.constant : registers[operand.slot];
  }
  [[nodiscard]] Register& result(const Operand& operand) const { return registers[operand.slot]; }
  [[nodiscard]] U64 value(const Operand& operand, unsigned lane) const {
    return operand.wide ? source(operand).wide[lane] : source(operand).narrow[lane];
  }
  void set(const Operand& operand, unsigned lane, U64 value) const {
    Register& target = result(operand);
    target.undefined &= ~lane_bit(lane);
    if (operand.wide) {
      target.wide[lane] = value;
    } else {
      target.narrow[lane] = static_cast<U32>(value);
    }
  }

  [[nodiscard]] Place place_of(const Instruction& instruction) const {
    return instruction.place.within(frame->place);
  }
  // Includes what the callers do with a value that is returned to them.
  [[nodiscard]] ValueUses uses_of(const Instruction& instruction) const {
    ValueUses uses = instruction.uses;
    for (const Frame* inner = frame; uses.returned && inner->caller != nullptr;
         inner = inner->caller) {
      uses.returned = false;
      uses = uses | inner->call->last.uses;
    }
    return uses;
  }
  [[nodiscard]] U32 thread(unsigned lane) const { return (warp.index * warp_size) + lane; }
  [[nodiscard]] Context for_lane_group(Warp& its_warp, const LaneGroup& group) const {
    return {
        group.frame->registers.data(), group.lanes, group.frame, its_warp, block, launch, machine};
  }
};

}  // namespace gpulab::machine

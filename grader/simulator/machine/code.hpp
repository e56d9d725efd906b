// A PTX function in the form that the machine executes.
//
// A function is a list of basic blocks. In a basic block, each instruction is one call of a
// handler, which works on all 32 lanes. The block ends in an exit, where threads may diverge, wait
// or reconverge. The blocks are sorted so that diverged lanes reconverge if the earliest block
// always runs first.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simulator/machine/lanes.hpp"

namespace gpulab::machine {

struct Context;
struct Function;
struct Instruction;
struct Region;

using Handler = void (*)(const Instruction&, Context&);

// Computes an atomic's new value from the old value and the instruction's one or two operands.
using Update = U64 (*)(U64 old, U64 first, U64 second);

constexpr U32 no_slot = ~U32{0};

// A constant, a register of the frame, or nothing.
struct Operand {
  const Register* constant = nullptr;
  U32 slot = no_slot;
  bool wide = false;

  [[nodiscard]] bool is_register() const { return slot != no_slot; }
  [[nodiscard]] bool exists() const { return is_register() || constant != nullptr; }
};

// Where in the source an instruction comes from.
struct Place {
  U32 position = 0;      // In Sources; 0 for none.
  U32 own_line = 0;      // The innermost line of the student's own, in Sources; 0 for none.
  bool library = false;  // The code is in Thrust, CUB or the like, or was called from there.
  bool is_opaque =
      false;  // The hardware chooses the addresses, as for a texture or a matrix fragment.

  // This place, in a function that was called or inlined at `caller`.
  [[nodiscard]] Place within(const Place& caller) const {
    return {position, own_line != 0 ? own_line : caller.own_line, library || caller.library,
            is_opaque};
  }
  [[nodiscard]] bool is_own() const { return own_line != 0 && !library; }
};

enum class Window : U8 { generic, shared, local };

// The qualifier of a memory instruction.
enum class Order : U8 { plain, volatile_access, relaxed };

// The threads that an atomic or a fence has an effect on.
enum class Scope : U8 { block, device, system };

enum class AtomicKind : U8 {
  counts,      // Add, increment, decrement and xor: doing it twice differs from doing it once.
  idempotent,  // Min, max, and, or.
  swaps,       // Exchange and compare-and-swap, of which locks are made.
};

// What the code goes on to do with a value, or with values that are computed from it.
struct ValueUses {
  bool in_branch : 1 = false;
  bool in_loop_exit : 1 = false;
  bool as_data : 1 = false;  // It is stored, or is part of an address.
  bool returned : 1 = false;

  bool operator==(const ValueUses&) const = default;
  [[nodiscard]] ValueUses operator|(ValueUses more) const {
    return {in_branch || more.in_branch, in_loop_exit || more.in_loop_exit, as_data || more.as_data,
            returned || more.returned};
  }
};

// What an instruction does with memory.
enum class MemoryRole : U8 { none, load, store, atomic, on_chip_address };

// What a warp's lanes wait for each other to do, where the counters tell it apart.
enum class Collective : U8 { other, shuffle, matrix_product };

struct Instruction {
  Handler handler = nullptr;
  std::array<Operand, 5> sources{};
  std::array<Operand, 4> results{};
  Place place;
  bool carries = false;  // It only moves bits, so undefined bits pass through unreported.
  U8 cost = 0;           // A PTX instruction may become several, of which one is counted.

  ValueUses uses;  // Of its results.
  MemoryRole role = MemoryRole::none;

  // Of a memory instruction, whose first source is the address.
  Window window = Window::generic;
  Order order = Order::plain;
  Scope scope = Scope::device;
  AtomicKind atomic_kind = AtomicKind::counts;
  bool on_reals = false;  // Of an atomic.
  bool acquires = false;
  U8 elements = 1;    // 0 for an asynchronous copy, whose values are in no register.
  U64 immediate = 0;  // Added to the address. Other handlers give it meanings of their own.

  Update update = nullptr;

  Handler inner = nullptr;  // For a handler that wraps another.
  Collective collective = Collective::other;
};

// A parameter or result: a register, or bytes of the frame's local memory.
struct CallSlot {
  Operand scalar;
  U32 offset = 0;
  U32 size_bytes = 0;
};

enum class Exit : U8 {
  jump,
  branch,  // To next[0] where the source is true, else to next[1].
  table,   // To next[source].
  call,    // Of the function whose address is the source.
  leave,   // Returns from the function.
  end,     // Ends the thread.
  barrier,
  collective,  // Of a warp: a shuffle, a vote or __syncwarp.
  trap,
  unsupported,
};

enum class Arrival : U8 { aligned, unaligned, without_waiting };

// What a GPU would spend on some PTX, in the units of protocol::ResourceDemand.
struct IssueCost {
  U32 ticks = 0;
  U32 doubles = 0;
  U32 specials = 0;
};

struct BasicBlock {
  std::vector<Instruction> steps;
  Exit exit = Exit::leave;
  Instruction last;  // The exit's operands.
  std::vector<U32> next;
  U32 cost = 0;
  IssueCost issue_cost;
  U32 id = 0;  // Unique among all basic blocks of the program.

  [[nodiscard]] bool only_leaves() const { return steps.empty() && exit == Exit::leave; }

  Arrival arrival = Arrival::aligned;
  std::vector<CallSlot> arguments;
  std::vector<CallSlot> returned;
  std::string lacking;  // What is unsupported.
};

struct Function {
  std::string name;
  bool is_debug = false;
  std::vector<BasicBlock> basic_blocks;  // Execution starts at the first.
  std::vector<CallSlot> parameters;
  std::vector<CallSlot> results;
  U32 register_count = 0;
  std::vector<Operand> read_first;  // Registers that may be read before they are written.
  U32 local_bytes = 0;
  U32 most_threads = 0;
  std::vector<U32> shared_variables;  // Those that it names, by index.
  std::vector<U64> callees;           // The addresses of the functions that it names.
};

}  // namespace gpulab::machine

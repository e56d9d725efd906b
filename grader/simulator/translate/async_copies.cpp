// Asynchronous copies into shared memory, and the mbarrier objects that can wait for them.
//
// A copy lands only when something waits for it, so a read that comes too early gets the old bytes.
// An mbarrier is an ordinary word of shared memory, and its instructions become atomics and fences.
#include <algorithm>
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

// From its lowest bits, an mbarrier holds the arrivals that it still waits for, the arrivals that a
// phase takes, and the number of the phase.
constexpr unsigned count_bits = 20;
constexpr U64 count_mask = (U64{1} << count_bits) - 1;

constexpr U64 phase_of(U64 barrier) { return barrier >> (2 * count_bits); }

U64 after_arrival(U64 barrier, U64 arrivals, U64 dropped) {
  const U64 next = barrier - arrivals - (dropped << count_bits);
  if ((next & count_mask) != 0) return next;
  return next + (U64{1} << (2 * count_bits)) + ((next >> count_bits) & count_mask);
}

// Its sources are the two addresses, the size, and the number of bytes to take from the source.
void start_copies(const Instruction& instruction, Context& context) {
  const auto size_bytes = static_cast<U32>(context.value(instruction.sources[2], 0));
  const auto wanted_bytes = [&](unsigned lane) {
    return std::min(static_cast<U32>(context.value(instruction.sources[3], lane)), size_bytes);
  };
  Row<AsyncCopy> copies{};
  const auto note_source = [&](const Access& access) {
    for (const unsigned lane : Lanes{access.lanes}) {
      copies[lane].from = &access.region;
      copies[lane].from_offset = access.offsets[lane];
      copies[lane].copied_bytes = static_cast<U32>(
          std::min<U64>(wanted_bytes(lane), access.region.size_bytes - access.offsets[lane]));
    }
  };
  const Mask whole = lanes_where([&](unsigned lane) { return wanted_bytes(lane) == size_bytes; });
  const Mask any = lanes_where([&](unsigned lane) { return wanted_bytes(lane) != 0; });
  const Row<U64>& sources =
      used(context, instruction, instruction.sources[1], DefectKind::undefined_address).wide;
  for_each_access(instruction, context, Act::read, size_bytes, sources, context.active & whole,
                  note_source);
  for_each_access(instruction, context, Act::read, 1, sources, context.active & any & ~whole,
                  note_source);

  Row<U64> targets;
  find_addresses(instruction, context, targets);
  for_each_access(instruction, context, Act::write, size_bytes, targets, context.active,
                  [&](const Access& access) {
                    for (const unsigned lane : Lanes{access.lanes}) {
                      AsyncCopy& copy = context.warp.copies.emplace_back(copies[lane]);
                      copy.to = &access.region;
                      copy.to_offset = access.offsets[lane];
                      copy.size_bytes = size_bytes;
                      copy.thread = context.thread(lane);
                      copy.own_line = context.place_of(instruction).own_line;
                      copy.group = context.warp.committed_groups[lane];
                      context.machine.notify(&Observer::on_copy_start, context, copy);
                    }
                  });
}

template <typename Test>
void land_copies(const Context& context, Warp& warp, const Test& is_awaited) {
  std::erase_if(warp.copies, [&](const AsyncCopy& copy) {
    if (!is_awaited(copy)) return false;
    const U32 copied = copy.from != nullptr && !copy.from->released ? copy.copied_bytes : 0;
    if (copied != 0) copy_between(*copy.to, copy.to_offset, *copy.from, copy.from_offset, copied);
    std::memset(copy.to->bytes + copy.to_offset + copied, 0, copy.size_bytes - copied);
    copy.to->define(copy.to_offset + copied, copy.size_bytes - copied);
    context.machine.notify(&Observer::on_copy_end, context, copy);
    return true;
  });
}

void commit_group(const Instruction& /*instruction*/, Context& context) {
  for (const unsigned lane : Lanes{context.active}) ++context.warp.committed_groups[lane];
}

// `immediate` is the number of the latest groups that may stay in flight.
void wait_for_groups(const Instruction& instruction, Context& context) {
  land_copies(context, context.warp, [&](const AsyncCopy& copy) {
    const unsigned lane = copy.thread % warp_size;
    return has_lane(context.active, lane) &&
           context.warp.committed_groups[lane] - copy.group > instruction.immediate;
  });
}

// The sources of these two are an mbarrier's address and its value.
void hand_copies_to_barrier(const Instruction& instruction, Context& context) {
  Row<U64> barriers;
  find_addresses(instruction, context, barriers);
  for (AsyncCopy& copy : context.warp.copies) {
    const unsigned lane = copy.thread % warp_size;
    if (!has_lane(context.active, lane) || copy.barrier != 0) continue;
    copy.barrier = barriers[lane];
    copy.phase = phase_of(context.value(instruction.sources[1], lane));
  }
}

// A third source says whether the lane's wait is over.
void land_copies_of_barrier(const Instruction& instruction, Context& context) {
  Row<U64> barriers;
  find_addresses(instruction, context, barriers);
  for (Mask left = context.source(instruction.sources[2]).truth() & context.active; left != 0;) {
    const U64 barrier = barriers[first_lane(left)];
    const U64 phase = phase_of(context.value(instruction.sources[1], first_lane(left)));
    for (Warp& warp : context.block.warps) {
      land_copies(context, warp, [&](const AsyncCopy& copy) {
        return copy.barrier == barrier && copy.phase != phase;
      });
    }
    left &= ~lanes_where([&](unsigned lane) { return barriers[lane] == barrier; });
  }
}

Instruction barrier_at(Builder& code, Opcode& opcode, std::size_t operand) {
  opcode.ignore({"cta", "release", "acquire", "relaxed"});
  Instruction access = located(code, code.operand(operand), take_window(code, opcode));
  access.order = Order::relaxed;
  return access;
}

// Returns the mbarrier's value from before.
Operand emit_arrival(Builder& code, Instruction barrier, Operand arrivals, Operand dropped) {
  emit_fence(code, Scope::block);
  barrier.sources[1] = arrivals;
  barrier.sources[2] = dropped;
  barrier.results[0] = code.temporary(true);
  barrier.update = after_arrival;
  emit_access(code, MemoryRole::atomic, sizeof(U64), barrier);
  return barrier.results[0];
}

void emit_step(Builder& code, Handler handler, Instruction step) {
  step.handler = handler;
  fill_in(code.emit(handler), step);
}

void start_copy(Builder& code, Opcode& opcode) {
  opcode.require_one_of({"ca", "cg"});
  opcode.require_one_of({"shared", "shared::cta"});
  opcode.ignore({"global", "L2::"});
  const U64 size_bytes = code.operand(2).value;
  if (size_bytes != 4 && size_bytes != 8 && size_bytes != 16) opcode.reject();
  const Instruction from = located(code, code.operand(1), Window::generic);
  Instruction copy = located(code, code.operand(0), Window::shared);
  copy.elements = 0;
  copy.sources[1] = code.carry(lanewise([](U64 base, U64 offset) { return base + offset; }),
                               {from.sources[0], code.constant(from.immediate, true)});
  copy.sources[2] = copy.sources[3] = code.constant(size_bytes);
  // A fourth operand is a size, or a predicate that says that nothing is to be taken.
  const ptx::Variable* fourth =
      code.operand_count() > 3 ? code.declaration(code.operand(3).name) : nullptr;
  if (fourth != nullptr && fourth->type == predicate) {
    copy.sources[3] = selected(code, code.source(3, predicate), code.constant(0), copy.sources[2]);
  } else if (code.operand_count() > 3 &&
             (fourth == nullptr || fourth->type != Type{Type::Kind::bits, 64})) {
    copy.sources[3] = code.source(3, u32);
  }
  emit_step(code, start_copies, copy);
}

void copy_asynchronously(Builder& code, Opcode& opcode) {
  opcode.require_one_of({"async"});
  if (opcode.take("commit_group")) {
    code.emit(commit_group);
  } else if (opcode.take("wait_group")) {
    code.emit(wait_for_groups).immediate = code.operand(0).value;
  } else if (opcode.take("wait_all")) {
    code.emit(commit_group);
    code.emit(wait_for_groups);
  } else if (opcode.take("mbarrier")) {
    opcode.require_one_of({"arrive"});
    Instruction barrier = barrier_at(code, opcode, 0);
    barrier.sources[1] =
        emit_arrival(code, barrier, code.constant(opcode.take("noinc") ? 1 : 0), code.constant(0));
    emit_step(code, hand_copies_to_barrier, barrier);
  } else {
    start_copy(code, opcode);
  }
}

void test_barrier(Builder& code, Opcode& opcode) {
  Instruction barrier = barrier_at(code, opcode, 1);
  const Operand value = barrier.results[0] = code.temporary(true);
  emit_access(code, MemoryRole::load, sizeof(U64), barrier);
  const Operand is_over =
      opcode.take("parity")
          ? code.compute(
                lanewise([](U64 now, U32 parity) { return ((phase_of(now) ^ parity) & 1U) != 0; }),
                {value, code.source(2, u32)})
          : code.compute(
                lanewise([](U64 now, U64 then) { return phase_of(now) != phase_of(then); }),
                {value, code.source(2, u64)});
  barrier.results = {};
  barrier.sources[1] = value;
  barrier.sources[2] = is_over;
  emit_step(code, land_copies_of_barrier, barrier);
  code.assign(is_over);
}

void use_barrier(Builder& code, Opcode& opcode) {
  if (opcode.take_one_of({"test_wait", "try_wait"})) {
    test_barrier(code, opcode);
  } else if (opcode.take("init")) {
    Instruction barrier = barrier_at(code, opcode, 0);
    barrier.order = Order::plain;
    barrier.sources[1] =
        code.compute(lanewise([](U32 count) { return count | (U64{count} << count_bits); }),
                     {code.source(1, u32)});
    emit_access(code, MemoryRole::store, sizeof(U64), barrier);
  } else if (opcode.take("inval")) {
    barrier_at(code, opcode, 0);
  } else if (opcode.take("pending_count")) {
    code.assign(
        code.compute(lanewise([](U64 state) { return static_cast<U32>(state & count_mask); }),
                     {code.source(1, u64)}));
  } else {
    const bool drops = opcode.require_one_of({"arrive", "arrive_drop"}) == 1;
    opcode.take("noComplete");
    const Instruction barrier = barrier_at(code, opcode, 1);
    const Operand count = code.operand_count() > 2 ? code.source(2, u32) : code.constant(1);
    const Operand before = emit_arrival(code, barrier, count, drops ? count : code.constant(0));
    code.assign(code.target(code.operand(0), true), before);
  }
}

}  // namespace

Rules async_copy_rules() { return {{"cp", copy_asynchronously}, {"mbarrier", use_barrier}}; }

}  // namespace gpulab::translate

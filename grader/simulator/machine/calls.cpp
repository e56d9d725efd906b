#include "simulator/machine/calls.hpp"

#include <cstring>

#include "simulator/machine/machine.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

// A GPU gives a thread at most this much local memory, however its limit is raised.
constexpr U32 largest_stack_bytes = 512U << 10U;
constexpr U32 deepest_call = 16384;

void grow_stack(Warp& warp, U32 size_bytes) {
  // An odd number of cache lines, or the lanes' stacks would all fall into one set of the cache.
  const U32 stride = std::bit_ceil(std::max(size_bytes, 128U)) + 64;
  Region larger{warp.local.about};
  larger.provide(U64{stride} * warp_size);
  larger.undefined_bytes = larger.size_bytes;  // Always look at the marks.
  for (U64 lane = 0; lane < warp_size && warp.local_stride != 0; ++lane) {
    std::memcpy(larger.bytes + (lane * stride), warp.local.bytes + (lane * warp.local_stride),
                warp.local_stride);
    std::memcpy(larger.marks + (lane * stride), warp.local.marks + (lane * warp.local_stride),
                warp.local_stride);
  }
  warp.local = std::move(larger);
  warp.local_stride = stride;
}

void pass(const Context& context, const Frame& from, const CallSlot& sent, Frame& to,
          const CallSlot& received) {
  if (!sent.scalar.exists()) {
    const Region& local = context.warp.local;
    const U32 size = std::min(sent.size_bytes, received.size_bytes);
    for (const unsigned lane : Lanes{context.active}) {
      const U64 stack = U64{lane} * context.warp.local_stride;
      for (U8* plane : {local.bytes + stack, local.marks + stack}) {
        std::memcpy(plane + to.local_base + received.offset, plane + from.local_base + sent.offset,
                    size);
      }
    }
    return;
  }
  const Register& value =
      sent.scalar.is_register() ? from.registers[sent.scalar.slot] : *sent.scalar.constant;
  Register& target = to.registers[received.scalar.slot];
  if (received.scalar.wide) {
    target.assign(value.wide, context.active);
  } else {
    target.assign(value.narrow, context.active);
  }
  for (const unsigned lane : Lanes{value.undefined & context.active}) {
    mark_undefined(to, received.scalar, lane, undefined_bits(from, sent.scalar, lane),
                   value.origin);
  }
}

bool fit(const std::vector<CallSlot>& first, const std::vector<CallSlot>& second) {
  return std::ranges::equal(first, second, [](const CallSlot& a, const CallSlot& b) {
    return a.scalar.exists() == b.scalar.exists() && a.scalar.wide == b.scalar.wide;
  });
}

}  // namespace

void enter_frame(Frame& frame, const Function& function, Mask lanes, Warp& warp, U8 poison) {
  frame.function = &function;
  frame.inside = lanes;
  if (frame.registers.size() < function.register_count) {
    frame.registers.resize(function.register_count);
  }
  for (const Operand& operand : function.read_first) {
    frame.registers[operand.slot].wide.fill(0x0101010101010101U * poison);
    frame.registers[operand.slot].undefined = 0;
    // The optimiser leaves registers unwritten where it has proved that they do not matter.
    for (const unsigned lane : Lanes{function.is_debug ? lanes : 0}) {
      mark_undefined(frame, operand, lane, ~U64{0}, origin_variable);
    }
  }
  if (function.local_bytes == 0) return;
  if (frame.local_end() > warp.local_stride) grow_stack(warp, frame.local_end());
  for (const unsigned lane : Lanes{lanes}) {
    const U64 start = (U64{lane} * warp.local_stride) + frame.local_base;
    std::memset(warp.local.bytes + start, poison, function.local_bytes);
    std::memset(warp.local.marks + start, undefined_mark | origin_variable, function.local_bytes);
  }
}

Frame& call(const Context& context, const BasicBlock& basic_block, U64 address) {
  Machine& machine = context.machine;
  if (machine.is_worker() && !machine.program().is_translated(address))
    throw NeedsMainThread{[address](Machine& main) { main.program().function_at(address); }};
  const Function* callee = machine.program().function_at(address);
  if (callee == nullptr) {
    machine.abort(context, basic_block.last, Abort::illegal_address,
                  {.kind = machine.memory().is_device_address(address) || !is_host_address(address)
                               ? DefectKind::wild_pointer
                               : DefectKind::host_pointer_on_device,
                   .offset = static_cast<S64>(address)});
  }
  if (!fit(basic_block.arguments, callee->parameters) ||
      !fit(basic_block.returned, callee->results)) {
    machine.lack(context, basic_block.last, "a call whose arguments do not fit " + callee->name);
  }
  const U32 local_base = (context.frame->local_end() + 15) / 16 * 16;
  if (local_base + callee->local_bytes > largest_stack_bytes ||
      context.frame->depth >= deepest_call) {
    machine.abort(context, basic_block.last, Abort::illegal_address,
                  {.kind = DefectKind::stack_overflow});
  }

  Frame& frame = machine.open_frame(*callee);
  frame.caller = context.frame;
  frame.call = &basic_block;
  frame.place = context.place_of(basic_block.last);
  frame.depth = context.frame->depth + 1;
  frame.local_base = local_base;
  enter_frame(frame, *callee, context.active, context.warp, machine.memory().poison());
  for (std::size_t i = 0; i < basic_block.arguments.size(); ++i) {
    pass(context, *context.frame, basic_block.arguments[i], frame, callee->parameters[i]);
  }
  return frame;
}

void return_to_caller(const Context& context) {
  const Frame& frame = *context.frame;
  for (std::size_t i = 0; i < frame.call->returned.size(); ++i) {
    pass(context, frame, frame.function->results[i], *frame.caller, frame.call->returned[i]);
  }
}

}  // namespace gpulab::machine

#include "simulator/machine/access.hpp"

#include <cstring>

#include "simulator/machine/machine.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

// A GPU does not fault when a block reaches past a shared variable by up to this much.
constexpr S64 shared_reach_bytes = 48 << 10;

template <typename T>
constexpr T in_every_byte(U8 byte) {
  return static_cast<T>(0x0101010101010101U * byte);
}

// A range of addresses, and the region that holds their bytes.
struct Target {
  Region* region = nullptr;
  U64 base = 0;
  U64 size_bytes = 0;
  U32 lane_stride = 0;  // Not 0 for local memory.
};

Target target_of(const Context& context, U64 address) {
  Memory& memory = context.machine.memory();
  const U64 in_windows = address - memory.shared_window();
  Region* region = nullptr;
  if (in_windows >= 2 * Memory::window_bytes) {
    region = memory.find(address);
    if (region != nullptr && region->bytes == nullptr) memory.prepare(*region);
  } else if (in_windows >= Memory::window_bytes) {
    return {&context.warp.local, memory.local_window(), context.frame->local_end(),
            context.warp.local_stride};
  } else {
    constexpr U64 half_stride = U64{1} << (Memory::shared_stride_bits - 1);
    region = context.machine.shared_region(
        context.block, (in_windows + half_stride) >> Memory::shared_stride_bits);
  }
  return region != nullptr ? Target{region, region->base, region->size_bytes} : Target{};
}

// Reports an invalid access. It returns if a GPU would carry on, and throws if a GPU would fault.
void handle_invalid_access(const Instruction& instruction, const Context& context, unsigned lane,
                           Act act, U32 size, U64 address) {
  const Target target = target_of(context, address);
  const Region* nearest =
      target.region != nullptr ? target.region : context.machine.memory().nearest(address);
  const U64 base = target.region != nullptr ? target.base : nearest != nullptr ? nearest->base : 0;
  const auto offset = static_cast<S64>(address - base);
  const bool misaligned = nearest != nullptr && address % size != 0;
  context.machine.notify(
      &Observer::on_invalid_access,
      InvalidAccess{context, instruction, lane, act, size, address, nearest, offset, misaligned});
  if (misaligned) throw Aborted{Abort::misaligned_address};
  if (nearest == nullptr) throw Aborted{Abort::illegal_address};
  const bool on_chip =
      nearest->about.space == Space::shared || nearest->about.space == Space::local;
  const S64 reach = std::max(shared_reach_bytes, static_cast<S64>(target.size_bytes) + 1024);
  if (on_chip && std::abs(offset) >= reach) throw Aborted{Abort::illegal_address};
}

// Calls work(access) for each region that the active lanes touch. In `offsets`, lanes that are not
// part of the access repeat one that is. Returns the lanes that touch none.
template <typename Work>
Mask for_each_region_at(const Instruction& instruction, const Context& context, Act act, U32 size,
                        const Row<U64>& addresses, Mask active, const Work& work) {
  Mask invalid_lanes = 0;
  for (Mask left = active; left != 0;) {
    const unsigned first = first_lane(left);
    const Target target = target_of(context, addresses[first]);
    // A buffer has fewer than 2^32 bytes, so the high and low halves of an offset are checked
    // separately.
    Row<U32> offsets;
    Row<U32> faults;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const U64 offset = addresses[lane] - target.base;
      offsets[lane] = static_cast<U32>(offset);
      faults[lane] =
          static_cast<U32>(offset >> 32U) | (static_cast<U32>(addresses[lane]) & (size - 1));
    }
    const auto last = static_cast<U32>(target.size_bytes - size);
    const Mask lanes = target.size_bytes < size
                           ? 0
                           : left & lanes_where([&](unsigned lane) {
                               return (faults[lane] | static_cast<U32>(offsets[lane] > last)) == 0;
                             });
    if ((lanes & lane_bit(first)) == 0) [[unlikely]] {
      handle_invalid_access(instruction, context, first, act, size, addresses[first]);
      invalid_lanes |= lane_bit(first);
      left &= ~invalid_lanes;
      continue;
    }
    const U32 usual = offsets[first];
    U32 differences = target.lane_stride;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const U32 own = offsets[lane];
      offsets[lane] = (lanes & lane_bits[lane]) != 0 ? own : usual;
      differences |= offsets[lane] ^ usual;
      offsets[lane] += lane * target.lane_stride;
    }
    const Access access{context, instruction, *target.region, act,
                        size,    lanes,       offsets,        differences == 0};
    if (target.lane_stride == 0) context.machine.notify_access(access);
    work(access);
    left &= ~lanes;
  }
  return invalid_lanes;
}

template <typename Work>
Mask for_each_region(const Instruction& instruction, const Context& context, Act act, U32 size,
                     const Work& work) {
  Row<U64> addresses;
  find_addresses(instruction, context, addresses);
  return for_each_region_at(instruction, context, act, size, addresses, context.active, work);
}

Origin origin_of_marks(const Access& access, U64 marks) {
  const auto origin = static_cast<Origin>((marks >> (std::countr_zero(marks) / 8 * 8)) & 0x7FU);
  return origin != origin_here ? origin
                               : access.context.machine.memory().origin_of(access.region.about);
}

// The lanes whose element at `skip` bytes has an undefined byte.
template <typename T>
Mask undefined_lanes(const Access& access, U32 skip) {
  Region& region = access.region;
  const U8* marks = region.marks + skip;
  if (access.uniform && read_at<T>(marks + access.offsets[0]) == 0) return 0;
  T any = 0;
  for (const U32 offset : access.offsets) any |= read_at<T>(marks + offset);
  if (any == 0) return 0;
  Mask lanes = 0;
  for (const unsigned lane : Lanes{access.lanes}) {
    if (region.host_can_write()) region.notice_host_writes(access.offsets[lane] + skip, sizeof(T));
    if (read_at<T>(marks + access.offsets[lane]) != 0) lanes |= lane_bit(lane);
  }
  return lanes;
}

template <typename T>
void load_marks(const Access& access, U32 skip, const Operand& result) {
  const Mask lanes = undefined_lanes<T>(access, skip);
  if (lanes == 0) return;
  const auto marks_of = [&](unsigned lane) -> U64 {
    return read_at<T>(access.region.marks + skip + access.offsets[lane]);
  };
  const Origin origin = origin_of_marks(access, marks_of(first_lane(lanes)));
  // An unwritten host variable is recognised by one repeated byte, which an image can hold too.
  if (sizeof(T) < 4 && access.context.machine.memory().origin(origin).name == host_variable_name)
    return;
  for (const unsigned lane : Lanes{lanes}) {
    const U64 bits = ((marks_of(lane) >> 7U) & in_every_byte<U64>(1)) * 0xFF;
    mark_undefined(*access.context.frame, result, lane, bits, origin);
  }
}

template <typename T>
void load_element(const Access& access, U32 element) {
  const U32 skip = element * static_cast<U32>(sizeof(T));
  const U8* bytes = access.region.bytes + skip;
  Row<Word<T>> values;
  if (access.uniform) {
    values.fill(read_at<T>(bytes + access.offsets[0]));
  } else {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      values[lane] = read_at<T>(bytes + access.offsets[lane]);
    }
  }
  const Operand& result = access.instruction.results[element];
  access.context.result(result).assign(values, access.lanes);
  if (access.region.undefined_bytes != 0) load_marks<T>(access, skip, result);
}

// A loop that finds the same values at the same addresses twice is waiting for another thread.
void note_poll(const Access& access, unsigned lane, U64 value) {
  U64& sum = access.context.warp.polled;
  sum = (sum * 1000003) + ((access.region.base + access.offsets[lane]) * 31) + value + lane + 1;
}

template <typename T>
void load(const Instruction& instruction, Context& context) {
  const U32 size = instruction.elements * static_cast<U32>(sizeof(T));
  const Mask invalid_lanes =
      for_each_region(instruction, context, Act::read, size, [&](const Access& access) {
        for (U32 element = 0; element < instruction.elements; ++element) {
          load_element<T>(access, element);
        }
        if (instruction.order == Order::plain) return;
        for (const unsigned lane : Lanes{access.lanes}) {
          note_poll(access, lane, context.value(instruction.results[0], lane));
        }
      });
  for (const unsigned lane : Lanes{invalid_lanes}) {
    for (U32 element = 0; element < instruction.elements; ++element) {
      context.set(instruction.results[element], lane,
                  in_every_byte<T>(context.machine.memory().poison()));
    }
  }
}

// A byte with any defined bit counts as defined, for the sake of bit fields.
U64 marks_for(U64 undefined_bits, Origin origin) {
  U64 marks = 0;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if (((undefined_bits >> shift) & 0xFFU) == 0xFF) {
      marks |= static_cast<U64>(undefined_mark | origin) << shift;
    }
  }
  return marks;
}

template <typename T>
void store_marks(const Access& access, U32 skip, const Operand& operand) {
  const Register& source = access.context.source(operand);
  Region& region = access.region;
  const auto count = [](T marks) {
    return static_cast<U64>(
        std::popcount(static_cast<T>(marks & in_every_byte<T>(undefined_mark))));
  };
  if (const Mask lanes = source.undefined & access.lanes;
      lanes != 0 && source.origin == origin_exited_lane && region.about.space < Space::shared) {
    report_undefined(access.context, access.instruction, DefectKind::undefined_shuffle, lanes,
                     source.origin);
  }
  U8* const marks = region.marks + skip;
  U64 undefined = region.undefined_bytes;
  for (const unsigned lane : Lanes{access.lanes}) {
    const auto now = has_lane(source.undefined, lane)
                         ? static_cast<T>(marks_for(
                               undefined_bits(*access.context.frame, operand, lane), source.origin))
                         : T{0};
    undefined += count(now) - count(read_at<T>(marks + access.offsets[lane]));
    write_at(marks + access.offsets[lane], now);
  }
  // Local memory keeps no count of undefined bytes, because frames are reused without updating it.
  if (region.about.space != Space::local) region.undefined_bytes = undefined;
}

template <typename T>
void store(const Instruction& instruction, Context& context) {
  const U32 size = instruction.elements * static_cast<U32>(sizeof(T));
  for_each_region(instruction, context, Act::write, size, [&](const Access& access) {
    for (U32 element = 0; element < instruction.elements; ++element) {
      const Operand& operand = instruction.sources[element + 1];
      const Register& source = context.source(operand);
      const U32 skip = element * static_cast<U32>(sizeof(T));
      U8* const bytes = access.region.bytes + skip;
      for (const unsigned lane : Lanes{access.lanes}) {
        write_at(bytes + access.offsets[lane], static_cast<T>(source.row<Word<T>>()[lane]));
      }
      if (access.region.undefined_bytes != 0 || (source.undefined & access.lanes) != 0) {
        store_marks<T>(access, skip, operand);
      }
    }
  });
}

template <typename T>
void update_lanes(const Access& access) {
  const Context& context = access.context;
  const Instruction& instruction = access.instruction;
  Region& region = access.region;
  const Mask undefined = region.undefined_bytes != 0 ? undefined_lanes<T>(access, 0) : 0;
  if (undefined != 0 && !instruction.carries) {
    const U64 marks = read_at<T>(region.marks + access.offsets[first_lane(undefined)]);
    report_undefined(context, instruction, DefectKind::undefined_arithmetic, undefined,
                     origin_of_marks(access, marks));
  }
  for (const unsigned lane : Lanes{access.lanes}) {
    U8* bytes = region.bytes + access.offsets[lane];
    const T old = read_at<T>(bytes);
    const auto now =
        static_cast<T>(instruction.update(old, context.value(instruction.sources[1], lane),
                                          context.value(instruction.sources[2], lane)));
    write_at(bytes, now);
    if (has_lane(undefined, lane)) region.define(access.offsets[lane], sizeof(T));
    if (now == old) note_poll(access, lane, old);
    context.set(instruction.results[0], lane, old);
  }
}

template <typename T>
void update(const Instruction& instruction, Context& context) {
  if (!instruction.carries) {
    used(context, instruction, instruction.sources[1], DefectKind::undefined_arithmetic);
  }
  const Mask invalid_lanes =
      for_each_region(instruction, context, Act::update, sizeof(T), update_lanes<T>);
  for (const unsigned lane : Lanes{invalid_lanes}) context.set(instruction.results[0], lane, 0);
}

template <typename T>
void load_parameter(const Instruction& instruction, Context& context) {
  const auto value = read_at<T>(context.launch.parameters.data() + instruction.immediate);
  context.result(instruction.results[0]).fill(Word<T>{value}, context.active);
}

std::size_t size_class(unsigned element_bytes) {
  return static_cast<std::size_t>(std::countr_zero(element_bytes));
}

}  // namespace

void find_addresses(const Instruction& instruction, const Context& context, Row<U64>& addresses) {
  const Operand& operand = instruction.sources[0];
  const Register& base = used(context, instruction, operand, DefectKind::undefined_address);
  const U64 offset = instruction.immediate;
  if (instruction.window == Window::generic && operand.wide) {
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = base.wide[lane] + offset;
    return;
  }
  const Memory& memory = context.machine.memory();
  const U64 window = instruction.window == Window::shared  ? memory.shared_window()
                     : instruction.window == Window::local ? memory.local_window()
                                                           : 0;
  if (operand.wide) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      addresses[lane] = window + static_cast<U32>(base.wide[lane] + offset);
    }
    return;
  }
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    addresses[lane] = window + (base.narrow[lane] + static_cast<U32>(offset));
  }
}

void for_each_access(const Instruction& instruction, const Context& context, Act act,
                     U32 size_bytes, const Row<U64>& addresses, Mask lanes,
                     const std::function<void(const Access&)>& work) {
  for_each_region_at(instruction, context, act, size_bytes, addresses, lanes, work);
}

std::optional<Origin> origin_if_undefined(const Access& access, unsigned lane) {
  Region& region = access.region;
  if (region.undefined_bytes == 0) return std::nullopt;
  if (region.host_can_write()) region.notice_host_writes(access.offsets[lane], access.size_bytes);
  for (const U8 mark : std::span(region.marks + access.offsets[lane], access.size_bytes)) {
    if (mark != 0) return origin_of_marks(access, mark);
  }
  return std::nullopt;
}

Handler load_handler(unsigned element_bytes) {
  return std::array{load<U8>, load<U16>, load<U32>, load<U64>}.at(size_class(element_bytes));
}

Handler store_handler(unsigned element_bytes) {
  return std::array{store<U8>, store<U16>, store<U32>, store<U64>}.at(size_class(element_bytes));
}

Handler parameter_handler(unsigned element_bytes) {
  return std::array{load_parameter<U8>, load_parameter<U16>, load_parameter<U32>,
                    load_parameter<U64>}
      .at(size_class(element_bytes));
}

Handler atomic_handler(unsigned element_bytes) {
  return std::array{update<U16>, update<U32>, update<U64>}.at(size_class(element_bytes) - 1);
}

std::span<const U8> bytes_from(const Context& context, unsigned lane, U64 address) {
  const Target target = target_of(context, address);
  const U64 offset = address - target.base;
  if (offset >= target.size_bytes) return {};
  return {target.region->bytes + (U64{lane} * target.lane_stride) + offset,
          target.size_bytes - offset};
}

}  // namespace gpulab::machine

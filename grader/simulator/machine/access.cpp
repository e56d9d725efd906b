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

[[gnu::always_inline]] inline Target target_of(const Context& context, U64 address) {
  const Memory& memory = context.machine.memory();
  const U64 in_windows = address - memory.shared_window();
  Region* region = nullptr;
  if (in_windows >= 2 * Memory::window_bytes) {
    region = context.machine.region_at(address);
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

U64 start_of(Window window, const Memory& memory) {
  return window == Window::shared  ? memory.shared_window()
         : window == Window::local ? memory.local_window()
                                   : 0;
}

// Reports an invalid access. It returns if a GPU would carry on, and throws if a GPU would fault.
void handle_invalid_access(const Instruction& instruction, const Context& context, unsigned lane,
                           Act act, U32 size, U64 address) {
  context.machine.require_blocks_in_order();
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

// The lanes' offsets from the start of a target. An offset of 2^32 or more is given as all ones,
// which is outside every buffer.
[[gnu::always_inline]] inline void find_offsets(const Row<U64>& addresses, U64 start,
                                                Row<U32>& offsets) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < vectors::narrow_count; ++i) {
    const vectors::Wide first = vectors::wide(&addresses)[2 * i] - start;
    const vectors::Wide second = vectors::wide(&addresses)[(2 * i) + 1] - start;
    vectors::narrow(&offsets)[i] =
        vectors::halves<0>(first, second) | vectors::Narrow(vectors::halves<1>(first, second) != 0);
  }
}

// What the offsets of an access have in common.
enum class Layout : U8 { some_invalid, uniform, row, scattered };

// Also gives the lanes that are not part of the access the offset of one that is.
[[gnu::always_inline]] inline Layout examine(Row<U32>& offsets, Mask lanes, U32 size,
                                             const Target& target) {
  const unsigned first = first_lane(lanes) % warp_size;
  const U32 usual = offsets[first];
  if (U64{usual} + size > target.size_bytes || ((target.base + usual) & (size - 1)) != 0)
    return Layout::some_invalid;
  vectors::Narrow* const parts = vectors::narrow(&offsets);
  const auto all = [&](const auto& test) { return (lanes & ~vectors::mask_of(test)) == 0; };
  const auto last = static_cast<U32>(target.size_bytes - size);
  const U32 start = usual - (first * size);
  Layout layout = Layout::scattered;
  if (!std::has_single_bit(lanes) &&
      all([&](unsigned i) { return parts[i] - (vectors::narrow_lanes(i) * size) == start; }) &&
      U64{start} + (U64{warp_size} * size) <= target.size_bytes) {
    layout = Layout::row;
  } else if (all([&](unsigned i) { return parts[i] == usual; })) {
    layout = Layout::uniform;
  } else if (!all([&](unsigned i) {
               return (parts[i] <= last) & (((parts[i] ^ usual) & (size - 1)) == 0);
             })) {
    return Layout::some_invalid;
  }
  if (lanes != all_lanes) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < vectors::narrow_count; ++i)
      parts[i] = vectors::select(lanes, i, parts[i], vectors::Narrow{} + usual);
  }
  if (target.lane_stride == 0) return layout;
  for (unsigned lane = 0; lane < warp_size; ++lane) offsets[lane] += lane * target.lane_stride;
  return Layout::scattered;
}

// Calls work(access) for each region that the active lanes touch. Returns the lanes that touch
// none.
Mask for_each_region_at(const Instruction& instruction, const Context& context, Act act, U32 size,
                        const Row<U64>& addresses, Mask active,
                        const std::function<void(const Access&)>& work) {
  Mask invalid_lanes = 0;
  for (Mask left = active; left != 0;) {
    const unsigned first = first_lane(left);
    const Target target = target_of(context, addresses[first]);
    alignas(32) Row<U32> offsets;
    find_offsets(addresses, target.base, offsets);
    const Mask lanes = left & lanes_where([&](unsigned lane) {
                         return U64{offsets[lane]} + size <= target.size_bytes &&
                                (addresses[lane] & (size - 1)) == 0;
                       });
    if ((lanes & lane_bit(first)) == 0) {
      handle_invalid_access(instruction, context, first, act, size, addresses[first]);
      invalid_lanes |= lane_bit(first);
      left &= ~invalid_lanes;
      continue;
    }
    const Layout layout = examine(offsets, lanes, size, target);
    const Access access{context,
                        instruction,
                        *target.region,
                        act,
                        size,
                        lanes,
                        offsets,
                        layout == Layout::uniform,
                        layout == Layout::row,
                        offsets[first] - (first * size)};
    if (target.lane_stride == 0) context.machine.notify_access(access);
    work(access);
    left &= ~lanes;
  }
  return invalid_lanes;
}

[[gnu::noinline]] Mask for_several_regions(const Instruction& instruction, const Context& context,
                                           Act act, U32 size, void (*work)(const Access&)) {
  Row<U64> addresses;
  find_addresses(instruction, context, addresses);
  return for_each_region_at(instruction, context, act, size, addresses, context.active, work);
}

// The same for the addresses that an instruction names. Nearly always they are valid and in one
// region, and most of a simulation's time is spent here.
template <void (*Work)(const Access&)>
[[gnu::always_inline]] inline Mask for_each_region(const Instruction& instruction,
                                                   const Context& context, Act act, U32 size) {
  const Register& base = context.source(instruction.sources[0]);
  const unsigned first = first_lane(context.active) % warp_size;
  const bool is_wide = instruction.sources[0].wide;
  if ((base.undefined & context.active) != 0) [[unlikely]]
    return for_several_regions(instruction, context, act, size, Work);

  alignas(32) Row<U32> offsets;
  Target target;
  if (is_wide && instruction.window == Window::generic) {
    target = target_of(context, base.wide[first] + instruction.immediate);
    find_offsets(base.wide, target.base - instruction.immediate, offsets);
  } else {
    const U64 window = start_of(instruction.window, context.machine.memory());
    const U64 in_window = (is_wide ? base.wide[first] : base.narrow[first]) + instruction.immediate;
    target = target_of(context, window + static_cast<U32>(in_window));
    const auto shift = static_cast<U32>(instruction.immediate + window - target.base);
#pragma GCC unroll 4
    for (unsigned i = 0; i < vectors::narrow_count; ++i) {
      vectors::narrow(&offsets)[i] =
          (is_wide ? vectors::low_halves(&base.wide, i) : vectors::narrow(&base.narrow)[i]) + shift;
    }
  }
  const Layout layout = examine(offsets, context.active, size, target);
  if (layout == Layout::some_invalid) [[unlikely]]
    return for_several_regions(instruction, context, act, size, Work);
  const Access access{context,
                      instruction,
                      *target.region,
                      act,
                      size,
                      context.active,
                      offsets,
                      layout == Layout::uniform,
                      layout == Layout::row,
                      offsets[first] - (first * size)};
  if (target.lane_stride == 0) context.machine.notify_access(access);
  Work(access);
  return 0;
}

Origin origin_of_marks(const Access& access, U64 marks) {
  const auto origin = static_cast<Origin>((marks >> (std::countr_zero(marks) / 8 * 8)) & 0x7FU);
  return origin != origin_here ? origin
                               : access.context.machine.memory().origin_of(access.region.about);
}

// Whether the access is a row with no gaps between its elements.
template <typename T>
bool is_row_of(const Access& access) {
  return access.is_row && access.size_bytes == sizeof(T);
}

// Each lane's element, from a region's bytes or its marks. The other lanes' values are unspecified.
template <typename T>
[[gnu::always_inline]] inline void gather(const Access& access, const U8* __restrict bytes,
                                          Row<Word<T>>& __restrict values) {
  const U32* __restrict offsets = access.offsets.data();
  if (access.uniform) {
    values.fill(read_at<T>(bytes + offsets[0]));
  } else if (is_row_of<T>(access)) {
    const U8* row = bytes + access.row_start;
    if constexpr (sizeof(T) == sizeof(Word<T>)) {
      assign_lanes(values, row, all_lanes);
    } else {
      for (unsigned lane = 0; lane < warp_size; ++lane)
        values[lane] = read_at<T>(row + (lane * sizeof(T)));
    }
  } else {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      values[lane] = read_at<T>(bytes + offsets[lane]);
  }
}

// Where lanes have the same offset, the last one's value stays.
template <typename T>
[[gnu::always_inline]] inline void scatter(const Access& access,
                                           const Row<Word<T>>& __restrict values,
                                           U8* __restrict bytes) {
  const U32* __restrict offsets = access.offsets.data();
  if (access.lanes != all_lanes) {
    for (const unsigned lane : Lanes{access.lanes})
      write_at(bytes + offsets[lane], static_cast<T>(values[lane]));
  } else if (is_row_of<T>(access)) {
    U8* row = bytes + offsets[0];
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < warp_size; ++lane)
      write_at(row + (lane * sizeof(T)), static_cast<T>(values[lane]));
  } else {
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < warp_size; ++lane)
      write_at(bytes + offsets[lane], static_cast<T>(values[lane]));
  }
}

// Whether any lane's element at `skip` bytes has an undefined byte.
template <typename T>
bool has_marks(const Access& access, U32 skip) {
  Row<Word<T>> marks;
  gather<T>(access, access.region.marks + skip, marks);
  Word<T> any = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    any |= marks[lane] & ones_if_in<Word<T>>(access.lanes, lane);
  return any != 0;
}

// The lanes of which that is true.
template <typename T>
Mask undefined_lanes(const Access& access, U32 skip) {
  if (!has_marks<T>(access, skip)) return 0;
  Region& region = access.region;
  const U8* marks = region.marks + skip;
  Mask lanes = 0;
  for (const unsigned lane : Lanes{access.lanes}) {
    if (region.host_can_write()) region.notice_host_writes(access.offsets[lane] + skip, sizeof(T));
    if (read_at<T>(marks + access.offsets[lane]) != 0) lanes |= lane_bit(lane);
  }
  return lanes;
}

template <typename T>
[[gnu::noinline]] void load_marks(const Access& access, U32 skip, const Operand& result) {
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

// A loop that finds the same values at the same addresses twice is waiting for another thread.
void note_poll(const Access& access, unsigned lane, U64 value) {
  U64& sum = access.context.warp.polled;
  sum = (sum * 1000003) + ((access.region.base + access.offsets[lane]) * 31) + value + lane + 1;
}

// A handler has a copy for instructions with one element, in which much is known beforehand.
enum class Elements : bool { one, several };

template <Elements Kind>
U32 element_count(const Instruction& instruction) {
  return Kind == Elements::one ? 1 : instruction.elements;
}

template <typename T, Elements Kind>
[[gnu::always_inline]] inline void load_lanes(const Access& access) {
  const Instruction& instruction = access.instruction;
  for (U32 element = 0; element < element_count<Kind>(instruction); ++element) {
    const U32 skip = element * static_cast<U32>(sizeof(T));
    Register& result = access.context.result(instruction.results[element]);
    const Mask lanes = access.lanes | access.context.spare;
    if (lanes == all_lanes) {
      result.undefined = 0;
      gather<T>(access, access.region.bytes + skip,
                const_cast<Row<Word<T>>&>(result.row<Word<T>>()));
    } else {
      alignas(32) Row<Word<T>> values;
      gather<T>(access, access.region.bytes + skip, values);
      result.assign(values, lanes);
    }
    if (access.region.has_undefined_bytes())
      load_marks<T>(access, skip, instruction.results[element]);
  }
  if (instruction.order == Order::plain) return;
  for (const unsigned lane : Lanes{access.lanes})
    note_poll(access, lane, access.context.value(instruction.results[0], lane));
}

template <typename T, Elements Kind>
void load(const Instruction& instruction, Context& context) {
  const U32 size = element_count<Kind>(instruction) * static_cast<U32>(sizeof(T));
  const Mask invalid_lanes =
      for_each_region<load_lanes<T, Kind>>(instruction, context, Act::read, size);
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

// The usual store to memory that has not been written before: a row of defined values.
template <typename T>
void clear_marks_of_row(const Access& access) {
  constexpr auto ones = in_every_byte<T>(1);
  Row<Word<T>> marks;
  gather<T>(access, access.region.marks, marks);
  Word<T> counts = 0;  // Each of its bytes counts the marks at that place in the elements.
  for (unsigned lane = 0; lane < warp_size; ++lane)
    counts += (marks[lane] >> 7U) & ones & ones_if_in<Word<T>>(access.lanes, lane);
  if (counts == 0) return;
  U64 total = 0;
  for (; counts != 0; counts >>= 8U) total += counts & 0xFFU;
  access.region.count_undefined_bytes(0, total);
  scatter<T>(access, Row<Word<T>>{}, access.region.marks);
}

template <typename T>
[[gnu::noinline]] void store_marks(const Access& access, U32 skip, const Operand& operand) {
  const Register& source = access.context.source(operand);
  if ((source.undefined & access.lanes) == 0) {
    if (is_row_of<T>(access)) return clear_marks_of_row<T>(access);
    if (!has_marks<T>(access, skip)) return;
  }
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
  U64 more = 0;
  U64 fewer = 0;
  for (const unsigned lane : Lanes{access.lanes}) {
    const auto now = has_lane(source.undefined, lane)
                         ? static_cast<T>(marks_for(
                               undefined_bits(*access.context.frame, operand, lane), source.origin))
                         : T{0};
    more += count(now);
    fewer += count(read_at<T>(marks + access.offsets[lane]));
    write_at(marks + access.offsets[lane], now);
  }
  // Local memory keeps no count of undefined bytes, because frames are reused without updating it.
  if (region.about.space != Space::local) region.count_undefined_bytes(more, fewer);
}

template <typename T, Elements Kind>
[[gnu::always_inline]] inline void store_lanes(const Access& access) {
  for (U32 element = 0; element < element_count<Kind>(access.instruction); ++element) {
    const Operand& operand = access.instruction.sources[element + 1];
    const Register& source = access.context.source(operand);
    const U32 skip = element * static_cast<U32>(sizeof(T));
    scatter<T>(access, source.row<Word<T>>(), access.region.bytes + skip);
    if (access.region.has_undefined_bytes() || (source.undefined & access.lanes) != 0)
      store_marks<T>(access, skip, operand);
  }
}

template <typename T, Elements Kind>
void store(const Instruction& instruction, Context& context) {
  const U32 size = element_count<Kind>(instruction) * static_cast<U32>(sizeof(T));
  for_each_region<store_lanes<T, Kind>>(instruction, context, Act::write, size);
}

template <typename T>
void update_lanes(const Access& access) {
  const Context& context = access.context;
  const Instruction& instruction = access.instruction;
  Region& region = access.region;
  const Mask undefined = region.has_undefined_bytes() ? undefined_lanes<T>(access, 0) : 0;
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
      for_each_region<update_lanes<T>>(instruction, context, Act::update, sizeof(T));
  for (const unsigned lane : Lanes{invalid_lanes}) context.set(instruction.results[0], lane, 0);
}

template <typename T>
void load_parameter(const Instruction& instruction, Context& context) {
  const auto value = read_at<T>(context.launch.parameters.data() + instruction.immediate);
  context.result(instruction.results[0]).fill(Word<T>{value}, context.writable());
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
  const U64 window = start_of(instruction.window, context.machine.memory());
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
  if (!region.has_undefined_bytes()) return std::nullopt;
  if (region.host_can_write()) region.notice_host_writes(access.offsets[lane], access.size_bytes);
  for (const U8 mark : std::span(region.marks + access.offsets[lane], access.size_bytes)) {
    if (mark != 0) return origin_of_marks(access, mark);
  }
  return std::nullopt;
}

Handler load_handler(unsigned element_bytes, unsigned elements) {
  const auto for_kind = [&]<Elements Kind>() {
    return std::array{load<U8, Kind>, load<U16, Kind>, load<U32, Kind>, load<U64, Kind>}.at(
        size_class(element_bytes));
  };
  return elements == 1 ? for_kind.operator()<Elements::one>()
                       : for_kind.operator()<Elements::several>();
}

Handler store_handler(unsigned element_bytes, unsigned elements) {
  const auto for_kind = [&]<Elements Kind>() {
    return std::array{store<U8, Kind>, store<U16, Kind>, store<U32, Kind>, store<U64, Kind>}.at(
        size_class(element_bytes));
  };
  return elements == 1 ? for_kind.operator()<Elements::one>()
                       : for_kind.operator()<Elements::several>();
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

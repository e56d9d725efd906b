#include "simulator/machine/access.hpp"

#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

template <typename T>
constexpr T in_every_byte(U8 byte) {
  return static_cast<T>(0x0101010101010101U * byte);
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

}  // namespace gpulab::machine

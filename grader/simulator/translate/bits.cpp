// Logic, shifts and bit fields.
#include <algorithm>

#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

template <typename T>
constexpr U32 width = 8 * sizeof(T);

template <typename T>
constexpr T low_bits(U32 count) {
  return count >= width<T> ? ~T{0} : (T{1} << count) - 1;
}

void logic(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const Operation operation = for_bits(type, [&]<typename T>(T) {
    if (opcode.name() == "and") return lanewise([](T a, T b) { return a & b; });
    if (opcode.name() == "or") return lanewise([](T a, T b) { return a | b; });
    return lanewise([](T a, T b) { return a ^ b; });
  });
  code.assign(code.carry(operation, {code.source(1, type),
                                     opcode.name() == "not" ? code.constant(~U64{0}, type.is_wide())
                                                            : code.source(2, type)}));
}

// lop3. The last operand is the truth table.
void logic_of_three(Builder& code, Opcode& /*opcode*/) {
  const Operation operation = lane_by_lane([](U32 a, U32 b, U32 c, U32 table) {
    U32 result = 0;
    for (const unsigned row : Lanes{table & 0xFFU}) {
      result |=
          ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) & ((row & 1U) != 0 ? c : ~c);
    }
    return result;
  });
  code.assign(code.carry(operation, {code.source(1, u32), code.source(2, u32), code.source(3, u32),
                                     code.source(4, u32)}));
}

void shift_left(Builder& code, Opcode& opcode) {
  const Operation operation = for_bits(opcode.type(), []<typename T>(T) {
    return lanewise([](T a, U32 count) {
      return (a << (T{count} % width<T>)) & (0 - static_cast<T>(count < width<T>));
    });
  });
  code.assign(code.carry(operation, {code.source(1, opcode.type()), code.source(2, u32)}));
}

void shift_right(Builder& code, Opcode& opcode) {
  const Operation operation = for_integer(opcode.type(), []<typename T>(T) {
    return lanewise([](T a, U32 count) -> T {
      const T shifted = a >> static_cast<T>(count < width<T> ? count : width<T> - 1);
      return std::is_signed_v<T> || count < width<T> ? shifted : 0;
    });
  });
  code.assign(code.carry(operation, {code.extended(1, opcode.type()), code.source(2, u32)}));
}

void funnel_shift(Builder& code, Opcode& opcode) {
  const Operand count = code.carry(opcode.require_one_of({"wrap", "clamp"}) == 0
                                       ? lanewise([](U32 a) { return a & 31U; })
                                       : lanewise([](U32 a) { return a < 32 ? a : 32; }),
                                   {code.source(3, u32)});
  const Operation operation =
      opcode.require_one_of({"l", "r"}) == 0
          ? lanewise([](U32 low, U32 high, U32 n) {
              return static_cast<U32>((((U64{high} << 32U) | low) << (n & 63U)) >> 32U);
            })
          : lanewise([](U32 low, U32 high, U32 n) {
              return static_cast<U32>(((U64{high} << 32U) | low) >> (n & 63U));
            });
  code.assign(code.carry(operation, {code.source(1, u32), code.source(2, u32), count}));
}

template <typename T>
Operation bit_count_operation(std::string_view name) {
  if (name == "popc") return lane_by_lane([](T a) { return std::popcount(a); });
  if (name == "clz") return lane_by_lane([](T a) { return std::countl_zero(a); });
  if (name == "cnot") return lane_by_lane([](T a) -> T { return a == 0; });
  return lane_by_lane([](T a) {
    T reversed = 0;
    for (U32 bit = 0; bit < width<T>; ++bit) reversed |= ((a >> bit) & 1U) << (width<T> - 1 - bit);
    return reversed;
  });
}

void of_all_bits(Builder& code, Opcode& opcode) {
  code.assign(code.compute(
      for_bits(opcode.type(), [&]<typename T>(T) { return bit_count_operation<T>(opcode.name()); }),
      {code.extended(1, opcode.type())}));
}

// bfind: the highest bit that differs from the sign bit.
void find_bit(Builder& code, Opcode& opcode) {
  const Operation operation = for_integer(opcode.type(), []<typename T>(T) {
    return lane_by_lane([](T a, bool from_top) {
      const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a);
      const auto zeros = static_cast<U32>(std::countl_zero(bits));
      return bits == 0 ? ~U32{0} : from_top ? zeros : width<T> - 1 - zeros;
    });
  });
  code.assign(code.compute(
      operation, {code.source(1, opcode.type()), code.constant(opcode.take("shiftamt") ? 1 : 0)}));
}

void find_nth_bit(Builder& code, Opcode& /*opcode*/) {
  const Operation operation = lane_by_lane([](U32 mask, U32 base, S32 offset) {
    if (offset == 0) return base < 32 && has_lane(mask, base) ? base : ~U32{0};
    const S32 step = offset > 0 ? 1 : -1;
    for (U32 bit = base; bit < 32; bit += static_cast<U32>(step)) {
      if (has_lane(mask, bit)) offset -= step;
      if (offset == 0) return bit;
    }
    return ~U32{0};
  });
  code.assign(
      code.compute(operation, {code.source(1, u32), code.source(2, u32), code.source(3, u32)}));
}

void extract_field(Builder& code, Opcode& opcode) {
  const Operation operation = for_integer(opcode.type(), []<typename T>(T) {
    using Bits = std::make_unsigned_t<T>;
    return lane_by_lane([](Bits a, U8 start, U8 length) -> Bits {
      const U32 inside = start < width<T> ? std::min<U32>(length, width<T> - start) : 0;
      const Bits field = inside == 0 ? 0 : (a >> start) & low_bits<Bits>(inside);
      if (!std::is_signed_v<T> || length == 0) return field;
      const U32 top = std::min(U32{start} + length - 1, width<T> - 1);
      return ((a >> top) & 1U) != 0 ? field | ~low_bits<Bits>(inside) : field;
    });
  });
  code.assign(code.carry(
      operation, {code.source(1, opcode.type()), code.source(2, u32), code.source(3, u32)}));
}

void insert_field(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const Operation operation = for_bits(type, []<typename T>(T) {
    return lane_by_lane([](T field, T into, U8 start, U8 length) -> T {
      if (start >= width<T>) return into;
      const T mask = low_bits<T>(length) << start;
      return (into & ~mask) | ((field << start) & mask);
    });
  });
  code.assign(code.carry(operation, {code.source(1, type), code.source(2, type),
                                     code.source(3, u32), code.source(4, u32)}));
}

// bmsk makes a mask from a start and a length. szext keeps the low bits of a value, and extends
// them.
void mask_or_extend(Builder& code, Opcode& opcode) {
  const Operand wraps = code.constant(opcode.require_one_of({"wrap", "clamp"}) == 0 ? 31 : ~U32{0});
  const Operands sources{code.source(1, u32), code.source(2, u32), wraps};
  if (opcode.name() == "bmsk") {
    code.assign(code.carry(lane_by_lane([](U32 start, U32 length, U32 wrap) {
                             return (start & wrap) >= 32
                                        ? 0
                                        : low_bits<U32>(length & wrap) << (start & wrap);
                           }),
                           sources));
    return;
  }
  code.assign(code.carry(for_integer(opcode.type(),
                                     []<typename T>(T) {
                                       return lane_by_lane([](U32 a, U32 length, U32 wrap) {
                                         const U32 mask = low_bits<U32>(length & wrap);
                                         const bool negative =
                                             std::is_signed_v<T> && (a & mask & ~(mask >> 1U)) != 0;
                                         return negative ? a | ~mask : a & mask;
                                       });
                                     }),
                         sources));
}

// prmt. Each nibble of the selector picks one of eight bytes. If the nibble's top bit is set, the
// result is that byte's sign.
void permute(Builder& code, Opcode& opcode) {
  Operand selector = code.source(3, u32);
  if (const auto mode = opcode.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    // The selectors that the mode's four settings stand for.
    constexpr std::array<U64, 6> selectors{0x6543543243213210, 0x0123701267015670,
                                           0x3333222211110000, 0x3333322232113210,
                                           0x3210221011100000, 0x3232101032321010};
    selector = code.carry(lane_by_lane([](U64 table, U32 setting) {
                            return static_cast<U32>(table >> (16 * (setting & 3U)));
                          }),
                          {code.constant(selectors.at(*mode), true), selector});
  }
  const Operation operation = lane_by_lane([](U32 low, U32 high, U32 nibbles) {
    U32 result = 0;
    for (U32 byte = 0; byte < 4; ++byte, nibbles >>= 4U) {
      U32 value = static_cast<U32>(((U64{high} << 32U) | low) >> (8 * (nibbles & 7U))) & 0xFFU;
      if ((nibbles & 8U) != 0) value = (value >> 7U) * 0xFF;
      result |= value << (8 * byte);
    }
    return result;
  });
  code.assign(code.carry(operation, {code.source(1, u32), code.source(2, u32), selector}));
}

}  // namespace

Rules bit_rules() {
  return {{"and", logic},           {"or", logic},
          {"xor", logic},           {"not", logic},
          {"lop3", logic_of_three}, {"shl", shift_left},
          {"shr", shift_right},     {"shf", funnel_shift},
          {"popc", of_all_bits},    {"clz", of_all_bits},
          {"cnot", of_all_bits},    {"brev", of_all_bits},
          {"bfind", find_bit},      {"fns", find_nth_bit},
          {"bfe", extract_field},   {"bfi", insert_field},
          {"bmsk", mask_or_extend}, {"szext", mask_or_extend},
          {"prmt", permute}};
}

}  // namespace gpulab::translate

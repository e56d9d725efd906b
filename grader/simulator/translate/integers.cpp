// Integer arithmetic. Sixteen-bit operations are done in 32 bits.
#include <algorithm>
#include <limits>

#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

__extension__ using S128 = __int128;
__extension__ using U128 = unsigned __int128;

template <typename T>
using TwiceAsWide =
    std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, S128, U128>,
                       std::conditional_t<std::is_signed_v<T>, S64, U64>>;

Operand sum(Builder& code, Operand first, Operand second) {
  return code.compute(first.wide ? lanewise([](U64 a, U64 b) { return a + b; })
                                 : lanewise([](U32 a, U32 b) { return a + b; }),
                      {first, second});
}

S32 clamped(S64 value) {
  return static_cast<S32>(
      std::clamp<S64>(value, std::numeric_limits<S32>::min(), std::numeric_limits<S32>::max()));
}

enum class Sign : bool { plus, minus };

// add.cc, addc, sub.cc and subc. For a subtraction, the flag is the borrow.
void assign_with_carry(Builder& code, Opcode& opcode, Operand first, Operand second, Sign sign) {
  const Operand flag = opcode.name().ends_with('c') ? code.carry_flag() : code.constant(0);
  const auto [result, carried] = for_bits(opcode.type(), [&]<typename T>(T) {
    if (sign == Sign::minus) {
      return std::pair(lanewise([](T a, T b, U32 c) -> T { return a - b - c; }),
                       lanewise([](T a, T b, U32 c) -> U32 { return a < b || a - b < c; }));
    }
    return std::pair(lanewise([](T a, T b, U32 c) -> T { return a + b + c; }),
                     lanewise([](T a, T b, U32 c) -> U32 { return a + b < a || a + b + c < c; }));
  });
  const Operand value = code.compute(result, {first, second, flag});
  if (opcode.take("cc")) {
    code.assign(code.carry_flag(), code.compute(carried, {first, second, flag}));
  }
  code.assign(value);
}

void add_or_subtract(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const Sign sign = opcode.name().starts_with("add") ? Sign::plus : Sign::minus;
  const Operand first = code.source(1, type);
  const Operand second = code.source(2, type);
  if (opcode.has("cc") || opcode.name().ends_with('c')) {
    assign_with_carry(code, opcode, first, second, sign);
  } else if (opcode.take("sat")) {
    code.assign(code.compute(sign == Sign::plus
                                 ? lane_by_lane([](S32 a, S32 b) { return clamped(S64{a} + b); })
                                 : lane_by_lane([](S32 a, S32 b) { return clamped(S64{a} - b); }),
                             {first, second}));
  } else if (sign == Sign::plus) {
    code.assign(sum(code, first, second));
  } else {
    code.assign(code.compute(
        for_bits(type, []<typename T>(T) { return lanewise([](T a, T b) { return a - b; }); }),
        {first, second}));
  }
}

Operand product_of_24_bits(Builder& code, Type type, bool high) {
  const Operands sources{code.source(1, type), code.source(2, type), code.constant(high ? 16 : 0)};
  if (type.is_signed()) {
    return code.compute(
        lanewise([](S32 a, S32 b, U32 shift) {
          return static_cast<U32>((S64{(a << 8) >> 8} * ((b << 8) >> 8)) >> (shift & 16U));
        }),
        sources);
  }
  return code.compute(
      lanewise([](U32 a, U32 b, U32 shift) {
        return static_cast<U32>((U64{a & 0xFFFFFFU} * (b & 0xFFFFFFU)) >> (shift & 16U));
      }),
      sources);
}

Operand product(Builder& code, Opcode& opcode) {
  enum : U8 { low, high, wide };
  const Type type = opcode.type();
  const std::size_t part = opcode.require_one_of({"lo", "hi", "wide"});
  if (opcode.name().ends_with("24")) return product_of_24_bits(code, type, part == high);

  const Operands sources{code.extended(1, type), code.extended(2, type)};
  if (part == high && type.bits == 16) {
    return code.compute(lanewise([](U32 a, U32 b) { return (a * b) >> 16U; }), sources);
  }
  if (part == high) {
    return code.compute(
        for_integer(type,
                    []<typename T>(T) {
                      return lanewise([](T a, T b) {
                        return static_cast<T>((TwiceAsWide<T>{a} * b) >> (8 * sizeof(T)));
                      });
                    }),
        sources);
  }
  if (part == wide && type.bits == 32) {
    return code.compute(type.is_signed() ? lanewise([](S32 a, S32 b) { return S64{a} * b; })
                                         : lanewise([](U32 a, U32 b) { return U64{a} * b; }),
                        sources);
  }
  return code.compute(
      for_bits(type, []<typename T>(T) { return lanewise([](T a, T b) { return a * b; }); }),
      sources);
}

void multiply_and_add(Builder& code, Opcode& opcode) {
  const Operand first = product(code, opcode);
  const Operand second = code.source(3, first.wide ? u64 : u32);
  if (opcode.has("cc") || opcode.name() == "madc") {
    assign_with_carry(code, opcode, first, second, Sign::plus);
  } else {
    code.assign(sum(code, first, second));
  }
}

// PTX leaves a division by zero unspecified; it does not trap.
template <typename T>
Operation division(bool remainder) {
  using Bits = std::make_unsigned_t<T>;
  constexpr auto ones = static_cast<T>(~Bits{0});
  if (remainder) {
    return lane_by_lane([](T a, T b) -> T {
      if (b == 0) return ones;
      return std::is_signed_v<T> && b == ones ? 0 : a % b;
    });
  }
  return lane_by_lane([](T a, T b) -> T {
    if (b == 0) return ones;
    return std::is_signed_v<T> && b == ones ? static_cast<T>(0 - static_cast<Bits>(a)) : a / b;
  });
}

template <typename T>
Operation binary_operation(std::string_view name) {
  if (name == "min") return lanewise([](T a, T b) { return a < b ? a : b; });
  if (name == "max") return lanewise([](T a, T b) { return a < b ? b : a; });
  return division<T>(name == "rem");
}

void binary(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  code.assign(code.compute(
      for_integer(type, [&]<typename T>(T) { return binary_operation<T>(opcode.name()); }),
      {code.extended(1, type), code.extended(2, type)}));
}

void change_sign(Builder& code, Opcode& opcode) {
  const Operation operation = for_bits(opcode.type(), [&]<typename T>(T) {
    if (opcode.name() == "neg") return lanewise([](T a) { return 0 - a; });
    return lanewise([](T a) { return static_cast<std::make_signed_t<T>>(a) < 0 ? 0 - a : a; });
  });
  code.assign(code.compute(operation, {code.extended(1, opcode.type())}));
}

void add_distance(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const Operation operation = for_integer(type, []<typename T>(T) {
    using Bits = std::make_unsigned_t<T>;
    return lane_by_lane([](T a, T b, Bits c) {
      return c + static_cast<Bits>(std::max(a, b)) - static_cast<Bits>(std::min(a, b));
    });
  });
  code.assign(code.compute(operation,
                           {code.extended(1, type), code.extended(2, type), code.source(3, type)}));
}

// dp4a multiplies four bytes by four bytes; dp2a two halves by two of the bytes.
void dot_product(Builder& code, Opcode& opcode) {
  enum : U8 { first_signed = 1, second_signed = 2, halves = 4, high = 8 };
  U32 form = (opcode.type(0).is_signed() ? first_signed : 0) |
             (opcode.type(1).is_signed() ? second_signed : 0);
  if (opcode.name() == "dp2a") {
    form |= opcode.require_one_of({"lo", "hi"}) == 1 ? halves | high : halves;
  }
  const Operation operation = lane_by_lane([](U32 a, U32 b, U32 c, U32 how) {
    const auto field = [](U32 word, U32 index, U32 bits, bool is_signed) {
      const U32 top = word << (32 - (bits * (index + 1)));
      return is_signed ? static_cast<U32>(static_cast<S32>(top) >> (32 - bits))
                       : top >> (32 - bits);
    };
    const U32 bits = (how & halves) != 0 ? 16 : 8;
    for (U32 i = 0; i < 32 / bits; ++i) {
      c += field(a, i, bits, (how & first_signed) != 0) *
           field(b, i + ((how & high) != 0 ? 2 : 0), 8, (how & second_signed) != 0);
    }
    return c;
  });
  code.assign(code.compute(operation, {code.source(1, u32), code.source(2, u32),
                                       code.source(3, u32), code.constant(form)}));
}

}  // namespace

Rules integer_rules() {
  const Rule multiply = [](Builder& code, Opcode& opcode) { code.assign(product(code, opcode)); };
  return {{"add", add_or_subtract},
          {"addc", add_or_subtract},
          {"sub", add_or_subtract},
          {"subc", add_or_subtract},
          {"mul", multiply},
          {"mul24", multiply},
          {"mad", multiply_and_add},
          {"madc", multiply_and_add},
          {"mad24", multiply_and_add},
          {"div", binary},
          {"rem", binary},
          {"min", binary},
          {"max", binary},
          {"neg", change_sign},
          {"abs", change_sign},
          {"sad", add_distance},
          {"dp4a", dot_product},
          {"dp2a", dot_product}};
}

}  // namespace gpulab::translate

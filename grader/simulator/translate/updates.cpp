// The new value that each atomic operation computes from the value in memory.
#include <cmath>

#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

float flush_to_zero(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

template <bool IsBrain>
U64 add_halves(U64 old, U64 value, U64 /*unused*/) {
  const auto sum = [&](U32 shift) {
    return to_half(from_half(static_cast<U32>(old) >> shift, IsBrain) +
                       from_half(static_cast<U32>(value) >> shift, IsBrain),
                   IsBrain)
           << shift;
  };
  return sum(0) | sum(16);
}

// Sums of floats in global memory flush subnormals; those in shared memory do not.
Update real_addition(Type type, Window window) {
  if (type.is_half()) return type.kind == Type::Kind::bfloat ? add_halves<true> : add_halves<false>;
  if (type.is_wide()) {
    return [](U64 old, U64 value, U64) {
      return to_word(from_word<double>(old) + from_word<double>(value));
    };
  }
  if (window == Window::shared) {
    return [](U64 old, U64 value, U64) -> U64 {
      return to_word(from_word<float>(static_cast<U32>(old)) +
                     from_word<float>(static_cast<U32>(value)));
    };
  }
  return [](U64 old, U64 value, U64) -> U64 {
    return to_word(flush_to_zero(flush_to_zero(from_word<float>(static_cast<U32>(old))) +
                                 flush_to_zero(from_word<float>(static_cast<U32>(value)))));
  };
}

}  // namespace

Update take_update(Opcode& opcode, Window window) {
  const Type type = opcode.type();
  opcode.take("noftz");
  if (type.is_real()) {
    opcode.require_one_of({"add"});
    return real_addition(type, window);
  }
  if (const auto which = opcode.take_one_of({"min", "max"})) {
    return for_integer(type, [&]<typename T>(T) {
      return std::array<Update, 2>{
          [](U64 old, U64 value, U64) {
            return static_cast<T>(value) < static_cast<T>(old) ? value : old;
          },
          [](U64 old, U64 value, U64) {
            return static_cast<T>(old) < static_cast<T>(value) ? value : old;
          }}
          .at(*which);
    });
  }
  const std::array<Update, 8> updates{
      [](U64 old, U64 value, U64) { return old + value; },
      [](U64 old, U64 value, U64) { return old & value; },
      [](U64 old, U64 value, U64) { return old | value; },
      [](U64 old, U64 value, U64) { return old ^ value; },
      [](U64 old, U64 limit, U64) { return old >= limit ? 0 : old + 1; },
      [](U64 old, U64 limit, U64) { return old == 0 || old > limit ? limit : old - 1; },
      [](U64, U64 value, U64) { return value; },
      [](U64 old, U64 expected, U64 value) { return old == expected ? value : old; }};
  return updates.at(
      opcode.require_one_of({"add", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
}

}  // namespace gpulab::translate

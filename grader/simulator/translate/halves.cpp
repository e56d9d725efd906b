// The two 16-bit formats, f16 and bf16, to and from double.
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

constexpr U32 half_sign = 0x8000;
constexpr U32 half_nan = 0x7FFF;

struct Format {
  explicit Format(bool is_bfloat)
      : fraction_bits(is_bfloat ? 7 : 10),
        least_exponent(is_bfloat ? -126 : -14),
        infinity(is_bfloat ? 0x7F80 : 0x7C00) {}

  int fraction_bits;
  int least_exponent;
  U32 infinity;
};

U32 without_subnormal(U32 bits, bool is_bfloat) {
  return (bits & Format(is_bfloat).infinity) == 0 ? bits & half_sign : bits;
}

Operand flag(Builder& code, bool value) { return code.constant(value ? 1 : 0); }

}  // namespace

double from_half(U32 bits, bool is_bfloat) {
  const Format format(is_bfloat);
  const U32 size = bits & half_nan;
  if (size > format.infinity) return std::nan("");
  const int exponent = std::max(static_cast<int>(size >> format.fraction_bits), 1) - 1;
  const double value = size == format.infinity
                           ? HUGE_VAL
                           : std::ldexp(size - (static_cast<U32>(exponent) << format.fraction_bits),
                                        exponent + format.least_exponent - format.fraction_bits);
  return (bits & half_sign) != 0 ? -value : value;
}

U32 to_half(double value, bool is_bfloat) {
  const Format format(is_bfloat);
  if (std::isnan(value)) return half_nan;
  const U32 sign = std::signbit(value) ? half_sign : 0;
  if (std::isinf(value)) return sign | format.infinity;
  const int exponent =
      value == 0 ? format.least_exponent : std::max(std::ilogb(value), format.least_exponent);
  // A fraction that rounds up to the next power of two carries into the exponent by itself.
  const auto fraction = static_cast<U32>(
      std::abs(std::nearbyint(std::ldexp(value, format.fraction_bits - exponent))));
  const U32 size =
      (static_cast<U32>(exponent - format.least_exponent) << format.fraction_bits) + fraction;
  if (size < format.infinity) return sign | size;
  const int mode = std::fegetround();
  const bool outwards = mode == FE_TONEAREST || mode == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
  return sign | (outwards ? format.infinity : format.infinity - 1);
}

Operand widened(Builder& code, Operand value, Type type, unsigned half, bool flush) {
  // Extract the half first, because the other half may be undefined.
  const Operand bits =
      code.carry(lanewise([](U32 pair, U32 shift) { return (pair >> (shift & 16U)) & 0xFFFFU; }),
                 {value, code.constant(U64{16} * half)});
  return code.compute(lane_by_lane([](U32 a, bool is_bfloat, bool flushes) {
                        return from_half(flushes ? without_subnormal(a, is_bfloat) : a, is_bfloat);
                      }),
                      {bits, flag(code, type.kind == Type::Kind::bfloat), flag(code, flush)});
}

Operand narrowed(Builder& code, Operand value, Type type, int rounding, bool flush) {
  return compute_rounded(code, rounding, lane_by_lane([](double a, bool is_bfloat, bool flushes) {
                           return flushes ? without_subnormal(to_half(a, is_bfloat), is_bfloat)
                                          : to_half(a, is_bfloat);
                         }),
                         {value, flag(code, type.kind == Type::Kind::bfloat), flag(code, flush)});
}

Operand packed(Builder& code, Operand low, Operand high) {
  return code.carry(lanewise([](U32 a, U32 b) { return (a & 0xFFFFU) | (b << 16U); }), {low, high});
}

}  // namespace gpulab::translate

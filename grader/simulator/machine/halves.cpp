#include "simulator/machine/halves.hpp"

#include <algorithm>
#include <cfenv>

namespace gpulab::machine {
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

}  // namespace

double from_half(U32 bits, bool is_bfloat) {
  const Format format(is_bfloat);
  const U32 size = bits & half_nan;
  if (size > format.infinity) return std::nan("");
  const int exponent = std::max(static_cast<int>(size >> format.fraction_bits), 1) - 1;
  // A power of two, made from its bits, since std::ldexp is slow.
  const auto unit = std::bit_cast<double>(
      static_cast<U64>(1023 + exponent + format.least_exponent - format.fraction_bits) << 52U);
  const double value = size == format.infinity
                           ? HUGE_VAL
                           : (size - (static_cast<U32>(exponent) << format.fraction_bits)) * unit;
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

U32 without_subnormal(U32 bits, bool is_bfloat) {
  return (bits & Format(is_bfloat).infinity) == 0 ? bits & half_sign : bits;
}

}  // namespace gpulab::machine

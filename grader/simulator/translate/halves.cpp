// Operands of the two 16-bit formats, f16 and bf16.
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

Operand flag(Builder& code, bool value) { return code.constant(value ? 1 : 0); }

}  // namespace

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

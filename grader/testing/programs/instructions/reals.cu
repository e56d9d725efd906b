#include <cuda_fp16.h>

#include "table.cuh"

namespace {

f32 flushed(f32 a) { return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(0.0F, a) : a; }

f32 saturated(f32 a) { return a > 0 ? std::min(a, 1.0F) : 0; }

template <typename T>
T least(T a, T b) {
  return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b);
}

template <typename T>
T whole(long double a) {
  using Limits = std::numeric_limits<T>;
  return a <= Limits::min()   ? Limits::min()
         : a >= Limits::max() ? Limits::max()
                              : static_cast<T>(a);
}

// The toolkit's own conversions, which on the host are software.
f32 of(f16 bits) { return __half2float(__ushort_as_half(bits)); }
f16 as_half(f64 value) { return __half_as_ushort(__double2half(value)); }

bool is_tame(f64 a) { return std::abs(a) > 1e-10 && std::abs(a) < 1e10; }

}  // namespace

#define IN_EVERY_MODE(FORM, TYPES, opcode, suffix, host)               \
  FORM(TYPES, opcode ".rn" suffix, host)                               \
  FORM(TYPES, opcode ".rz" suffix, host, row.rounding = FE_TOWARDZERO) \
  FORM(TYPES, opcode ".rm" suffix, host, row.rounding = FE_DOWNWARD)   \
  FORM(TYPES, opcode ".rp" suffix, host, row.rounding = FE_UPWARD)
#define ONE(T, ...) UNARY(T, T, __VA_ARGS__)
#define TWO(T, ...) BINARY(T, T, T, __VA_ARGS__)
#define THREE(T, ...) TERNARY(T, T, T, T, __VA_ARGS__)
#define TO_F32(T, ...) UNARY(f32, T, __VA_ARGS__)
#define TO_F64(T, ...) UNARY(f64, T, __VA_ARGS__)

SCENARIO(real_arithmetic){
    IN_EVERY_MODE(TWO, f32, "add", ".f32", a + b) IN_EVERY_MODE(TWO, f32, "mul", ".f32", a* b)
        IN_EVERY_MODE(TWO, f32, "div", ".f32", a / b) IN_EVERY_MODE(THREE, f32, "fma", ".f32",
                                                                    std::fma(a, b, c))
            IN_EVERY_MODE(ONE, f32, "sqrt", ".f32", std::sqrt(a))
                IN_EVERY_MODE(ONE, f32, "rcp", ".f32", 1 / a) IN_EVERY_MODE(TWO, f64, "sub", ".f64",
                                                                            a - b)
                    IN_EVERY_MODE(TWO, f64, "mul", ".f64", a* b) IN_EVERY_MODE(TWO, f64, "div",
                                                                               ".f64", a / b)
                        IN_EVERY_MODE(THREE, f64, "fma", ".f64", std::fma(a, b, c))
                            IN_EVERY_MODE(ONE, f64, "sqrt", ".f64", std::sqrt(a))
                                TWO(f32, "add.ftz.f32", flushed(flushed(a) + flushed(b)))
                                    TWO(f32, "mul.ftz.f32", flushed(flushed(a) * flushed(b)))
                                        TWO(f32, "add.sat.f32", saturated(a + b))
                                            TWO(f32, "min.f32", least(a, b)) TWO(f32, "max.f32",
                                                                                 -least(-a, -b))
                                                TWO(f64, "min.f64", least(a, b)) TWO(f64, "max.f64",
                                                                                     -least(-a, -b))
                                                    TWO(f32, "copysign.f32", std::copysign(b, a))
                                                        ONE(f32, "neg.f32", -a,
                                                            WHERE(f32, no, !std::isnan(a)))
                                                            ONE(f32, "abs.ftz.f32",
                                                                flushed(std::abs(a)),
                                                                WHERE(f32, no, !std::isnan(a)))
                                                                ONE(f64, "abs.f64", std::abs(a))}

// The errors are those of the PTX manual.
SCENARIO(real_approximations) {
  ONE(f32, "rcp.approx.f32", 1.0 / a, row.relative_error = 0x1p-23;
      WHERE(f32, no, is_tame(a) || a == 0))
  ONE(f32, "sqrt.approx.f32", std::sqrt(f64{a}), row.relative_error = 0x1p-23)
  ONE(f32, "rsqrt.approx.ftz.f32", 1 / std::sqrt(f64{flushed(a)}), row.relative_error = 0x1.2p-23)
  ONE(f32, "ex2.approx.ftz.f32", flushed(f32(std::exp2(f64{a}))), row.relative_error = 0x1p-22)
  ONE(f32, "lg2.approx.f32", std::log2(f64{a}), row.relative_error = row.absolute_error = 0x1p-22)
  ONE(f32, "sin.approx.f32", std::sin(f64{a}), row.absolute_error = 0x1p-20;
      WHERE(f32, no, std::abs(a) < 6))
  ONE(f32, "cos.approx.f32", std::cos(f64{a}), row.absolute_error = 0x1p-20;
      WHERE(f32, no, std::abs(a) < 6))
  ONE(f32, "tanh.approx.f32", std::tanh(f64{a}), row.relative_error = 0x1p-11)
  TWO(f32, "div.approx.f32", f64{a} / b, row.relative_error = 0x1p-22;
      WHERE(f32, f32, is_tame(a) && is_tame(b)))
  TWO(f32, "div.full.f32", f64{a} / b, row.relative_error = 0x1p-22; row.absolute_error = 0x1p-148)
  ONE(f64, "rsqrt.approx.f64", 1 / std::sqrt(a), row.relative_error = 0x1p-22)
  ONE(f64, "rcp.approx.ftz.f64", 1 / a, row.relative_error = 0x1p-18;
      WHERE(f64, no, is_tame(a) || a == 0))
}

SCENARIO(real_comparisons){
    TEST(f32, "setp.eq.f32", a == b) TEST(f32, "setp.ne.f32",
                                          std::islessgreater(a, b)) TEST(f32, "setp.lt.f32", a < b)
        TEST(f32, "setp.ge.f32", a >= b) TEST(f32, "setp.equ.f32", !std::islessgreater(a, b))
            TEST(f32, "setp.neu.f32", a != b) TEST(f32, "setp.ltu.f32", !(a >= b)) TEST(
                f32, "setp.leu.f32", !(a > b)) TEST(f32, "setp.gt.ftz.f32", flushed(a) > flushed(b))
                TEST(f64, "setp.gtu.f64", !(a <= b)) TEST(f64, "setp.geu.f64", !(a < b))
                    TEST(f64, "setp.le.f64", a <= b) TEST(f64, "setp.num.f64",
                                                          !std::isunordered(a, b))
                        TEST(f64, "setp.nan.f64", std::isunordered(a, b))
                            ROW(u32, f32, no, no,
                                ".reg .pred p; testp.finite.f32 p, %1; selp.u32 %0, 1, 0, p",
                                std::isfinite(a))
                                ROW(u32, f64, no, no,
                                    ".reg .pred p; testp.subnormal.f64 p, %1; selp.u32 %0, 1, 0, p",
                                    std::fpclassify(a) == FP_SUBNORMAL)
                                    TERNARY(u32, u32, u32, f32, "slct.b32.f32", c >= 0 ? a : b)}

SCENARIO(real_conversions){
    IN_EVERY_MODE(TO_F32, s32, "cvt", ".f32.s32", a) IN_EVERY_MODE(TO_F32, u32, "cvt", ".f32.u32",
                                                                   a)
        IN_EVERY_MODE(TO_F32, u64, "cvt", ".f32.u64", a) IN_EVERY_MODE(TO_F32, f64, "cvt",
                                                                       ".f32.f64", a)
            IN_EVERY_MODE(TO_F64, s64, "cvt", ".f64.s64", a) TO_F64(f32, "cvt.f64.f32", a)
                TO_F64(u32, "cvt.rn.f64.u32", a) TO_F32(s16, "cvt.rn.f32.s16",
                                                        a) ONE(f32, "cvt.sat.f32.f32", saturated(a))
                    ONE(f32, "cvt.rni.f32.f32", std::nearbyint(a)) ONE(f32, "cvt.rmi.f32.f32",
                                                                       std::floor(a))
                        ONE(f64, "cvt.rpi.f64.f64", std::ceil(a)) ONE(f64, "cvt.rzi.f64.f64",
                                                                      std::trunc(a))
                            UNARY(s32, f32, "cvt.rzi.s32.f32", std::isnan(a) ? 0 : whole<s32>(a))
                                UNARY(u32, f32, "cvt.rni.u32.f32",
                                      std::isnan(a) ? 0 : whole<u32>(std::nearbyint(a)))
                                    UNARY(u16, f32, "cvt.rzi.u16.f32",
                                          std::isnan(a) ? 0 : whole<u16>(a))
                                        UNARY(s64, f32, "cvt.rmi.s64.f32",
                                              std::isnan(a) ? INT64_MIN : whole<s64>(std::floor(a)))
                                            UNARY(s32, f64, "cvt.rpi.s32.f64",
                                                  std::isnan(a) ? INT32_MIN
                                                                : whole<s32>(std::ceil(a)))
                                                UNARY(u64, f64, "cvt.rzi.u64.f64",
                                                      std::isnan(a) ? u64{1} << 63 : whole<u64>(a))}

SCENARIO(halves) {
  UNARY(f16, f32, "cvt.rn.f16.f32", __half_as_ushort(__float2half_rn(a)))
  UNARY(f16, f32, "cvt.rz.f16.f32", __half_as_ushort(__float2half_rz(a)))
  UNARY(f16, f32, "cvt.rm.f16.f32", __half_as_ushort(__float2half_rd(a)))
  UNARY(f16, f32, "cvt.rp.f16.f32", __half_as_ushort(__float2half_ru(a)))
  UNARY(f16, f64, "cvt.rn.f16.f64", as_half(a))
  UNARY(f16, s32, "cvt.rn.f16.s32", as_half(a))
  TO_F32(f16, "cvt.f32.f16", of(a))
  UNARY(s32, f16, "cvt.rzi.s32.f16", std::isnan(of(a)) ? 0 : whole<s32>(of(a)))
  TWO(f16, "add.f16", as_half(f64{of(a)} + of(b)))
  TWO(f16, "sub.sat.f16", as_half(saturated(of(as_half(f64{of(a)} - of(b))))))
  TWO(f16, "mul.f16", as_half(f64{of(a)} * of(b)))
  THREE(f16, "fma.rn.f16", as_half(std::fma(f64{of(a)}, f64{of(b)}, f64{of(c)})))
  ONE(f16, "neg.f16", a ^ 0x8000)
  TEST(f16, "setp.lt.f16", of(a) < of(b))
  ROW(f16, f16, f16, f16,
      ".reg .b32 x, y; .reg .b16 z; mov.b32 x, {%3, %1}; mov.b32 y, {%1, %2}; mul.f16x2 x, x, y; "
      "mov.b32 {z, %0}, x",
      as_half(f64{of(a)} * of(b)))
}

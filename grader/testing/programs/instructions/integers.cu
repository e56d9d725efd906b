#include "table.cuh"

namespace {

using s128 = __int128;
using u128 = unsigned __int128;

template <typename T>
T clamped(s128 value) {
  return static_cast<T>(
      std::clamp<s128>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

bool bit(u64 value, u32 index) { return ((value >> index) & 1) != 0; }

// Bit by bit, as the PTX manual defines them.
u64 extracted(u64 a, u32 start, u32 length, u32 width, bool is_signed) {
  start &= 255, length &= 255;
  const bool sign = is_signed && length != 0 && bit(a, std::min(start + length, width) - 1);
  u64 field = 0;
  for (u32 i = 0; i < width; ++i) {
    field |= u64{i < length && start + i < width ? bit(a, start + i) : sign} << i;
  }
  return field;
}

u64 inserted(u64 a, u64 into, u32 start, u32 length, u32 width) {
  for (u32 i = 0; i < (length & 255) && (start & 255) + i < width; ++i) {
    const u64 place = u64{1} << ((start & 255) + i);
    into = bit(a, i) ? into | place : into & ~place;
  }
  return into;
}

u64 reversed(u64 a, u32 width) {
  u64 result = 0;
  for (u32 i = 0; i < width; ++i) result = (result << 1) | u64{bit(a, i)};
  return result;
}

u32 permuted(u32 a, u32 b, u32 selector) {
  const u64 both = (u64{b} << 32) | a;
  u32 result = 0;
  for (int i = 3; i >= 0; --i) {
    const u32 nibble = (selector >> (4 * i)) & 15;
    const auto byte = static_cast<std::uint8_t>(both >> (8 * (nibble % 8)));
    result = (result << 8) | (nibble < 8 ? byte : byte < 128 ? 0 : 255);
  }
  return result;
}

template <typename A, typename B>
u32 dot(u32 a, u32 b, u32 sum, int first_byte) {
  for (u32 i = 0; i < 4 / sizeof(A); ++i) {
    sum += static_cast<u32>(static_cast<A>(a >> (8 * sizeof(A) * i)) *
                            static_cast<B>(b >> (8 * (first_byte + i))));
  }
  return sum;
}

}  // namespace

SCENARIO(integer_arithmetic){
    BINARY(u16, u16, u16, "add.u16", a + b) BINARY(u32, u32, u32, "add.s32", a + b) BINARY(
        u64, u64, u64, "add.s64", a + b) BINARY(u32, u32, u32, "sub.s32",
                                                a - b) BINARY(u64, u64, u64, "sub.s64", a - b)
        BINARY(s32, s32, s32, "add.sat.s32", clamped<s32>(s64{a} + b)) BINARY(
            s32, s32, s32,
            "sub.sat.s32",
            clamped<s32>(s64{a} - b)) BINARY(u16, u16, u16, "mul.lo.s16", u32{a} * b)
            BINARY(s16, s16, s16, "mul.hi.s16", (a * b) >> 16) BINARY(
                u16, u16, u16,
                "mul.hi.u16", (u32{a} * b) >> 16) BINARY(s32, s16, s16, "mul.wide.s16", a* b)
                BINARY(u32, u32, u32, "mul.lo.s32", a* b) BINARY(s32, s32, s32, "mul.hi.s32", (s64{a} * b) >> 32) BINARY(
                    u32, u32, u32,
                    "mul.hi.u32",
                    (u64{a} * b) >>
                        32) BINARY(s64, s32, s32, "mul.wide.s32", s64{a} * b)
                    BINARY(u64, u32, u32, "mul.wide.u32", u64{a} * b) BINARY(
                        u64, u64, u64,
                        "mul.lo.s64",
                        a* b) BINARY(s64, s64, s64, "mul.hi.s64",
                                     (s128{a} * b) >>
                                         64) BINARY(u64, u64, u64, "mul.hi.u64", (u128{a} * b) >> 64)
                        BINARY(u32, u32, u32, "mul24.lo.u32", u64{a % 0x1000000} * (b % 0x1000000)) BINARY(
                            u32, u32, u32,
                            "mul24.hi.s32",
                            (s64(extracted(a, 0, 24, 64, true)) *
                             s64(extracted(b, 0, 24, 64, true))) >>
                                16) TERNARY(u32, u32, u32, u32, "mad.lo.s32", a* b + c)
                            TERNARY(u32, u32, u32, u32, "mad.hi.u32", ((u64{a} * b) >> 32) + c) TERNARY(
                                u64, s32, s32,
                                u64, "mad.wide.s32",
                                s64{a} * b +
                                    c) TERNARY(u32, s32, s32, u32,
                                               "sad.s32", c + std::abs(s64{a} - b))
                                BINARY(s16, s16, s16, "div.s16", a / b, WHERE(s16, s16, b != 0 && b != -1)) BINARY(
                                    s32,
                                    s32, s32, "div.s32", a / b,
                                    WHERE(s32, s32, b != 0 && (b != -1 || a != INT32_MIN)))
                                    BINARY(s32, s32, s32, "rem.s32", a % b,
                                           WHERE(s32, s32, b != 0 && (b != -1 || a != INT32_MIN)))
                                        BINARY(
                                            u32,
                                            u32, u32, "div.u32", a / b,
                                            WHERE(u32, u32,
                                                  b !=
                                                      0)) BINARY(u32, u32, u32, "rem.u32", a % b,
                                                                 WHERE(u32, u32, b != 0))
                                            BINARY(s64, s64, s64, "div.s64", a / b,
                                                   WHERE(s64, s64,
                                                         b != 0 &&
                                                             (b != -1 || a != INT64_MIN)))
                                                BINARY(
                                                    u64,
                                                    u64, u64, "rem.u64", a % b,
                                                    WHERE(u64, u64,
                                                          b !=
                                                              0)) BINARY(s16, s16, s16, "min.s16",
                                                                         std::min(a, b))
                                                    BINARY(s32, s32, s32, "min.s32", std::min(a, b)) BINARY(
                                                        u32,
                                                        u32, u32, "max.u32", std::max(a, b))
                                                        BINARY(s64, s64, s64, "max.s64", std::max(a, b)) BINARY(
                                                            u64,
                                                            u64, u64, "min.u64", std::min(a, b))
                                                            UNARY(s16, s16, "abs.s16", std::abs(a)) UNARY(
                                                                s32, s32,
                                                                "abs.s32",
                                                                std::abs(s64{
                                                                    a})) UNARY(u64, u64, "neg.s64",
                                                                               0 - a)
                                                                TERNARY(
                                                                    u32, u32, u32, u32,
                                                                    "dp4a.s32.u32",
                                                                    (dot<std::int8_t, std::uint8_t>(
                                                                        a, b, c, 0)))
                                                                    TERNARY(u32, u32, u32, u32,
                                                                            "dp2a.hi.u32.s32",
                                                                            (dot<u16, std::int8_t>(
                                                                                a, b, c, 2)))
                                                                        ROW(u32, u32, u32, u32,
                                                                            ".reg .u32 t; "
                                                                            "add.cc.u32 "
                                                                            "t, %1, %2; "
                                                                            "addc.cc.u32 "
                                                                            "t, %3, %2; "
                                                                            "addc.u32 %0, "
                                                                            "t, 0",
                                                                            u32(u64{c} + b +
                                                                                ((u64{a} + b) >>
                                                                                 32)) +
                                                                                ((u64{c} + b +
                                                                                  ((u64{a} + b) >>
                                                                                   32)) >>
                                                                                 32))
                                                                            ROW(u64, u64, u64, u64,
                                                                                ".reg .u64 t; "
                                                                                "sub.cc.u64 t, %1, "
                                                                                "%2; "
                                                                                "subc.u64 %0, %3, "
                                                                                "1",
                                                                                c - 1 - (a < b))
                                                                                ROW(u32, u32, u32,
                                                                                    u32,
                                                                                    ".reg .u32 t; "
                                                                                    "mad.lo.cc.u32 "
                                                                                    "t, "
                                                                                    "%1, %2, %3; "
                                                                                    "madc.hi.u32 "
                                                                                    "%0, "
                                                                                    "%1, %2, 0",
                                                                                    (u64{a} * b +
                                                                                     c) >>
                                                                                        32)}

SCENARIO(integer_bits){
    BINARY(u32, u32, u32, "and.b32",
           a& b) BINARY(u64, u64,
                        u64, "or.b64", a | b) BINARY(u16, u16, u16, "xor.b16",
                                                     a ^ b) UNARY(u64, u64, "not.b64", ~a)
        UNARY(u32, u32, "cnot.b32",
              a == 0) ROW(u32, u32, u32, u32, "lop3.b32 %0, %1, %2, %3, 0xCA",
                          (a & b) | (~a & c)) BINARY(u16, u16, u32, "shl.b16", b < 16 ? a << b : 0)
            BINARY(u32, u32, u32, "shl.b32", b < 32 ? a << b : 0) BINARY(
                u64, u64, u32,
                "shl.b64",
                b < 64 ? a << b
                       : 0) BINARY(s16, s16, u32, "shr.s16", a >> std::min(b, 15U))
                BINARY(u16, u16, u32, "shr.u16", b < 16 ? a >> b : 0) BINARY(
                    s32, s32, u32,
                    "shr.s32",
                    a >> std::min(b, 31U)) BINARY(u32, u32, u32, "shr.u32", b < 32 ? a >> b : 0)
                    BINARY(s64, s64, u32, "shr.s64", a >> std::min(b, 63U)) BINARY(
                        u64, u64, u32,
                        "shr.u64",
                        b < 64
                            ? a >> b
                            : 0) TERNARY(u32, u32, u32, u32, "shf.l.wrap.b32",
                                         std::rotl((u64{b} << 32) | a, c % 32) >>
                                             32) TERNARY(u32, u32, u32, u32, "shf.r.clamp.b32",
                                                         ((u64{b} << 32) | a) >> std::min(c, 32U))
                        UNARY(u32, u32, "popc.b32", __builtin_popcount(a)) UNARY(
                            u32, u64,
                            "popc.b64",
                            __builtin_popcountll(
                                a)) UNARY(u32, u32, "clz.b32", a == 0 ? 32 : __builtin_clz(a))
                            UNARY(u32, u64, "clz.b64", a == 0 ? 64 : __builtin_clzll(a)) UNARY(
                                u32, u32,
                                "brev.b32",
                                reversed(a, 32)) UNARY(u64, u64, "brev.b64", reversed(a, 64))
                                UNARY(u32, u64, "bfind.u64",
                                      std::bit_width(a) -
                                          1) UNARY(u32, s32, "bfind.s32",
                                                   std::bit_width(u32(a < 0 ? ~a : a)) - 1)
                                    UNARY(
                                        u32, u32,
                                        "bfind.shiftamt.u32",
                                        a == 0
                                            ? -1
                                            : __builtin_clz(
                                                  a)) ROW(u32, u32, no, no, "fns.b32 %0, %1, 0, 2",
                                                          (a & (a - 1)) ==
                                                                  0
                                                              ? -1
                                                              : __builtin_ctz(a & (a - 1)))
                                        TERNARY(
                                            u32, u32, u32, u32,
                                            "bfe.u32",
                                            extracted(a, b, c, 32,
                                                      false)) TERNARY(u32, u32, u32, u32, "bfe.s32",
                                                                      extracted(a, b, c, 32, true))
                                            ROW(u64, u64, u32, no, "bfe.s64 %0, %1, %2, 12",
                                                extracted(a, b, 12, 64, true),
                                                WHERE(u64, u32, b < 256))
                                                ROW(u32, u32, u32, u32,
                                                    "bfi.b32 %0, %1, 0x0F0F0F0F, %2, %3",
                                                    inserted(
                                                        a, 0x0F0F0F0F,
                                                        b, c, 32)) ROW(u64, u64, u64, no,
                                                                       "bfi.b64 %0, %1, %2, 60, 9",
                                                                       inserted(a, b, 60, 9, 64))
                                                    BINARY(u32, u32, u32, "bmsk.clamp.b32",
                                                           inserted(~u64{0}, 0, std::min(a, 32U),
                                                                    std::min(b, 32U), 32))
                                                        BINARY(u32, u32, u32, "szext.wrap.s32",
                                                               extracted(a, 0, b % 32, 32, true))
                                                            TERNARY(u32, u32, u32, u32, "prmt.b32",
                                                                    permuted(a, b, c))
                                                                TERNARY(u32, u32, u32, u32,
                                                                        "prmt.b32.f4e",
                                                                        ((u64{b} << 32) | a) >>
                                                                            (8 * (c % 4)))
                                                                    ROW(u64, u32, u32, no,
                                                                        "mov.b64 %0, {%1, %2}",
                                                                        (u64{b} << 32) | a)
                                                                        ROW(u16, u64, no, no,
                                                                            ".reg .b16 x, y, z; "
                                                                            "mov.b64 {x, y, %0, "
                                                                            "z}, %1",
                                                                            a >> 32)}

SCENARIO(integer_comparisons){
    TEST(s16, "setp.lt.s16", a < b) TEST(u16, "setp.ge.u16", a >= b)
        TEST(s32, "setp.le.s32", a <= b) TEST(u32, "setp.gt.u32", a > b)
            TEST(u32, "setp.lo.u32", a < b) TEST(s32, "setp.ne.s32", a != b)
                TEST(s64, "setp.gt.s64", a > b) TEST(u64, "setp.eq.u64", a == b)
                    TEST(u64, "setp.hs.u64", a >= b)
                        ROW(u32, s32, s32, s32,
                            ".reg .pred p, q, r; setp.eq.s32 r, %3, 0; setp.lt.and.s32 p|q, %1, "
                            "%2, !r; selp.u32 %0, 1, 0, p; @q mov.u32 %0, 2",
                            c == 0  ? 0
                            : a < b ? 1
                                    : 2) BINARY(u32, s32, s32, "set.lt.u32.s32", a < b ? -1 : 0)
                            BINARY(f32, u32, u32, "set.ge.f32.u32", a >= b ? 1 : 0)
                                TERNARY(u64, u64, u64, s32, "slct.b64.s32", c >= 0 ? a : b)}

SCENARIO(integer_conversions) {
  UNARY(s32, u32, "cvt.s32.s8", static_cast<std::int8_t>(a))
  UNARY(u32, u64, "cvt.u32.u8", static_cast<std::uint8_t>(a))
  UNARY(s64, s16, "cvt.s64.s16", a)
  UNARY(u64, s32, "cvt.u64.s32", a)
  UNARY(s64, u32, "cvt.s64.u32", a)
  UNARY(u32, u64, "cvt.u32.u64", a)
  UNARY(u16, u32, "cvt.u16.u32", a)
  UNARY(s32, s32, "cvt.s8.s32", static_cast<std::int8_t>(a))
  UNARY(u32, s32, "cvt.sat.u8.s32", clamped<std::uint8_t>(a))
  UNARY(s32, u64, "cvt.sat.s32.u64", clamped<s32>(a))
  UNARY(s16, s64, "cvt.sat.s16.s64", clamped<s16>(a))
}

// Runs one instruction on every combination of edge values, and prints a digest of its results.
#pragma once

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>

#include "../support.cuh"

using u16 = std::uint16_t;
using s16 = std::int16_t;
using u32 = std::uint32_t;
using s32 = std::int32_t;
using u64 = unsigned long long;
using s64 = long long;
using f32 = float;
using f64 = double;
using f16 = u16;  // Its bits.
using no = u32;   // An operand that is not used.

#define CONSTRAINT_u16 "h"
#define CONSTRAINT_s16 "h"
#define CONSTRAINT_f16 "h"
#define CONSTRAINT_u32 "r"
#define CONSTRAINT_s32 "r"
#define CONSTRAINT_no "r"
#define CONSTRAINT_u64 "l"
#define CONSTRAINT_s64 "l"
#define CONSTRAINT_f32 "f"
#define CONSTRAINT_f64 "d"

template <typename T>
__host__ __device__ T from_bits(u64 bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <typename T>
__host__ __device__ u64 to_bits(T value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

struct Operands {
  u64 a, b, c;
};

template <typename Operation>
__global__ void apply(Operation operation, const Operands* operands, u64* results, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) results[i] = operation(operands[i]);
}

struct Row {
  const char* text;
  std::string result_type;
  std::string types[3];
  std::function<u64(Operands)> expected;
  int rounding = FE_TONEAREST;
  double relative_error = 0;  // If either is not 0, the result is not part of the digest.
  double absolute_error = 0;
  std::function<bool(Operands)> is_specified = [](Operands) { return true; };
};

void check_row(const Row& row, const std::function<void(const Operands*, u64*, unsigned)>& launch);

#define ON_OPERANDS(A, B, C, expression)             \
  [](Operands in) {                                  \
    [[maybe_unused]] const A a = from_bits<A>(in.a); \
    [[maybe_unused]] const B b = from_bits<B>(in.b); \
    [[maybe_unused]] const C c = from_bits<C>(in.c); \
    return expression;                               \
  }

// `host` is what the result must be. The rest sets further members of the Row.
#define ROW(R, A, B, C, ptx, host, ...)                                                      \
  {                                                                                          \
    const auto operation = [] __device__(Operands in) {                                      \
      R result;                                                                              \
      asm volatile("{" ptx "; /* %1 %2 %3 */}"                                               \
                   : "=" CONSTRAINT_##R(result)                                              \
                   : CONSTRAINT_##A(from_bits<A>(in.a)), CONSTRAINT_##B(from_bits<B>(in.b)), \
                     CONSTRAINT_##C(from_bits<C>(in.c)));                                    \
      return to_bits(result);                                                                \
    };                                                                                       \
    Row row{ptx, #R, {#A, #B, #C}, ON_OPERANDS(A, B, C, to_bits(static_cast<R>(host)))};     \
    __VA_ARGS__;                                                                             \
    check_row(row, [&](const Operands* operands, u64* results, unsigned count) {             \
      apply<<<(count + 127) / 128, 128>>>(operation, operands, results, count);              \
    });                                                                                      \
  }

#define UNARY(R, A, opcode, ...) ROW(R, A, no, no, opcode " %0, %1", __VA_ARGS__)
#define BINARY(R, A, B, opcode, ...) ROW(R, A, B, no, opcode " %0, %1, %2", __VA_ARGS__)
#define TERNARY(R, A, B, C, opcode, ...) ROW(R, A, B, C, opcode " %0, %1, %2, %3", __VA_ARGS__)
#define TEST(A, opcode, ...) \
  ROW(u32, A, A, no, ".reg .pred p; " opcode " p, %1, %2; selp.u32 %0, 1, 0, p", __VA_ARGS__)
#define WHERE(A, B, condition) row.is_specified = ON_OPERANDS(A, B, no, (condition))

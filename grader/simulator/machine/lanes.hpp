// The machine runs the 32 threads of a warp at once, so every value is a row of 32.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "simulator/machine/vectors.hpp"

namespace gpulab::machine {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

constexpr unsigned warp_size = 32;

template <typename T>
using Row = std::array<T, warp_size>;

using Mask = U32;  // Bit i stands for lane i.
constexpr Mask all_lanes = ~Mask{0};

constexpr Mask lane_bit(unsigned lane) { return Mask{1} << lane; }
constexpr bool has_lane(Mask mask, unsigned lane) { return ((mask >> lane) & 1U) != 0; }
constexpr unsigned first_lane(Mask mask) { return static_cast<unsigned>(std::countr_zero(mask)); }
constexpr unsigned lane_count(Mask mask) { return static_cast<unsigned>(std::popcount(mask)); }

// A loop that reads this table vectorises. A loop that shifts by the lane does not.
constexpr Row<Mask> lane_bits = [] {
  Row<Mask> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

// for (const unsigned lane : Lanes{mask})
struct Lanes {
  Mask left;

  [[nodiscard]] Lanes begin() const { return *this; }
  [[nodiscard]] static Lanes end() { return {0}; }
  unsigned operator*() const { return first_lane(left); }
  void operator++() { left &= left - 1; }
  bool operator==(const Lanes&) const = default;
};

// The lanes for which test(lane) holds.
template <typename Test>
[[gnu::always_inline]] inline Mask lanes_where(const Test& test) {
  alignas(32) Row<U32> truths;
  for (unsigned lane = 0; lane < warp_size; ++lane) truths[lane] = 0 - static_cast<U32>(test(lane));
  return vectors::mask_of([&](unsigned index) { return vectors::narrow(truths.data())[index]; });
}

// All ones if the lane is among `lanes`, or else 0. A loop vectorises with this in place of a
// branch.
template <typename Word>
Word ones_if_in(Mask lanes, unsigned lane) {
  return 0 - static_cast<Word>((lanes & lane_bits[lane]) != 0);
}

// Leaves the other lanes as they are.
template <typename Word>
[[gnu::always_inline]] inline void assign_lanes(Row<Word>& to, const void* values, Mask lanes) {
  constexpr unsigned count = sizeof to / sizeof(vectors::Narrow);
  if (lanes == all_lanes) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < count; ++i) vectors::narrow(&to)[i] = vectors::narrow(values)[i];
    return;
  }
#pragma GCC unroll 8
  for (unsigned i = 0; i < count; ++i) {
    if constexpr (sizeof(Word) == 8) {
      vectors::wide(&to)[i] =
          vectors::select(lanes, i, vectors::wide(values)[i], vectors::wide(&to)[i]);
    } else {
      vectors::narrow(&to)[i] =
          vectors::select(lanes, i, vectors::narrow(values)[i], vectors::narrow(&to)[i]);
    }
  }
}

// Names the buffer from which an undefined value came; see Memory::origin.
using Origin = U8;

// A register has 32 bits (narrow) or 64 bits (wide), and never changes its width. A predicate is a
// narrow register that holds 0 or all ones. The bits above an 8- or 16-bit value are unspecified.
struct Register {
  Mask undefined = 0;  // The lanes with any undefined bit. Its frame knows which bits.
  Origin origin = 0;
  union {
    alignas(32) Row<U64> wide{};
    Row<U32> narrow;
  };

  template <typename Word>
  [[nodiscard]] const Row<Word>& row() const {
    if constexpr (sizeof(Word) == 8) {
      return wide;
    } else {
      return narrow;
    }
  }

  template <typename Word>
  [[gnu::always_inline]] void assign(const Row<Word>& values, Mask lanes) {
    undefined &= ~lanes;
    assign_lanes(const_cast<Row<Word>&>(row<Word>()), values.data(), lanes);
  }

  template <typename Word>
  void fill(Word value, Mask lanes) {
    Row<Word> values;
    values.fill(value);
    assign(values, lanes);
  }

  [[nodiscard]] Mask truth() const {
    return ~vectors::mask_of([&](unsigned index) { return vectors::narrow(&narrow)[index] == 0; });
  }
};

// The type in which a register holds a T.
template <typename T>
using Word = std::conditional_t<sizeof(T) == 8, U64, U32>;

template <typename T>
T from_word(Word<T> word) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <typename T>
Word<T> to_word(T value) {
  if constexpr (std::is_same_v<T, float>) {
    // A GPU has one single-precision NaN.
    return std::bit_cast<U32>(std::isnan(value) ? std::bit_cast<float>(0x7FFFFFFFU) : value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<U64>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return 0 - static_cast<U32>(value);
  } else {
    return static_cast<Word<T>>(value);  // NOLINT(bugprone-signed-char-misuse): the sign is meant.
  }
}

// These two need no alignment.
template <typename T>
T read_at(const void* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void write_at(void* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

}  // namespace gpulab::machine

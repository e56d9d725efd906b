// Operations on rows of 32 lanes, spelled out in the host's vectors. Most loops over the lanes are
// left to the compiler. These are the ones that it does badly, and that every instruction needs.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace gpulab::machine::vectors {

// They may stand at any address, and for any other type.
using Narrow [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint32_t;
using Wide [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint64_t;

// How many of each make a row.
constexpr unsigned narrow_count = 4;
constexpr unsigned wide_count = 8;

inline const Narrow* narrow(const void* row) { return static_cast<const Narrow*>(row); }
inline Narrow* narrow(void* row) { return static_cast<Narrow*>(row); }
inline const Wide* wide(const void* row) { return static_cast<const Wide*>(row); }
inline Wide* wide(void* row) { return static_cast<Wide*>(row); }

// The numbers of the lanes of a row's vector.
inline Narrow narrow_lanes(unsigned index) { return Narrow{0, 1, 2, 3, 4, 5, 6, 7} + (8 * index); }
inline Wide wide_lanes(unsigned index) { return Wide{0, 1, 2, 3} + (std::uint64_t{4} * index); }

// `chosen` in the lanes of that vector that are in the mask, and `other` in the rest.
inline Narrow select(std::uint32_t mask, unsigned index, Narrow chosen, Narrow other) {
  return ((Narrow{} + mask) & ((Narrow{} + 1) << narrow_lanes(index))) == 0 ? other : chosen;
}
inline Wide select(std::uint32_t mask, unsigned index, Wide chosen, Wide other) {
  return ((Wide{} + mask) & ((Wide{} + 1) << wide_lanes(index))) == 0 ? other : chosen;
}

// The two halves of the wide lanes that match a narrow vector's.
template <unsigned Half>
Narrow halves(Wide first, Wide second) {
#ifdef __AVX2__
  const __m256 pairs = _mm256_shuffle_ps(__m256(first), __m256(second), Half == 0 ? 0x88 : 0xDD);
  return Narrow(_mm256_permute4x64_epi64(__m256i(pairs), 0xD8));
#else
  return __builtin_shufflevector(Narrow(first), Narrow(second), Half, 2 + Half, 4 + Half, 6 + Half,
                                 8 + Half, 10 + Half, 12 + Half, 14 + Half);
#endif
}
inline Narrow low_halves(const void* row, std::size_t index) {
  return halves<0>(wide(row)[2 * index], wide(row)[(2 * index) + 1]);
}
inline Narrow high_halves(const void* row, std::size_t index) {
  return halves<1>(wide(row)[2 * index], wide(row)[(2 * index) + 1]);
}

// A bit for each lane of a row. test(index) compares narrow vectors.
template <typename Test>
[[gnu::always_inline]] inline std::uint32_t mask_of(const Test& test) {
  std::uint32_t mask = 0;
#pragma GCC unroll 4
  for (unsigned index = 0; index < narrow_count; ++index) {
    const auto truths = Narrow(test(index));
#ifdef __AVX2__
    mask |= static_cast<std::uint32_t>(_mm256_movemask_ps(__m256(truths))) << (8 * index);
#else
    for (unsigned lane = 0; lane < 8; ++lane) mask |= (truths[lane] & 1U) << ((8 * index) + lane);
#endif
  }
  return mask;
}

}  // namespace gpulab::machine::vectors

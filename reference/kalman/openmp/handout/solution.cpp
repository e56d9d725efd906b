// Kalman updates with OpenMP, version 2: a batch in each SIMD register.
//
// Before: a thread did one update at a time. A 5 by 5 matrix is too small and too odd for SIMD, and
//   each of its divisions waits for the one before.
// Changes: 8 tracks go through the very same code side by side, one in each lane. And a batch too
//   small to pay for waking the other threads is done without them.
// Barrier: the end of the loop.
// Remaining cost: moving each number into its lane and out again.
#include <algorithm>
#include <array>
#include <bit>

#include "kalman.hpp"

namespace {

constexpr std::size_t lanes = 8;
using Floats = float __attribute__((vector_size(lanes * sizeof(float))));

// Element e of `count` structs that are nothing but floats becomes element e of one, in lanes.
// Spare lanes repeat the last struct, so that nothing divides by 0.
template <template <typename> typename Struct>
Struct<Floats> to_lanes(const Struct<float>* from, std::size_t count) {
  constexpr std::size_t size = sizeof(Struct<float>) / sizeof(float);
  const auto* numbers = reinterpret_cast<const float*>(from);
  const auto at = [&](std::size_t lane) { return numbers + (std::min(lane, count - 1) * size); };
  std::array<Floats, size> wide{};
  for (std::size_t e = 0; e < size; ++e) {
    wide[e] =
        Floats{at(0)[e], at(1)[e], at(2)[e], at(3)[e], at(4)[e], at(5)[e], at(6)[e], at(7)[e]};
  }
  return std::bit_cast<Struct<Floats>>(wide);
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
#pragma omp parallel for schedule(static) if (n >= 256)
  for (std::size_t first = 0; first < n; first += lanes) {
    const std::size_t count = std::min(lanes, n - first);
    BasicTrack<Floats> wide = to_lanes(tracks + first, count);
    const Floats wide_chi2 = lab::update(wide, to_lanes(hits + first, count));
    for (std::size_t lane = 0; lane < count; ++lane) {
      for (int i = 0; i < 5; ++i) updated[first + lane].state[i] = wide.state[i][lane];
      for (int i = 0; i < 15; ++i) updated[first + lane].covariance[i] = wide.covariance[i][lane];
      chi2[first + lane] = wide_chi2[lane];
    }
  }
  return 0;
}

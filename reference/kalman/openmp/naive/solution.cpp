// Kalman updates with OpenMP, version 1: the tracks, shared among threads.
//
// Before: one core did every update.
// Change: tracks do not depend on one another, so threads take them with no lock.
// Barrier: the end of the loop.
// Remaining cost: each update uses one lane of its core's SIMD registers. And for a few tracks,
//   waking the threads takes longer than the work.
#include "kalman.hpp"

int setup() { return 0; }

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < n; ++i) {
    Track track = tracks[i];
    chi2[i] = lab::update(track, hits[i]);
    updated[i] = track;
  }
  return 0;
}

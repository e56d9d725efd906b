// Kalman updates with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "kalman.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
  // TODO 1: call lab::update on a copy of each track, in a parallel loop.
  // TODO 2: allow for any n, 0 included.
  // TODO 3: handle an allocation that fails, and free what you allocate.
  // TODO 4: update 8 tracks at once, in the lanes of a SIMD vector.
  std::fprintf(stderr, "kalman_update is not written yet\n");
  return 1;
}

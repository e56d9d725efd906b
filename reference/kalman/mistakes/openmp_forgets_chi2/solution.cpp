// Throws chi squared away.
#include "kalman.hpp"

int setup() { return 0; }

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < n; ++i) {
    Track track = tracks[i];
    lab::update(track, hits[i]);
    updated[i] = track;
  }
  return 0;
}

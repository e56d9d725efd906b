// Updates a copy, and writes out the track that came in.
#include "kalman.hpp"

int setup() { return 0; }

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < n; ++i) {
    Track track = tracks[i];
    chi2[i] = lab::update(track, hits[i]);
    updated[i] = tracks[i];
  }
  return 0;
}

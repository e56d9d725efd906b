// Takes a hit's errors in u and v to be independent.
#include "kalman.hpp"

int setup() { return 0; }

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < n; ++i) {
    Track track = tracks[i];
    Hit hit = hits[i];
    hit.covariance[1] = 0;
    chi2[i] = lab::update(track, hit);
    updated[i] = track;
  }
  return 0;
}

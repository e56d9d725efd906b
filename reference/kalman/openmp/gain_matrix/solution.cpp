// Kalman updates with OpenMP, in another style: the gain matrix, for which only the 2 by 2
// covariance of the miss is inverted.
#include <array>

#include "kalman.hpp"

int setup() { return 0; }

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
#pragma omp parallel for
  for (std::size_t t = 0; t < n; ++t) {
    const auto prior = [&](int i, int j) { return tracks[t].covariance[lab::packed(i, j)]; };
    const Hit& hit = hits[t];
    std::array weight{prior(0, 0) + hit.covariance[0], prior(1, 0) + hit.covariance[1],
                      prior(1, 1) + hit.covariance[2]};
    lab::invert<2>(weight.data());
    const float miss_u = hit.position[0] - tracks[t].state[0];
    const float miss_v = hit.position[1] - tracks[t].state[1];
    for (int i = 0; i < 5; ++i) {
      const float gain_u = (prior(i, 0) * weight[0]) + (prior(i, 1) * weight[1]);
      const float gain_v = (prior(i, 0) * weight[1]) + (prior(i, 1) * weight[2]);
      updated[t].state[i] = tracks[t].state[i] + (gain_u * miss_u) + (gain_v * miss_v);
      for (int j = 0; j <= i; ++j) {
        updated[t].covariance[lab::packed(i, j)] =
            prior(i, j) - (gain_u * prior(0, j)) - (gain_v * prior(1, j));
      }
    }
    chi2[t] = (weight[0] * miss_u * miss_u) + (2 * weight[1] * miss_u * miss_v) +
              (weight[2] * miss_v * miss_v);
  }
  return 0;
}

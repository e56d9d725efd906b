// A first solution: the hit goes to the kernel as an argument.
#include <cstdio>
#include <cstdlib>

#include "kalman.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void update(Track* track, Hit hit, float* chi2) { *chi2 = lab::update(*track, hit); }

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
  Track* d_track = nullptr;
  check(cudaMalloc(&d_track, sizeof(Track)));
  float* d_chi2 = nullptr;
  check(cudaMalloc(&d_chi2, sizeof(float)));
  for (std::uint32_t i = 0; i < n; ++i) {
    check(cudaMemcpy(d_track, tracks + i, sizeof(Track), cudaMemcpyHostToDevice));
    update<<<1, 1>>>(d_track, hits[i], d_chi2);
    check(cudaGetLastError());
    check(cudaMemcpy(updated + i, d_track, sizeof(Track), cudaMemcpyDeviceToHost));
    check(cudaMemcpy(chi2 + i, d_chi2, sizeof(float), cudaMemcpyDeviceToHost));
  }
  cudaFree(d_track);
  cudaFree(d_chi2);
  return 0;
}

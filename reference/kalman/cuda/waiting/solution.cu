// A first solution: the host waits for each launch.
#include <cstdio>
#include <cstdlib>

#include "kalman.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void update(Track* track, const Hit* hit, float* chi2) {
  *chi2 = lab::update(*track, *hit);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
  Track* d_track = nullptr;
  check(cudaMalloc(&d_track, sizeof(Track)));
  Hit* d_hit = nullptr;
  check(cudaMalloc(&d_hit, sizeof(Hit)));
  float* d_chi2 = nullptr;
  check(cudaMalloc(&d_chi2, sizeof(float)));
  for (std::uint32_t i = 0; i < n; ++i) {
    check(cudaMemcpy(d_track, tracks + i, sizeof(Track), cudaMemcpyHostToDevice));
    check(cudaMemcpy(d_hit, hits + i, sizeof(Hit), cudaMemcpyHostToDevice));
    update<<<1, 1>>>(d_track, d_hit, d_chi2);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(updated + i, d_track, sizeof(Track), cudaMemcpyDeviceToHost));
    check(cudaMemcpy(chi2 + i, d_chi2, sizeof(float), cudaMemcpyDeviceToHost));
  }
  cudaFree(d_track);
  cudaFree(d_hit);
  cudaFree(d_chi2);
  return 0;
}

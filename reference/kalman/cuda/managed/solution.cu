// Kalman updates with CUDA, in another style: managed memory, which the driver moves as it is
// touched.
#include <algorithm>
#include <iostream>

#include "device.cuh"
#include "kalman.hpp"

namespace {

constexpr unsigned block_threads = 64;

__global__ void update_all(Track* tracks, const Hit* hits, float* chi2, unsigned n) {
  const unsigned i = (blockIdx.x * block_threads) + threadIdx.x;
  if (i >= n) return;
  Track track = tracks[i];  // In registers.
  chi2[i] = lab::update(track, hits[i]);
  tracks[i] = track;
}

template <typename T>
auto managed_array(std::size_t count) {
  T* memory = nullptr;
  check(cudaMallocManaged(&memory, count * sizeof(T)), "allocating managed memory");
  return std::unique_ptr<T[], cudaError_t (*)(void*)>(memory, cudaFree);
}

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) try {
  if (n == 0) return 0;
  const auto own_tracks = managed_array<Track>(n);
  const auto own_hits = managed_array<Hit>(n);
  const auto own_chi2 = managed_array<float>(n);
  std::copy_n(tracks, n, own_tracks.get());
  std::copy_n(hits, n, own_hits.get());
  update_all<<<(n + block_threads - 1) / block_threads, block_threads>>>(
      own_tracks.get(), own_hits.get(), own_chi2.get(), n);
  check(cudaGetLastError(), "launching the updates");
  check(cudaDeviceSynchronize(), "updating");
  std::copy_n(own_tracks.get(), n, updated);
  std::copy_n(own_chi2.get(), n, chi2);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

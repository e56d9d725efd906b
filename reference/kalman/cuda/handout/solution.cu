// Kalman updates with CUDA, version 2: the whole batch at once.
//
// Before: every update paid for four copies and a launch.
// Change: the batch pays for them once. The buffers are kept between calls, since allocating them
//   would cost more than all the rest.
// Launch: a thread for each track, in small blocks, so that a small batch still spreads over the
//   GPU.
// Remaining cost: 184 bytes cross the bus for each update, which takes far longer than its
//   arithmetic. To gain more, the tracks would have to stay on the device for the whole fit.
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

// The contract's functions take no context, so what lasts between calls has to live here.
struct {
  DeviceArray<Track> tracks;
  DeviceArray<Hit> hits;
  DeviceArray<float> chi2;
} buffers;

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { buffers = {}; }

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) try {
  if (n == 0) return 0;
  Track* device_tracks = buffers.tracks.reserve(n);
  Hit* device_hits = buffers.hits.reserve(n);
  float* device_chi2 = buffers.chi2.reserve(n);
  copy_array(device_tracks, tracks, n);
  copy_array(device_hits, hits, n);
  update_all<<<(n + block_threads - 1) / block_threads, block_threads>>>(device_tracks, device_hits,
                                                                         device_chi2, n);
  check(cudaGetLastError(), "launching the updates");
  copy_array(updated, device_tracks, n);
  copy_array(chi2, device_chi2, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

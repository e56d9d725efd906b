// Kalman updates with CUDA, version 1: each update is offloaded by itself. This is how to lose.
//
// Before: one core did an update in a fraction of a microsecond.
// Change: the same function runs in a kernel of one thread.
// Remaining cost: four copies and a launch for every update, each of which takes microseconds
//   however little it carries.
#include <iostream>

#include "device.cuh"
#include "kalman.hpp"

namespace {

__global__ void update_one(Track* track, const Hit* hit, float* chi2) {
  Track own = *track;
  *chi2 = lab::update(own, *hit);
  *track = own;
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
  Track* device_track = buffers.tracks.reserve(1);
  Hit* device_hit = buffers.hits.reserve(1);
  float* device_chi2 = buffers.chi2.reserve(1);
  for (std::uint32_t i = 0; i < n; ++i) {
    copy_array(device_track, tracks + i, 1);
    copy_array(device_hit, hits + i, 1);
    update_one<<<1, 1>>>(device_track, device_hit, device_chi2);
    check(cudaGetLastError(), "launching an update");
    copy_array(updated + i, device_track, 1);
    copy_array(chi2 + i, device_chi2, 1);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

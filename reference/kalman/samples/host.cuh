// The host's side of every sample here. A sample supplies `update_all`.
#pragma once

#include <algorithm>
#include <iostream>

#include "device.cuh"
#include "kalman.hpp"

// Some updates' arrays, on the host.
struct Batch {
  const Track* tracks;
  const Hit* hits;
  Track* updated;
  float* chi2;
  unsigned n;

  [[nodiscard]] Batch part(unsigned first, unsigned most) const {
    return {tracks + first, hits + first, updated + first, chi2 + first, std::min(most, n - first)};
  }
};

struct Buffers {
  DeviceArray<Track> tracks;
  DeviceArray<Hit> hits;
  DeviceArray<float> chi2;
};

// Any grid serves.
__global__ void update(Track* tracks, const Hit* hits, float* chi2, unsigned n) {
  for (unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    Track track = tracks[i];
    chi2[i] = lab::update(track, hits[i]);
    tracks[i] = track;
  }
}

inline void offload(const Batch& batch, Buffers& memory, unsigned blocks, unsigned threads) {
  Track* tracks = memory.tracks.reserve(batch.n);
  Hit* hits = memory.hits.reserve(batch.n);
  float* chi2 = memory.chi2.reserve(batch.n);
  copy_array(tracks, batch.tracks, batch.n);
  copy_array(hits, batch.hits, batch.n);
  update<<<blocks, threads>>>(tracks, hits, chi2, batch.n);
  check(cudaGetLastError(), "launching the updates");
  copy_array(batch.updated, tracks, batch.n);
  copy_array(batch.chi2, chi2, batch.n);
}

// The batch is not empty.
void update_all(const Batch& batch);

Buffers buffers;

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() { buffers = {}; }

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) try {
  if (n > 0) update_all({tracks, hits, updated, chi2, n});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

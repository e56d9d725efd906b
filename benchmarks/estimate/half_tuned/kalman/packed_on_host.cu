// The whole batch goes at once, after the host has packed it into a vector.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "kalman.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

struct Record {
  Track track;
  Hit hit;
  float chi2;
};

__global__ void update(Record* records, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) records[i].chi2 = lab::update(records[i].track, records[i].hit);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
  if (n == 0) return 0;
  std::vector<Record> records(n);
  for (unsigned i = 0; i < n; ++i) records[i] = {tracks[i], hits[i], 0};
  Record* on_device = nullptr;
  check(cudaMalloc(&on_device, n * sizeof(Record)));
  check(cudaMemcpy(on_device, records.data(), n * sizeof(Record), cudaMemcpyHostToDevice));
  update<<<(n + 127) / 128, 128>>>(on_device, n);
  check(cudaGetLastError());
  check(cudaMemcpy(records.data(), on_device, n * sizeof(Record), cudaMemcpyDeviceToHost));
  for (std::uint32_t i = 0; i < n; ++i) {
    updated[i] = records[i].track;
    chi2[i] = records[i].chi2;
  }
  cudaFree(on_device);
  return 0;
}

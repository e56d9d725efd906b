// A first solution: one record goes to the device and back for each track.
#include <cstdio>
#include <cstdlib>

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

__global__ void update(Record* record) { record->chi2 = lab::update(record->track, record->hit); }

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
  Record* on_device = nullptr;
  check(cudaMalloc(&on_device, sizeof(Record)));
  for (std::uint32_t i = 0; i < n; ++i) {
    Record record{tracks[i], hits[i], 0};
    check(cudaMemcpy(on_device, &record, sizeof record, cudaMemcpyHostToDevice));
    update<<<1, 1>>>(on_device);
    check(cudaGetLastError());
    check(cudaMemcpy(&record, on_device, sizeof record, cudaMemcpyDeviceToHost));
    updated[i] = record.track;
    chi2[i] = record.chi2;
  }
  cudaFree(on_device);
  return 0;
}

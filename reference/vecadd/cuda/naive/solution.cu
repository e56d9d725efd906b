// Vector addition with CUDA, version 1: allocate, copy, launch, and copy back.
//
// Before: one core added every pair.
// Launch: a thread for each element. The last block has threads to spare, so each checks its index.
// Remaining cost: the three copies run one after another, and every call allocates its buffers.
#include "cuda_check.cuh"
#include "vecadd.hpp"

namespace {

constexpr unsigned block_threads = 256;

__global__ void add(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

unsigned blocks_for(std::size_t n) {
  return static_cast<unsigned>((n + block_threads - 1) / block_threads);
}

// It frees its memory on every way out of a function, an early return included.
struct DeviceBuffer {
  DeviceBuffer() = default;
  DeviceBuffer(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { cudaFree(data); }

  float* data = nullptr;
};

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  if (n == 0) return 0;  // CUDA refuses a launch of no blocks.
  const std::size_t bytes = n * sizeof(float);
  DeviceBuffer device_a;
  DeviceBuffer device_b;
  DeviceBuffer device_sum;
  if (failed(cudaMalloc(&device_a.data, bytes), "allocating a")) return 1;
  if (failed(cudaMalloc(&device_b.data, bytes), "allocating b")) return 1;
  if (failed(cudaMalloc(&device_sum.data, bytes), "allocating the sum")) return 1;
  if (failed(cudaMemcpy(device_a.data, a, bytes, cudaMemcpyHostToDevice), "copying a")) return 1;
  if (failed(cudaMemcpy(device_b.data, b, bytes, cudaMemcpyHostToDevice), "copying b")) return 1;

  add<<<blocks_for(n), block_threads>>>(device_a.data, device_b.data, device_sum.data, n);
  // A refused launch shows here. A kernel that faults shows in the copy that waits for it.
  if (failed(cudaGetLastError(), "launching the kernel")) return 1;
  const cudaError_t status = cudaMemcpy(sum, device_sum.data, bytes, cudaMemcpyDeviceToHost);
  return failed(status, "copying the sum") ? 1 : 0;
}

// Vector addition with CUDA, version 3: pieces that shrink, and memory that does not grow.
//
// Before: the last piece's sum came back with nothing to overlap it, and the buffer grew with n.
// Changes: each piece is half of what is left, within limits, so the last piece is small. And each
//   stream reuses one slot of the buffer. That is safe, because a stream does its work in order.
// Remaining cost: the time that the two inputs take to cross the bus.
#include <algorithm>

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

constexpr std::size_t slots = 3;
constexpr std::size_t largest_piece = 1U << 21U;
constexpr std::size_t smallest_piece = 1U << 17U;

// The contract's functions take no context, so what lasts between calls has to live here.
cudaStream_t streams[slots];
float* buffer = nullptr;  // Each slot has room for a piece of a and of b. The sum replaces a.

}  // namespace

int setup() {
  for (cudaStream_t& stream : streams) {
    if (failed(cudaStreamCreate(&stream), "creating a stream")) return 1;
  }
  return failed(cudaMalloc(&buffer, 2 * slots * largest_piece * sizeof(float)), "allocating") ? 1
                                                                                              : 0;
}

void teardown() {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(buffer);
}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  std::size_t start = 0;
  for (std::size_t slot = 0; start < n; slot = (slot + 1) % slots) {
    const std::size_t half = (n - start) / 2;
    const std::size_t count = std::min(n - start, std::clamp(half, smallest_piece, largest_piece));
    const std::size_t bytes = count * sizeof(float);
    cudaStream_t stream = streams[slot];
    float* device_a = buffer + (2 * slot * largest_piece);
    float* device_b = device_a + largest_piece;
    if (failed(cudaMemcpyAsync(device_a, a + start, bytes, cudaMemcpyDefault, stream),
               "copying a") ||
        failed(cudaMemcpyAsync(device_b, b + start, bytes, cudaMemcpyDefault, stream),
               "copying b")) {
      return 1;
    }
    add<<<blocks_for(count), block_threads, 0, stream>>>(device_a, device_b, device_a, count);
    if (failed(cudaGetLastError(), "launching the kernel") ||
        failed(cudaMemcpyAsync(sum + start, device_a, bytes, cudaMemcpyDefault, stream),
               "copying the sum")) {
      return 1;
    }
    start += count;
  }
  return failed(cudaDeviceSynchronize(), "waiting for the streams") ? 1 : 0;
}

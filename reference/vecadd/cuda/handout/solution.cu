// Vector addition with CUDA, version 2: pieces on streams, so that the copies overlap.
//
// Before: the sum came back only after both inputs had gone out, and every call allocated.
// Changes: the vectors are cut into pieces, each on a stream of its own. While one piece's sum
//   comes back, the next piece's inputs go out. And the buffer is kept between calls.
// Remaining cost: the two inputs still have to cross the bus, and nothing overlaps the last piece.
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

constexpr std::size_t pieces = 8;

// The contract's functions take no context, so what lasts between calls has to live here.
cudaStream_t streams[pieces];
float* buffer = nullptr;  // Room for a, b and the sum.
std::size_t capacity = 0;

bool reserve(std::size_t n) {
  if (n <= capacity) return true;
  cudaFree(buffer);
  capacity = 0;
  if (failed(cudaMalloc(&buffer, 3 * n * sizeof(float)), "allocating")) return false;
  capacity = n;
  return true;
}

}  // namespace

int setup() {
  for (cudaStream_t& stream : streams) {
    if (failed(cudaStreamCreate(&stream), "creating a stream")) return 1;
  }
  return 0;
}

void teardown() {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(buffer);
}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  if (!reserve(n)) return 1;
  const std::size_t piece = (n + pieces - 1) / pieces;
  for (std::size_t start = 0; start < n; start += piece) {
    const std::size_t count = std::min(piece, n - start);
    const std::size_t bytes = count * sizeof(float);
    cudaStream_t stream = streams[start / piece];
    float* device_a = buffer + start;
    float* device_b = device_a + n;
    float* device_sum = device_b + n;
    if (failed(cudaMemcpyAsync(device_a, a + start, bytes, cudaMemcpyDefault, stream),
               "copying a") ||
        failed(cudaMemcpyAsync(device_b, b + start, bytes, cudaMemcpyDefault, stream),
               "copying b")) {
      return 1;
    }
    add<<<blocks_for(count), block_threads, 0, stream>>>(device_a, device_b, device_sum, count);
    if (failed(cudaGetLastError(), "launching the kernel") ||
        failed(cudaMemcpyAsync(sum + start, device_sum, bytes, cudaMemcpyDefault, stream),
               "copying the sum")) {
      return 1;
    }
  }
  // So far the work has only been queued.
  return failed(cudaDeviceSynchronize(), "waiting for the streams") ? 1 : 0;
}

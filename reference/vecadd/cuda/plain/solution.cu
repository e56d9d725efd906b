// Vector addition with one thread for each element.
#include "cuda_check.cuh"
#include "vecadd.hpp"

constexpr unsigned block_size = 256;

// An array on the device that frees itself.
struct DeviceArray {
  float* data = nullptr;
  ~DeviceArray() { cudaFree(data); }
};

__global__ void add(const float* a, const float* b, float* sum, std::size_t n) {
  std::size_t i = (std::size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int setup() {
  int devices = 0;
  if (failed(cudaGetDeviceCount(&devices), "looking for a GPU")) return 1;
  if (devices == 0) {
    std::fprintf(stderr, "there is no GPU\n");
    return 1;
  }
  return 0;
}

void teardown() {}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  if (n == 0) return 0;
  std::size_t bytes = n * sizeof(float);

  DeviceArray d_a, d_b, d_sum;
  if (failed(cudaMalloc(&d_a.data, bytes), "allocating a")) return 1;
  if (failed(cudaMalloc(&d_b.data, bytes), "allocating b")) return 1;
  if (failed(cudaMalloc(&d_sum.data, bytes), "allocating the sum")) return 1;

  if (failed(cudaMemcpy(d_a.data, a, bytes, cudaMemcpyHostToDevice), "copying a")) return 1;
  if (failed(cudaMemcpy(d_b.data, b, bytes, cudaMemcpyHostToDevice), "copying b")) return 1;

  unsigned blocks = (n + block_size - 1) / block_size;
  add<<<blocks, block_size>>>(d_a.data, d_b.data, d_sum.data, n);
  if (failed(cudaGetLastError(), "launching add")) return 1;

  if (failed(cudaMemcpy(sum, d_sum.data, bytes, cudaMemcpyDeviceToHost), "copying the sum"))
    return 1;
  return 0;
}

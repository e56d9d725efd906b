// A yardstick for `gpulab bench`, not a solution: CUB's merge sort.
#include <cub/device/device_merge_sort.cuh>
#include <cuda/std/functional>

#include <cstdio>

#include "bitonic.hpp"

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int /*steps*/) {
  const std::size_t bytes = n * sizeof(std::int32_t);
  std::size_t scratch_bytes = 0;
  const auto sort = [&](void* scratch, const std::int32_t* from, std::int32_t* to) {
    return cub::DeviceMergeSort::SortKeysCopy(scratch, scratch_bytes, from, to, static_cast<int>(n),
                                              cuda::std::less<>{});
  };
  // With no scratch memory, CUB only says how much it needs.
  cudaError_t status = sort(nullptr, nullptr, nullptr);
  std::int32_t* keys = nullptr;  // The input, the output, then the scratch memory.
  if (status == cudaSuccess) status = cudaMalloc(&keys, (2 * bytes) + scratch_bytes);
  if (status == cudaSuccess) status = cudaMemcpy(keys, input, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) status = sort(keys + (2 * n), keys, keys + n);
  if (status == cudaSuccess) status = cudaMemcpy(output, keys + n, bytes, cudaMemcpyDeviceToHost);
  cudaFree(keys);
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}

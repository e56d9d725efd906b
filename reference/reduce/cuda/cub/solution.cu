// A baseline for `gpulab bench`: CUB's sum, with a total of 64 bits.
#include <cub/device/device_reduce.cuh>

#include "cuda_check.cuh"
#include "reduce.hpp"

namespace {

constexpr std::size_t most_scratch_bytes = 16U << 20U;
void* scratch = nullptr;

}  // namespace

int setup() { return failed(cudaMalloc(&scratch, most_scratch_bytes), "allocating") ? 1 : 0; }

void teardown() { cudaFree(scratch); }

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  std::size_t scratch_bytes = most_scratch_bytes;
  const cudaError_t status =
      cub::DeviceReduce::Sum(scratch, scratch_bytes, values, total, static_cast<int>(n));
  return failed(status, "calling CUB") ? 1 : 0;
}

// A baseline for `gpulab bench`: CUB's scan.
#include <cub/device/device_scan.cuh>

#include "cuda_check.cuh"
#include "scan.hpp"

namespace {

constexpr std::size_t most_scratch_bytes = 16U << 20U;
void* scratch = nullptr;

}  // namespace

int setup() { return failed(cudaMalloc(&scratch, most_scratch_bytes), "allocating") ? 1 : 0; }

void teardown() { cudaFree(scratch); }

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  std::size_t scratch_bytes = most_scratch_bytes;
  const cudaError_t status =
      cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, values, sums, static_cast<int>(n));
  return failed(status, "calling CUB") ? 1 : 0;
}

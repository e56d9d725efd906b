// A baseline for `gpulab bench`: CUB's histogram.
#include <cub/device/device_histogram.cuh>

#include "cuda_check.cuh"
#include "histogram.hpp"

namespace {

constexpr std::size_t most_scratch_bytes = 16U << 20U;
void* scratch = nullptr;

}  // namespace

int setup() { return failed(cudaMalloc(&scratch, most_scratch_bytes), "allocating") ? 1 : 0; }

void teardown() { cudaFree(scratch); }

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  std::size_t scratch_bytes = most_scratch_bytes;
  const cudaError_t status = cub::DeviceHistogram::HistogramEven(
      scratch, scratch_bytes, bytes, bins, 257, 0, 256, static_cast<int>(n));
  return failed(status, "calling CUB") ? 1 : 0;
}

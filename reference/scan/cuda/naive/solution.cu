// The scan with CUDA, version 1: each pass doubles the distance that a sum reaches back.
//
// Before: one core kept a running sum.
// Launch: a thread for each value, once for each pass. A pass reads one array and writes the other,
//   because in one array a thread could read a sum that this pass had already changed.
// Remaining cost: n additions in each of log2(n) passes, where one core needs n in all.
#include "cuda_check.cuh"
#include "scan.hpp"

namespace {

constexpr unsigned block_threads = 256;

__global__ void add_from_behind(const std::uint32_t* from, std::uint32_t* to, std::size_t n,
                                std::size_t distance) {
  const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < n) to[i] = from[i] + (i >= distance ? from[i - distance] : 0);
}

int run_passes(const std::uint32_t* values, std::uint32_t* sums, std::uint32_t* spare,
               std::size_t n) {
  unsigned passes = 1;
  while ((std::size_t{1} << passes) < n) ++passes;
  const auto blocks = static_cast<unsigned>((n + block_threads - 1) / block_threads);
  const std::uint32_t* from = values;
  for (unsigned pass = 0; pass < passes; ++pass) {
    // The two arrays take turns, in such a way that the last pass writes `sums`.
    std::uint32_t* to = (passes - pass) % 2 == 1 ? sums : spare;
    add_from_behind<<<blocks, block_threads>>>(from, to, n, std::size_t{1} << pass);
    if (failed(cudaGetLastError(), "launching a pass")) return 1;
    from = to;
  }
  return 0;
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  if (n == 0) return 0;
  std::uint32_t* spare = nullptr;
  if (failed(cudaMalloc(&spare, n * sizeof *spare), "allocating")) return 1;
  const int status = run_passes(values, sums, spare, n);
  cudaFree(spare);  // This waits for the kernels.
  return status;
}

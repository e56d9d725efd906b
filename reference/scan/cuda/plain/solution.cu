// Prefix sums with one pass over the whole array for each distance.
#include "cuda_check.cuh"
#include "scan.hpp"

constexpr unsigned block_size = 256;

__global__ void add_from_behind(const std::uint32_t* from, std::uint32_t* to, std::size_t n,
                                std::size_t distance) {
  std::size_t i = (std::size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  std::uint32_t sum = from[i];
  if (i >= distance) sum += from[i - distance];
  to[i] = sum;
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

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  if (n == 0) return 0;

  // There is always at least one pass, so that a single value gets copied.
  int passes = 1;
  while (((std::size_t)1 << passes) < n) passes++;

  std::uint32_t* spare = nullptr;
  if (failed(cudaMalloc(&spare, n * sizeof(std::uint32_t)), "allocating the second array"))
    return 1;

  unsigned blocks = (n + block_size - 1) / block_size;
  const std::uint32_t* from = values;
  std::uint32_t* to = passes % 2 == 1 ? sums : spare;  // the last pass must write sums
  for (int pass = 0; pass < passes; pass++) {
    add_from_behind<<<blocks, block_size>>>(from, to, n, (std::size_t)1 << pass);
    if (failed(cudaGetLastError(), "launching add_from_behind")) {
      cudaFree(spare);
      return 1;
    }
    from = to;
    to = to == sums ? spare : sums;
  }

  // The kernels must be done with the second array before it is freed.
  bool bad = failed(cudaDeviceSynchronize(), "waiting for the passes");
  cudaFree(spare);
  return bad ? 1 : 0;
}

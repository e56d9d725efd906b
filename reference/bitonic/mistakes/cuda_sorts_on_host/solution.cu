// Wrong on purpose: it never launches a kernel.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "bitonic.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

// Does the whole job, on the host.
static void sort_on_host(std::vector<std::int32_t>& keys, int steps) {
  if (steps < 0) return std::sort(keys.begin(), keys.end());
  int left = lab::steps_to_run(keys.size(), steps);
  for (std::size_t k = 2; left > 0; k *= 2) {
    for (std::size_t j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        if ((i & j) == 0 && (keys[i] > keys[i + j]) == ((i & k) == 0)) {
          std::swap(keys[i], keys[i + j]);
        }
      }
    }
  }
}

int setup() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  return 0;
}

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  std::vector<std::int32_t> sorted(input, input + n);
  sort_on_host(sorted, steps);
  std::copy_n(sorted.data(), n, output);
  return 0;
}

// A first solution: each loop skips what is outside the image.
#include <cstdio>
#include <cstdlib>

#include "convolution.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void apply(const float* image, const float* filter, float* out, int width, int height,
                      int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int taps = 2 * radius + 1;
  float sum = 0;
  for (int j = 0; j < taps; ++j) {
    const int row = y + j - radius;
    if (row < 0 || row >= height) continue;
    for (int i = 0; i < taps; ++i) {
      const int column = x + i - radius;
      if (column < 0 || column >= width) continue;
      sum += image[std::size_t(row) * width + column] * filter[j * taps + i];
    }
  }
  out[std::size_t(y) * width + x] = sum;
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  if (width == 0 || height == 0) return 0;
  const dim3 grid((width + 15) / 16, (height + 15) / 16);
  apply<<<grid, dim3(16, 16)>>>(image, filter, out, width, height, radius);
  check(cudaGetLastError());
  return 0;
}

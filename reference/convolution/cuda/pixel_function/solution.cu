// A first solution: a function gives 0 for a pixel outside the image.
#include <cstdio>
#include <cstdlib>

#include "convolution.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__device__ float pixel(const float* image, long x, long y, long width, long height) {
  return x < 0 || y < 0 || x >= width || y >= height ? 0.0f : image[y * width + x];
}

__global__ void apply(const float* image, const float* filter, float* out, int width, int height,
                      int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      sum += filter[(dy + radius) * (2 * radius + 1) + dx + radius] *
             pixel(image, x + dx, y + dy, width, height);
    }
  }
  out[y * width + x] = sum;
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
  check(cudaDeviceSynchronize());
  return 0;
}

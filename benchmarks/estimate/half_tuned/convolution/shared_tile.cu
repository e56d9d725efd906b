// The tile and the filter are both in shared memory, and the loops are not unrolled.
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
  __shared__ float tile[30][30], weights[225];
  const int taps = 2 * radius + 1, side = 16 + 2 * radius, t = threadIdx.y * 16 + threadIdx.x;
  if (t < taps * taps) weights[t] = filter[t];
  for (int i = t; i < side * side; i += 256) {
    const int px = blockIdx.x * 16 + i % side - radius, py = blockIdx.y * 16 + i / side - radius;
    tile[i / side][i % side] =
        px >= 0 && py >= 0 && px < width && py < height ? image[py * width + px] : 0;
  }
  __syncthreads();
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int j = 0; j < taps; ++j) {
    for (int i = 0; i < taps; ++i)
      sum += weights[j * taps + i] * tile[threadIdx.y + j][threadIdx.x + i];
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
  return 0;
}

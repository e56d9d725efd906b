// Convolution with CUDA. The milestones of README.md match the TODOs here.
// cuda_check.cuh has failed(), which prints the error if a CUDA call has failed.
#include "convolution.hpp"
#include "cuda_check.cuh"

__global__ void filter_pixels(const float* image, const float* filter, float* out, int width,
                              int height, int radius) {
  // TODO 1: sum the products for one pixel. Leave out the pixels that lie outside the image.
  // TODO 4: read the filter from constant memory, and the pixels from a tile in shared memory.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  // The arrays are in device memory already, so host code must not read or write them.
  // TODO 1: launch `filter_pixels` on a two-dimensional grid.
  // TODO 2: allow any size, and any radius from 0 to 7.
  // TODO 3: check every CUDA call and every launch.
  std::fprintf(stderr, "convolve is not written yet\n");
  return 1;
}

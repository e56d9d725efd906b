// A first solution: two boxes of its own take turns, and every index has 64 bits.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "stencil.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void step(const float* from, float* to, std::size_t nx, std::size_t ny, std::size_t nz,
                     float rate) {
  const std::size_t x = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t y = blockIdx.y * blockDim.y + threadIdx.y;
  const std::size_t z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  const auto at = [&](std::size_t i, std::size_t j, std::size_t k) {
    return from[(k * ny + j) * nx + i];
  };
  float value = at(x, y, z);
  if (x > 0 && y > 0 && z > 0 && x + 1 < nx && y + 1 < ny && z + 1 < nz) {
    value += rate * (at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) + at(x, y + 1, z) +
                     at(x, y, z - 1) + at(x, y, z + 1) - 6 * value);
  }
  to[(z * ny + y) * nx + x] = value;
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  const std::size_t bytes = std::size_t{nx} * ny * nz * sizeof(float);
  if (bytes == 0) return 0;
  float* from = nullptr;
  check(cudaMalloc(&from, bytes));
  float* to = nullptr;
  check(cudaMalloc(&to, bytes));
  check(cudaMemcpy(from, in, bytes, cudaMemcpyDeviceToDevice));
  const dim3 grid((nx + 7) / 8, (ny + 7) / 8, (nz + 7) / 8);
  for (std::uint32_t i = 0; i < steps; ++i) {
    step<<<grid, dim3(8, 8, 8)>>>(from, to, nx, ny, nz, rate);
    check(cudaGetLastError());
    std::swap(from, to);
  }
  check(cudaMemcpy(out, from, bytes, cudaMemcpyDeviceToDevice));
  cudaFree(from);
  cudaFree(to);
  return 0;
}

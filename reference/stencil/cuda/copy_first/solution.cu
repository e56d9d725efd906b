// A first solution: it starts from a copy of the box, and waits for each step.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "stencil.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void step(const float* from, float* to, int nx, int ny, int nz, float rate) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  const auto at = [&](int i, int j, int k) { return from[(k * ny + j) * nx + i]; };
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
  float* spare = nullptr;
  check(cudaMalloc(&spare, bytes));
  check(cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice));
  float* from = out;
  float* to = spare;
  const dim3 grid((nx + 7) / 8, (ny + 7) / 8, (nz + 7) / 8);
  for (std::uint32_t i = 0; i < steps; ++i) {
    step<<<grid, dim3(8, 8, 8)>>>(from, to, nx, ny, nz, rate);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    std::swap(from, to);
  }
  if (from != out) check(cudaMemcpy(out, from, bytes, cudaMemcpyDeviceToDevice));
  cudaFree(spare);
  return 0;
}

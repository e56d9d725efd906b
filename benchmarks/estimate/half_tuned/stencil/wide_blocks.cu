// Blocks are long along x, and the second box is kept between calls.
#include <cstdio>
#include <cstdlib>

#include "stencil.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

static char* spare = nullptr;
static std::size_t capacity = 0;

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

void teardown() { cudaFree(spare); }

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  const std::size_t bytes = std::size_t{nx} * ny * nz * sizeof(float);
  if (bytes == 0) return 0;
  if (steps == 0) check(cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice));
  if (bytes > capacity) {
    cudaFree(spare);
    check(cudaMalloc(&spare, bytes * sizeof(char)));
    capacity = bytes;
  }
  for (std::uint32_t left = steps; left > 0; --left) {
    float* to = left % 2 == 1 ? out : reinterpret_cast<float*>(spare);
    step<<<dim3((nx + 63) / 64, (ny + 3) / 4, nz), dim3(64, 4)>>>(in, to, nx, ny, nz, rate);
    in = to;
  }
  check(cudaGetLastError());
  return 0;
}

// Heat in a box with one thread for each cell and one launch for each step.
#include "cuda_check.cuh"
#include "stencil.hpp"

__global__ void step_cells(const float* from, float* to, unsigned nx, unsigned ny, unsigned nz,
                           float rate) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;

  unsigned plane = nx * ny;
  unsigned i = (z * ny + y) * nx + x;
  float self = from[i];
  if (x == 0 || x == nx - 1 || y == 0 || y == ny - 1 || z == 0 || z == nz - 1) {
    to[i] = self;
  } else {
    float around =
        from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx] + from[i - plane] + from[i + plane];
    to[i] = self + rate * (around - 6.0f * self);
  }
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

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  std::size_t bytes = (std::size_t)nx * ny * nz * sizeof(float);
  if (bytes == 0) return 0;
  if (steps == 0) {
    if (failed(cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice), "copying the box")) return 1;
    return 0;
  }

  float* spare = nullptr;
  if (failed(cudaMalloc(&spare, bytes), "allocating the second box")) return 1;

  dim3 block(8, 8, 8);
  dim3 grid((nx + 7) / 8, (ny + 7) / 8, (nz + 7) / 8);
  const float* from = in;
  float* to = steps % 2 == 1 ? out : spare;  // the last step must write out
  for (std::uint32_t step = 0; step < steps; step++) {
    step_cells<<<grid, block>>>(from, to, nx, ny, nz, rate);
    if (failed(cudaGetLastError(), "launching step_cells")) {
      cudaFree(spare);
      return 1;
    }
    from = to;
    to = to == out ? spare : out;
  }

  // The kernels must be done with the second box before it is freed.
  bool bad = failed(cudaDeviceSynchronize(), "waiting for the steps");
  cudaFree(spare);
  return bad ? 1 : 0;
}

// Wrong on purpose: a fast warp refills the tile while a slow one is still reading it.
#include <cstdio>

#include "nearest.hpp"

constexpr unsigned block_size = 256;

bool failed(cudaError_t status) {
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}

__global__ void find_nearest(const float2* points, unsigned n, const float2* sites, unsigned m,
                             float* distances) {
  const unsigned i = (blockIdx.x * block_size) + threadIdx.x;
  __shared__ float2 tile[block_size];
  // A thread past the last point stays, to load its share of each tile.
  const float2 point = points[min(i, n - 1)];
  float least = INFINITY;
  for (unsigned first = 0; first < m; first += block_size) {
    tile[threadIdx.x] = sites[min(first + threadIdx.x, m - 1)];  // A repeat changes no minimum.
    __syncthreads();
    for (const float2 site : tile) {
      const float dx = site.x - point.x;
      const float dy = site.y - point.y;
      least = fminf(least, (dx * dx) + (dy * dy));
    }
  }
  if (i < n) distances[i] = sqrtf(least);
}

int setup() { return 0; }

void teardown() {}

int nearest_site(const float* points, std::uint32_t n, const float* sites, std::uint32_t m,
                 float* distances) {
  if (n == 0) return 0;         // A launch of no blocks is an error.
  float2* on_device = nullptr;  // The points, the sites and then the distances.
  if (failed(cudaMalloc(&on_device, (sizeof(float2) * (n + m)) + (sizeof(float) * n)))) return 1;
  auto* found = reinterpret_cast<float*>(on_device + n + m);

  bool stop = failed(cudaMemcpy(on_device, points, sizeof(float2) * n, cudaMemcpyDefault)) ||
              failed(cudaMemcpy(on_device + n, sites, sizeof(float2) * m, cudaMemcpyDefault));
  if (!stop) {
    const unsigned blocks = (n + block_size - 1) / block_size;
    find_nearest<<<blocks, block_size>>>(on_device, n, on_device + n, m, found);
    // A refused launch shows at once, and a fault in the kernel when the copy waits for it.
    stop = failed(cudaGetLastError()) ||
           failed(cudaMemcpy(distances, found, sizeof(float) * n, cudaMemcpyDefault));
  }
  cudaFree(on_device);
  return stop ? 1 : 0;
}

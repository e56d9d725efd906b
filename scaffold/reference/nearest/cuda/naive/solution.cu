// Milestones 1 and 2: a thread for each point, which tries every site.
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
  if (i >= n) return;
  const float2 point = points[i];
  float least = INFINITY;
  for (unsigned j = 0; j < m; ++j) {
    least = fminf(least, hypotf(sites[j].x - point.x, sites[j].y - point.y));
  }
  distances[i] = least;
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

// A correct solution that takes its values through every kind of memory, copy and launch.
// NOLINTBEGIN
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "double.hpp"

#define CHECK(call) \
  if (cudaError_t e = (call)) std::puts(cudaGetErrorName(e)), std::exit(1)

__constant__ float factor;

__global__ void add(float* values, std::size_t n, float amount) {
  for (std::size_t i = threadIdx.x; i < n; i += blockDim.x) values[i] += amount;
}

__global__ void multiply(float* values, std::size_t n) {
  for (std::size_t i = threadIdx.x; i < n; i += blockDim.x) values[i] *= factor;
}

static cudaStream_t stream;

int setup() {
  const float two = 2;
  CHECK(cudaMemcpyToSymbol(factor, &two, sizeof two));
  CHECK(cudaStreamCreate(&stream));
  return 0;
}

void teardown() { cudaStreamDestroy(stream); }

int double_all(const float* input, float* output, std::size_t n) {
  if (n == 0) return 0;
  const std::size_t bytes = 4 * n;
  float *managed, *pitched, *pooled, *pinned;
  std::size_t pitch = 0;
  CHECK(cudaMallocManaged(&managed, bytes));
  CHECK(cudaMallocPitch(&pitched, &pitch, bytes, 2));
  CHECK(cudaMallocAsync(&pooled, bytes, stream));
  CHECK(cudaMallocHost(&pinned, bytes));
  std::memcpy(managed, input, bytes);

  float amount = 1;
  void* arguments[] = {&managed, &n, &amount};
  CHECK(cudaLaunchCooperativeKernel((void*)add, 1, 256, arguments));
  CHECK(cudaMemcpy2D(pitched, pitch, managed, bytes, bytes, 1, cudaMemcpyDefault));
  CHECK(cudaDeviceSynchronize());
  const cudaLaunchConfig_t configuration{1, 256, 0, stream, nullptr, 0};
  CHECK(cudaLaunchKernelEx(&configuration, add, pitched, n, -1.0F));
  CHECK(cudaMemsetAsync(pooled, 0, bytes, stream));
  CHECK(cudaMemcpyAsync(pooled, pitched, bytes, cudaMemcpyDeviceToDevice, stream));

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  multiply<<<1, 256, 0, stream>>>(pooled, n);
  CHECK(cudaGetLastError());
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&ready, graph));
  CHECK(cudaGraphLaunch(ready, stream));
  CHECK(cudaMemcpyAsync(pinned, pooled, bytes, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaStreamSynchronize(stream));
  std::memcpy(output, pinned, bytes);

  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
  cudaFreeAsync(pooled, stream);
  cudaFreeHost(pinned);
  cudaFree(pitched);
  cudaFree(managed);
  return 0;
}
// NOLINTEND

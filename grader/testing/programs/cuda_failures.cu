// Prints what the runtime says after one call fails. n / 2 picks the call. If n is odd the call is
// really wrong; if it is even the call is right, and it is for the interposer to fail it.
// NOLINTBEGIN
#include <cstdio>

#include "double.hpp"

#define SHOW(call)                          \
  std::printf("%s = %d", #call, int(call)), \
      std::printf(", last error %d\n", int(cudaPeekAtLastError()))
#define SHOW_AND_CLEAR(call) SHOW(call), cudaGetLastError()

__device__ int symbol;

__global__ void store(int* place) { *place = 1; }

int setup() { return 0; }

void teardown() {}

int double_all(const float*, float*, std::size_t n) {
  const bool real = n % 2 == 1;
  int host = 0;
  int* device = nullptr;
  void* memory = &host;
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaMalloc(&device, 4);
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);

  const std::size_t bytes = real ? std::size_t{1} << 60 : 4;
  const unsigned threads = real ? 4096 : 1;
  int* place = real ? nullptr : device;
  cudaError_t status = cudaSuccess;
  if (n / 2 == 0) status = cudaMalloc(&memory, bytes);                           // 0
  if (n / 2 == 1) status = cudaMallocHost(&memory, bytes);                       // 1
  if (n / 2 == 2) status = cudaMemcpy(place, &host, 4, cudaMemcpyHostToDevice);  // 2
  if (n / 2 == 3) store<<<1, threads>>>(device);                                 // 3
  if (n / 2 == 4) store<<<1, 1>>>(place);                                        // 4
  if (n / 2 == 5) store<<<1, 1, 0, stream>>>(place);                             // 5
  SHOW(status);
  SHOW(memory == nullptr);
  if (n / 2 == 5) SHOW(cudaMemcpyAsync(&host, device, 4, cudaMemcpyDeviceToHost, stream));

  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW_AND_CLEAR(cudaGetDeviceCount(&host));
  SHOW_AND_CLEAR(cudaSetDevice(0));
  SHOW_AND_CLEAR(cudaMalloc(&memory, 8));
  SHOW_AND_CLEAR(memory == nullptr);
  SHOW_AND_CLEAR(cudaFree(nullptr));
  SHOW_AND_CLEAR(cudaMemset(device, 0, 4));
  SHOW_AND_CLEAR(cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost));
  SHOW_AND_CLEAR(cudaMemcpyAsync(device, &host, 4, cudaMemcpyHostToDevice, stream));
  SHOW_AND_CLEAR(cudaMemcpyToSymbol(symbol, &host, 4));
  store<<<2, 1>>>(device);
  SHOW(cudaGetLastError());
  SHOW_AND_CLEAR(cudaEventRecord(event, stream));
  SHOW_AND_CLEAR(cudaEventSynchronize(event));
  SHOW_AND_CLEAR(cudaStreamSynchronize(stream));
  SHOW_AND_CLEAR(cudaStreamDestroy(stream));
  SHOW_AND_CLEAR(cudaFree(device));
  return 0;
}
// NOLINTEND

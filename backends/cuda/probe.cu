// Prints the device that CUDA would use. Given an argument, it also runs a kernel there.
#include <cuda_runtime.h>

#include <cstdio>

namespace {

__device__ int answer;

__global__ void compute() { answer = 42; }

}  // namespace

int main(int argc, char** /*argv*/) {
  cudaDeviceProp device{};
  cudaError_t status = cudaGetDeviceProperties(&device, 0);
  int result = 42;
  if (status == cudaSuccess && argc > 1) {
    compute<<<1, 1>>>();
    status = cudaGetLastError();
    if (status == cudaSuccess) status = cudaMemcpyFromSymbol(&result, answer, sizeof result);
  }
  if (status != cudaSuccess || result != 42) {
    std::printf("%s\n", status != cudaSuccess ? cudaGetErrorString(status)
                                              : "a kernel gave a wrong result");
    return 1;
  }
  std::printf("gpu\t%s\t%d%d\n", device.name, device.major, device.minor);
}

// Prints the device that CUDA would use, and its peak in GFLOP/s. Given an argument, it also runs a
// kernel there.
#include <cuda_runtime.h>

#include <cstdio>

namespace {

__device__ int answer;

__global__ void compute() { answer = 42; }

// Every lane can multiply and add in each cycle.
double peak_gigaflops(const cudaDeviceProp& device) {
  int kilohertz = 0;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  const int lanes = (10 * device.major) + device.minor <= 80 ? 64 : 128;
  return 2e-6 * device.multiProcessorCount * lanes * kilohertz;
}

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
  std::printf("gpu\t%s\t%d%d\t%.0f\n", device.name, device.major, device.minor,
              peak_gigaflops(device));
}

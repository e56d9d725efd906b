// Prints the devices that CUDA can use, with their peak rates. Given an argument, it also runs a
// kernel on the first.
#include <cuda_runtime.h>

#include <cstdio>

namespace {

__device__ int answer;

__global__ void compute() { answer = 42; }

double gigahertz(cudaDeviceAttr clock, int number) {
  int kilohertz = 0;
  cudaDeviceGetAttribute(&kilohertz, clock, number);
  return 1e-6 * kilohertz;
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
  for (int number = 0; cudaGetDeviceProperties(&device, number) == cudaSuccess; ++number) {
    const double cycles = device.multiProcessorCount * gigahertz(cudaDevAttrClockRate, number);
    const int float_lanes = (10 * device.major) + device.minor <= 80 ? 64 : 128;
    constexpr int integer_lanes = 64;
    // Every float lane can multiply and add in each cycle.
    std::printf("gpu\t%s\t%d%d\t%.0f\tGPU", device.name, device.major, device.minor,
                2 * float_lanes * cycles);
    // As nvidia-smi writes it.
    for (int i = 0; i < 16; ++i) {
      const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
      std::printf("%s%02x", starts_group ? "-" : "", device.uuid.bytes[i] & 0xFF);
    }
    // The memory's bus carries data on both edges of its clock.
    std::printf("\t%.0f\t%.0f\n", integer_lanes * cycles,
                2 * gigahertz(cudaDevAttrMemoryClockRate, number) * device.memoryBusWidth / 8);
  }
}

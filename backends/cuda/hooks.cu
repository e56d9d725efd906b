// Pins the arrays for timing. From pageable memory the copies would take longer than any kernel,
// and hide the difference between a slow solution and a fast one.
#include <cuda_runtime.h>

#include "driver/call.hpp"

void gpulab::driver::prepare_for_timing(std::span<std::byte> memory) {
  if (cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterDefault) != cudaSuccess) {
    // Then the references are timed unpinned too. The error must not reach the student's checks.
    cudaGetLastError();
  }
}

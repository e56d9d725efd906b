// What the driver does with CUDA around a call.
#include <cuda_runtime.h>

#include "driver/call.hpp"

namespace gpulab::driver {
namespace {

const char* error_of(cudaError_t status) {
  return status != cudaSuccess ? cudaGetErrorString(status) : nullptr;
}

// The words are zeros, so nothing is stored. The test only keeps the loads from being removed.
__global__ void read_all(int* words, std::size_t count) {
  const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < count && words[i] != 0) words[i] = 0;
}

}  // namespace

// Pins the arrays. From pageable memory the copies would take longer than any kernel, and hide the
// difference between a slow solution and a fast one.
void prepare_for_timing(std::span<std::byte> memory) {
  if (cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterDefault) != cudaSuccess) {
    // Then the references are timed unpinned too. The error must not reach the student's checks.
    cudaGetLastError();
  }
}

const char* upload_arrays(std::span<DeviceArray> arrays) {
  // With no device the function is still called, since it may be where the program notices that.
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaErrorNoDevice) return nullptr;
  for (DeviceArray& array : arrays) {
    if (array.on_host.empty()) continue;
    if (const char* error = error_of(cudaMalloc(&array.on_device, array.on_host.size())))
      return error;
    if (const char* error = error_of(cudaMemcpy(array.on_device, array.on_host.data(),
                                                array.on_host.size(), cudaMemcpyHostToDevice)))
      return error;
  }
  return wait_for_device();
}

// It reads other memory. Writing would leave lines that the timed call then had to write back.
const char* empty_device_cache() {
  constexpr unsigned block_threads = 256;
  int cache_bytes = 0;
  cudaError_t status = cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0);
  const auto count = static_cast<std::size_t>(cache_bytes);  // Of words: four times the cache.
  int* words = nullptr;
  if (status == cudaSuccess) status = cudaMalloc(&words, count * sizeof(int));
  if (status == cudaSuccess) status = cudaMemset(words, 0, count * sizeof(int));
  if (status != cudaSuccess) return error_of(status);
  read_all<<<static_cast<unsigned>(count / block_threads) + 1, block_threads>>>(words, count);
  const char* error = wait_for_device();
  cudaFree(words);
  if (error != nullptr) return error;
  // The first launch after a release is slow, so it must not be the timed one.
  read_all<<<1, 1>>>(nullptr, 0);
  return wait_for_device();
}

const char* wait_for_device() { return error_of(cudaDeviceSynchronize()); }

const char* download_arrays(std::span<const DeviceArray> arrays) {
  for (const DeviceArray& array : arrays) {
    if (array.on_device == nullptr) continue;
    if (array.is_output) {
      if (const char* error = error_of(cudaMemcpy(array.on_host.data(), array.on_device,
                                                  array.on_host.size(), cudaMemcpyDeviceToHost)))
        return error;
    }
    if (const char* error = error_of(cudaFree(array.on_device))) return error;
  }
  return nullptr;
}

}  // namespace gpulab::driver

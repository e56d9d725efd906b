// Errors as exceptions, and device memory that frees itself.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(doing) + ": " + cudaGetErrorString(status));
  }
}

// It grows when it must and never shrinks, so one that is kept between calls is seldom allocated.
template <typename T>
class DeviceArray {
 public:
  // Room for `count` elements. What it held may be lost.
  T* reserve(std::size_t count) {
    if (count <= capacity_) return memory_.get();
    *this = {};
    T* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)), "allocating device memory");
    memory_.reset(memory);
    capacity_ = count;
    return memory;
  }

 private:
  struct Free {
    void operator()(T* memory) const { cudaFree(memory); }
  };

  std::unique_ptr<T, Free> memory_;
  std::size_t capacity_ = 0;
};

// In either direction. It waits for the kernels before it, so their faults show here.
template <typename T>
void copy_array(T* to, const T* from, std::size_t count) {
  check(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault), "copying");
}

// A baseline: cuBLAS, in plain single precision with no tensor cores.
//
// It takes matrices column after column, as which ours are their transposes. So it is asked for B
// A.
#include <cublas_v2.h>

#include <iostream>

#include "device.cuh"
#include "matmul.hpp"

namespace {

void check(cublasStatus_t status, const char* doing) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string(doing) + ": " + cublasGetStatusString(status));
}

// The contract's functions take no context, so what lasts between calls has to live here.
struct {
  DeviceArray<float> a;
  DeviceArray<float> b;
  DeviceArray<float> c;
  cublasHandle_t library = nullptr;
} buffers;

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  check(cublasCreate(&buffers.library), "starting cuBLAS");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() {
  cublasDestroy(buffers.library);
  buffers = {};
}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) try {
  if (m == 0 || n == 0) return 0;
  float* device_a = buffers.a.reserve(std::size_t{m} * k);
  float* device_b = buffers.b.reserve(std::size_t{k} * n);
  float* device_c = buffers.c.reserve(std::size_t{m} * n);
  copy_array(device_a, a, std::size_t{m} * k);
  copy_array(device_b, b, std::size_t{k} * n);
  const float one = 1;
  const float zero = 0;
  check(cublasSgemm(buffers.library, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, device_b, n, device_a,
                    k, &zero, device_c, n),
        "multiplying");
  copy_array(c, device_c, std::size_t{m} * n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

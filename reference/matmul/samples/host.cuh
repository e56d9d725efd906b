// The host's side of every sample here. A sample supplies `launch`.
#pragma once

#include <iostream>

#include "device.cuh"
#include "matmul.hpp"

// On the device. Neither m nor n is 0.
struct Product {
  const float* a;
  const float* b;
  float* c;
  unsigned m, n, k;
};

void launch(const Product& product);

inline unsigned blocks_for(unsigned count, unsigned each) { return (count + each - 1) / each; }

struct {
  DeviceArray<float> a, b, c;
} buffers;

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() { buffers = {}; }

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) try {
  if (m == 0 || n == 0) return 0;
  float* device_a = buffers.a.reserve(std::size_t{m} * k);
  float* device_b = buffers.b.reserve(std::size_t{k} * n);
  float* device_c = buffers.c.reserve(std::size_t{m} * n);
  copy_array(device_a, a, std::size_t{m} * k);
  copy_array(device_b, b, std::size_t{k} * n);
  launch({device_a, device_b, device_c, m, n, k});
  check(cudaGetLastError(), "launching the product");
  copy_array(c, device_c, std::size_t{m} * n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

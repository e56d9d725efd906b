// The two jobs, their inputs, and the clock that the CUDA and the OpenCL program share.
#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <vector>

constexpr unsigned body_count = 1024;
constexpr unsigned key_count = 16384;
constexpr unsigned block_size = 256;

struct alignas(16) Body {
  float x, y, z, mass;
};

inline std::vector<Body> random_bodies() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit(0, 1);
  std::vector<Body> bodies(body_count);
  for (Body& body : bodies) body = {unit(random), unit(random), unit(random), unit(random)};
  return bodies;
}

inline std::vector<int> random_keys(unsigned count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> keys(count);
  for (int& key : keys) key = static_cast<int>(random());
  return keys;
}

template <typename Work>
double milliseconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

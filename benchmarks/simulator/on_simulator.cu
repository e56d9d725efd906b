// Times each job as plain scalar host code and as kernels, in turns, and prints the medians.
// Given an argument, it sorts 2^20 keys and prints the process's peak memory.
#include <sys/resource.h>

#include <cmath>
#include <cstdio>

#include "work.hpp"

namespace {

__host__ __device__ inline void pull(const Body* bodies, Body* forces, unsigned i) {
  const Body own = bodies[i];
  Body force{};
  for (unsigned j = 0; j < body_count; ++j) {
    const Body other = bodies[j];
    const float x = other.x - own.x;
    const float y = other.y - own.y;
    const float z = other.z - own.z;
#ifdef __CUDA_ARCH__
    const float inverse = rsqrtf(x * x + y * y + z * z + 0.01F);
#else
    const float inverse = 1 / std::sqrt(x * x + y * y + z * z + 0.01F);
#endif
    const float scale = other.mass * inverse * inverse * inverse;
    force = {force.x + x * scale, force.y + y * scale, force.z + z * scale, 0};
  }
  forces[i] = force;
}

__host__ __device__ inline void exchange(int* keys, unsigned i, unsigned k, unsigned j) {
  const unsigned partner = i ^ j;
  if (partner < i) return;
  const int low = keys[i];
  const int high = keys[partner];
  if ((low > high) != ((i & k) == 0)) return;
  keys[i] = high;
  keys[partner] = low;
}

__global__ void pull_all(const Body* bodies, Body* forces) {
  pull(bodies, forces, blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void exchange_all(int* keys, unsigned k, unsigned j) {
  exchange(keys, blockIdx.x * blockDim.x + threadIdx.x, k, j);
}

template <typename Step>
void for_each_step(unsigned count, const Step& step) {
  for (unsigned k = 2; k <= count; k *= 2) {
    for (unsigned j = k / 2; j > 0; j /= 2) step(k, j);
  }
}

struct Times {
  double native = 0;
  double simulated = 0;
};

void require(bool holds) {
  if (!holds) std::abort();
}

Times all_pairs(unsigned /*round*/) {
  const std::vector<Body> bodies = random_bodies();
  std::vector<Body> expected(body_count);
  std::vector<Body> got(body_count);
  Body* memory = nullptr;
  cudaMalloc(&memory, 2 * body_count * sizeof(Body));
  cudaMemcpy(memory, bodies.data(), body_count * sizeof(Body), cudaMemcpyHostToDevice);
  const Times times{milliseconds_for([&] {
                      for (unsigned i = 0; i < body_count; ++i) {
                        pull(bodies.data(), expected.data(), i);
                      }
                    }),
                    milliseconds_for([&] {
                      pull_all<<<body_count / block_size, block_size>>>(memory,
                                                                        memory + body_count);
                      cudaDeviceSynchronize();
                    })};
  cudaMemcpy(got.data(), memory + body_count, body_count * sizeof(Body), cudaMemcpyDeviceToHost);
  cudaFree(memory);
  for (unsigned i = 0; i < body_count; ++i) require(std::abs(got[i].x - expected[i].x) < 0.05F);
  return times;
}

Times sort(unsigned count, unsigned round) {
  std::vector<int> keys = random_keys(count, round);
  std::vector<int> got(count);
  int* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(int));
  cudaMemcpy(memory, keys.data(), count * sizeof(int), cudaMemcpyHostToDevice);
  const Times times{milliseconds_for([&] {
                      for_each_step(count, [&](unsigned k, unsigned j) {
                        for (unsigned i = 0; i < count; ++i) exchange(keys.data(), i, k, j);
                      });
                    }),
                    milliseconds_for([&] {
                      for_each_step(count, [&](unsigned k, unsigned j) {
                        exchange_all<<<count / block_size, block_size>>>(memory, k, j);
                      });
                      cudaDeviceSynchronize();
                    })};
  cudaMemcpy(got.data(), memory, count * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(memory);
  require(got == keys && std::ranges::is_sorted(got));
  return times;
}

void report(const char* name, Times (*job)(unsigned)) {
  constexpr unsigned rounds = 21;
  std::vector<double> native;
  std::vector<double> simulated;
  for (unsigned round = 0; round < rounds; ++round) {
    const Times times = job(round);
    native.push_back(times.native);
    simulated.push_back(times.simulated);
  }
  std::ranges::sort(native);
  std::ranges::sort(simulated);
  std::printf("%s %.3f %.3f\n", name, native[rounds / 2], simulated[rounds / 2]);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc == 1) {
    report("all-pairs", all_pairs);
    report("bitonic", [](unsigned round) { return sort(key_count, round); });
    return 0;
  }
  const double seconds = sort(1U << 20U, 1).simulated / 1e3;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("2^20 keys: %.1f s, and a peak of %ld MiB\n", seconds, usage.ru_maxrss / 1024);
}

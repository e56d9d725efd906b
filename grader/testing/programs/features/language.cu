// Memory spaces, grids, calls and the maths library.
#include <cuda_fp16.h>

#include <cassert>
#include <cmath>
#include <numeric>

#include "../support.cuh"

__device__ int from_another_file(int value);
extern __device__ int shared_between_files;

namespace {

__constant__ float weights[4] = {1, 2, 3, 4};
__constant__ int offset;
__device__ int counter = 5;
__device__ int* counter_address = &counter;
__managed__ int both_sides;

__global__ void use_every_space(float* out) {
  extern __shared__ float tile[];
  float own[4];
  for (int i = 0; i < 4; ++i) own[(i + threadIdx.x) % 4] = weights[i];
  tile[threadIdx.x] = own[0];
  __syncthreads();
  out[threadIdx.x] = tile[3 - threadIdx.x] + offset + *counter_address;
  atomicAdd(&both_sides, 1);
}

__global__ void number_threads(unsigned* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned index = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[index] = index;
}

struct Mixed {
  char tag;
  double weight;
  short steps[3];
};

__device__ __noinline__ Mixed climb(Mixed from, int n) {
  if (n < 2) {
    from.weight += from.steps[n];
    return from;
  }
  return climb(climb(from, n - 1), n - 2);
}

struct Shape {
  __device__ virtual int corners() const = 0;
};
struct Triangle : Shape {
  __device__ int corners() const override { return 3; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__device__ int negated(int value) { return -value; }
__device__ int (*operations[2])(int) = {negated, from_another_file};

__global__ void call_around(Mixed start, int* out) {
  const Triangle triangle;
  const Square square;
  const Shape* shapes[2] = {&triangle, &square};
  const unsigned i = threadIdx.x;
  out[i] = static_cast<int>(climb(start, i).weight) * 100 +
           operations[i % 2](shapes[i / 2 % 2]->corners()) + shared_between_files;
}

__global__ void use_heap(int* out) {
  auto* values = new int[threadIdx.x + 1];
  for (unsigned i = 0; i <= threadIdx.x; ++i) values[i] = i;
  out[threadIdx.x] = values[threadIdx.x];
  delete[] values;
}

template <typename T>
struct Results {
  T of[16];
};

template <typename T>
__host__ __device__ Results<T> mathematics(T x) {
  return {{sin(x), cos(x), tan(x), exp(x / 8), log(x), pow(x, T(1.5)), sqrt(x), cbrt(x),
           atan2(x, T(2)), tanh(x), erf(x / 8), lgamma(x), fmod(x, T(0.75)), round(x),
           hypot(x, T(3)), asin(1 / (1 + x))}};
}

template <typename T>
__global__ void do_mathematics(Results<T>* out) {
  out[threadIdx.x] = mathematics(T(0.3125) + T(threadIdx.x) * T(0.125));
}

template <typename T>
void check_mathematics(double tolerance) {
  const OnDevice<Results<T>> out(64);
  do_mathematics<T><<<1, 64>>>(out);
  const auto got = out.fetch();
  for (int i = 0; i < 64; ++i) {
    const Results<double> expected = mathematics(0.3125 + i * 0.125);
    for (int k = 0; k < 16; ++k) {
      EXPECT(std::abs(got[i].of[k] - expected.of[k]) <= tolerance * (1 + std::abs(expected.of[k])));
    }
  }
}

// So large an angle takes the library's slow path, with its table and its local array.
__global__ void far_sine(double x, double* out) { *out = sin(x); }

__global__ void half_pairs(float* out) {
  const __half2 pair = __floats2half2_rn(static_cast<float>(threadIdx.x), 0.5F);
  const __half2 result = __hfma2(pair, pair, __float2half2_rn(1));
  out[threadIdx.x] =
      __low2float(result) + __high2float(result) + __half2float(hsqrt(__float2half(4)));
}

__global__ void speak(const char* word) {
  assert(word != nullptr);
  printf("%s %3d|%-5.2f|%llx|%c|%e|%%\n", word, threadIdx.x, 1.5 * threadIdx.x, 0x123456789ULL,
         'a' + threadIdx.x, 1e10F);
}

}  // namespace

SCENARIO(memory_spaces) {
  const int ten = 10;
  OK(cudaMemcpyToSymbol(offset, &ten, sizeof ten));
  both_sides = 100;
  const OnDevice<float> out(4);
  use_every_space<<<1, 4, 4 * sizeof(float)>>>(out);
  EXPECT((out.fetch() == std::vector<float>{17, 18, 19, 16}));
  EXPECT(both_sides == 104);
  int seen = 0;
  OK(cudaMemcpyFromSymbol(&seen, counter, sizeof seen));
  EXPECT(seen == 5);
}

SCENARIO(three_dimensions) {
  std::vector<unsigned> expected(2 * 3 * 4 * 5 * 3 * 7);
  std::iota(expected.begin(), expected.end(), 0);
  const OnDevice<unsigned> out(expected.size());
  number_threads<<<dim3(2, 3, 4), dim3(5, 3, 7)>>>(out);
  EXPECT(out.fetch() == expected);
}

SCENARIO(calls) {
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
  const OnDevice<int> out(6);
  call_around<<<1, 6>>>({'a', 0, {0, 1, 9}}, out);
  EXPECT((out.fetch() == std::vector<int>{4, 113, 103, 215, 304, 513}));
}

SCENARIO(heap) {
  const OnDevice<int> out(40);
  use_heap<<<1, 40>>>(out);
  EXPECT(out.fetch()[39] == 39);
}

SCENARIO(mathematics) {
  check_mathematics<float>(1e-3);  // Wide enough for a fast-math build's tangent.
  check_mathematics<double>(1e-14);
  const OnDevice<double> out(1);
  far_sine<<<1, 1>>>(1e22, out);
  EXPECT(std::abs(out.fetch()[0] - std::sin(1e22)) < 1e-15);
}

SCENARIO(halves) {
  const OnDevice<float> out(4);
  half_pairs<<<1, 4>>>(out);
  EXPECT((out.fetch() == std::vector<float>{4.25, 5.25, 8.25, 13.25}));
}

SCENARIO(printing) { speak<<<1, 2>>>(OnDevice<char>({'h', 'i', 0})); }

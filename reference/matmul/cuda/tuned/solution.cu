// The matrix product with CUDA, version 4: larger tiles, and loads that overlap the arithmetic.
//
// Before: a thread did 16 multiply-adds for 8 reads of shared memory, and waited for each slab.
// Changes: a thread sums 8 by 8 elements, which is 64 multiply-adds for 4 reads of a float4. The
//   next slab is fetched into registers while this one is used, and shared memory has room for
//   both. The matrices are padded on the device, so that the kernel has no edges to test for.
// Launch: a block of 256 threads for each tile of 128 by 128.
// Barrier: one for each slab. It publishes the slab just stored, and frees the one just read.
// Remaining cost: the reads of shared memory, which take issue slots from the multiply-adds.
#include <iostream>

#include "device.cuh"
#include "matmul.hpp"

namespace {

constexpr unsigned tile = 128;
constexpr unsigned half = tile / 2;
constexpr unsigned depth = 16;  // Of a slab, along k.
constexpr unsigned block_threads = 256;

// A's part is turned over, so that a thread's rows lie side by side. Its 4 spare columns spread the
// stores that turn it over the banks.
struct alignas(16) Slab {
  float a[depth][tile + 4];
  float b[depth][tile];
};

__device__ float4 load4(const float* from) { return *reinterpret_cast<const float4*>(from); }

__device__ void store4(float* to, float4 values) { *reinterpret_cast<float4*>(to) = values; }

// One thread's share of a slab, on its way from global to shared memory.
struct Share {
  float4 a[2];
  float4 b[2];

  __device__ void fetch(const float* a_slab, const float* b_slab, unsigned n, unsigned k) {
    for (unsigned i = 0; i < 2; ++i) {
      a[i] = load4(a_slab + ((threadIdx.x / 4 + (i * half)) * k) + (threadIdx.x % 4 * 4));
      b[i] = load4(b_slab + ((threadIdx.x / 32 + (i * depth / 2)) * n) + (threadIdx.x % 32 * 4));
    }
  }

  __device__ void put(Slab& slab) const {
    const unsigned p = threadIdx.x % 4 * 4;
    for (unsigned i = 0; i < 2; ++i) {
      const unsigned row = (threadIdx.x / 4) + (i * half);
      slab.a[p][row] = a[i].x;
      slab.a[p + 1][row] = a[i].y;
      slab.a[p + 2][row] = a[i].z;
      slab.a[p + 3][row] = a[i].w;
      store4(&slab.b[(threadIdx.x / 32) + (i * depth / 2)][threadIdx.x % 32 * 4], b[i]);
    }
  }
};

// A thread's 8 rows, and its 8 columns, are two runs of 4 that are half a tile apart. So
// neighbouring threads read neighbouring float4s.
__device__ void read_runs(const float* from, float (&to)[8]) {
  for (unsigned run = 0; run < 2; ++run) {
    const float4 values = load4(from + (run * half));
    to[4 * run] = values.x;
    to[(4 * run) + 1] = values.y;
    to[(4 * run) + 2] = values.z;
    to[(4 * run) + 3] = values.w;
  }
}

__global__ void __launch_bounds__(block_threads, 2)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
             unsigned n, unsigned k) {
  __shared__ Slab slabs[2];
  // A warp is 4 threads down and 8 across.
  const unsigned warp = threadIdx.x / 32;
  const unsigned top = 4 * ((warp / 2 * 4) + (threadIdx.x % 32 / 8));
  const unsigned left = 4 * ((warp % 2 * 8) + (threadIdx.x % 8));
  a += blockIdx.y * tile * k;
  b += blockIdx.x * tile;

  Share share;
  share.fetch(a, b, n, k);
  float sums[8][8] = {};
  for (unsigned start = 0; start < k; start += depth) {
    Slab& slab = slabs[start / depth % 2];
    share.put(slab);
    __syncthreads();
    if (const unsigned next = start + depth; next < k) share.fetch(a + next, b + (next * n), n, k);
#pragma unroll
    for (unsigned p = 0; p < depth; ++p) {
      float of_a[8];
      float of_b[8];
      read_runs(&slab.a[p][top], of_a);
      read_runs(&slab.b[p][left], of_b);
      for (unsigned i = 0; i < 8; ++i) {
        for (unsigned j = 0; j < 8; ++j) sums[i][j] += of_a[i] * of_b[j];
      }
    }
  }

#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    float* row = c + (((blockIdx.y * tile) + top + (i / 4 * half) + (i % 4)) * n) +
                 (blockIdx.x * tile) + left;
    store4(row, {sums[i][0], sums[i][1], sums[i][2], sums[i][3]});
    store4(row + half, {sums[i][4], sums[i][5], sums[i][6], sums[i][7]});
  }
}

struct Size {
  unsigned rows;
  unsigned columns;

  [[nodiscard]] std::size_t count() const { return std::size_t{rows} * columns; }
};

unsigned round_up(unsigned size, unsigned unit) {
  return size == 0 ? unit : (size + unit - 1) / unit * unit;
}

// Copies the top left corner, `part`, between matrices whose rows differ in length.
void copy_corner(float* to, unsigned to_columns, const float* from, unsigned from_columns,
                 Size part) {
  if (to_columns == from_columns) return copy_array(to, from, part.count());
  check(cudaMemcpy2D(to, to_columns * sizeof(float), from, from_columns * sizeof(float),
                     part.columns * sizeof(float), part.rows, cudaMemcpyDefault),
        "copying a matrix");
}

const float* upload_padded(DeviceArray<float>& buffer, const float* matrix, Size size,
                           Size padded) {
  float* on_device = buffer.reserve(padded.count());
  if (size.count() != padded.count())
    check(cudaMemset(on_device, 0, padded.count() * sizeof(float)), "padding a matrix");
  if (size.count() > 0) copy_corner(on_device, padded.columns, matrix, size.columns, size);
  return on_device;
}

// The contract's functions take no context, so what lasts between calls has to live here.
struct {
  DeviceArray<float> a;
  DeviceArray<float> b;
  DeviceArray<float> c;
} buffers;

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { buffers = {}; }

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) try {
  if (m == 0 || n == 0) return 0;
  const Size padded{round_up(m, tile), round_up(n, tile)};
  const unsigned padded_k = round_up(k, depth);
  const float* device_a = upload_padded(buffers.a, a, {m, k}, {padded.rows, padded_k});
  const float* device_b = upload_padded(buffers.b, b, {k, n}, {padded_k, padded.columns});
  float* device_c = buffers.c.reserve(padded.count());
  multiply<<<dim3(padded.columns / tile, padded.rows / tile), block_threads>>>(
      device_a, device_b, device_c, padded.columns, padded_k);
  check(cudaGetLastError(), "launching the product");
  copy_corner(c, n, device_c, padded.columns, {m, n});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

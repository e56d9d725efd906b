// The matrix product with CUDA, version 4: larger tiles, and loads that overlap the arithmetic.
//
// Before: a thread did 16 multiply-adds for 8 reads of shared memory, and waited for each slab.
// Changes: a thread sums 8 by 8 elements, which is 64 multiply-adds for 4 reads of a float4. Every
//   read starts a step before its values are needed: the next slab comes from global memory while
//   this one is used, and the next row of the slab from shared memory while this row is. The
//   matrices are padded on the device, so that the kernel has no edges to test for.
// Launch: a block of 256 threads for each tile of 128 by 128.
// Barrier: one for each slab. It publishes the slab just stored, and frees the one just read.
// Remaining cost: the reads of shared memory, which take issue slots from the multiply-adds.
#include <iostream>

#include "device.cuh"
#include "matmul.hpp"

namespace {

constexpr unsigned tile = 128;
constexpr unsigned depth = 8;  // Of a slab, along k.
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
  float4 a;
  float4 b;

  __device__ void put(Slab& slab) const {
    const unsigned p = threadIdx.x % 2 * 4;
    const unsigned row = threadIdx.x / 2;
    slab.a[p][row] = a.x;
    slab.a[p + 1][row] = a.y;
    slab.a[p + 2][row] = a.z;
    slab.a[p + 3][row] = a.w;
    store4(&slab.b[threadIdx.x / 32][threadIdx.x % 32 * 4], b);
  }
};

// A warp is 4 threads down and 8 across. A thread's 8 rows, and its 8 columns, are two runs of 4
// that lie this far apart. So neighbouring threads read neighbouring float4s.
constexpr unsigned row_gap = 4 * 4;
constexpr unsigned column_gap = 4 * 8;

__device__ void read_runs(const float* from, unsigned gap, float (&to)[8]) {
  for (unsigned run = 0; run < 2; ++run) {
    const float4 values = load4(from + (run * gap));
    to[4 * run] = values.x;
    to[(4 * run) + 1] = values.y;
    to[(4 * run) + 2] = values.z;
    to[(4 * run) + 3] = values.w;
  }
}

// What a thread needs of one column of A and one row of B.
struct Factors {
  float a[8];
  float b[8];

  __device__ void read(const Slab& slab, unsigned p, unsigned top, unsigned left) {
    read_runs(&slab.a[p][top], row_gap, a);
    read_runs(&slab.b[p][left], column_gap, b);
  }

  // Every other row goes backwards, so each multiply-add shares a factor with the one before it.
  // The GPU keeps that one at hand, which spares it a read of its registers.
  __device__ void add_products(float (&sums)[8][8]) const {
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
#pragma unroll
      for (unsigned step = 0; step < 8; ++step) {
        const unsigned j = i % 2 == 0 ? step : 7 - step;
        sums[i][j] += a[i] * b[j];
      }
    }
  }
};

__global__ void __launch_bounds__(block_threads, 2)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
             unsigned n, unsigned k) {
  __shared__ Slab slabs[2];
  const unsigned warp = threadIdx.x / 32;
  const unsigned lane = threadIdx.x % 32;
  const unsigned top = (warp / 2 * 2 * row_gap) + (4 * (lane / 8));
  const unsigned left = (warp % 2 * 2 * column_gap) + (4 * (lane % 8));
  // Where this thread's share of the first slab is.
  a += (((blockIdx.y * tile) + (threadIdx.x / 2)) * k) + (threadIdx.x % 2 * 4);
  b += (blockIdx.x * tile) + (warp * n) + (lane * 4);

  Share{load4(a), load4(b)}.put(slabs[0]);
  __syncthreads();
  Factors factors[2];
  factors[0].read(slabs[0], 0, top, left);
  float sums[8][8] = {};
  unsigned current = 0;
  for (unsigned next = depth; next <= k; next += depth) {
    // After the last slab there is no next one. Fetching the last again is cheaper than a branch.
    if (next < k) {
      a += depth;
      b += depth * n;
    }
    const Share share{load4(a), load4(b)};
#pragma unroll
    for (unsigned p = 0; p < depth; ++p) {
      if (p == depth - 1) {
        current ^= 1U;
        share.put(slabs[current]);
        __syncthreads();
      }
      factors[(p + 1) % 2].read(slabs[current], (p + 1) % depth, top, left);
      factors[p % 2].add_products(sums);
    }
  }

#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    float* row = c + (((blockIdx.y * tile) + top + (i / 4 * row_gap) + (i % 4)) * n) +
                 (blockIdx.x * tile) + left;
    store4(row, {sums[i][0], sums[i][1], sums[i][2], sums[i][3]});
    store4(row + column_gap, {sums[i][4], sums[i][5], sums[i][6], sums[i][7]});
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

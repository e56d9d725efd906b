// The sparse product with CUDA, version 3: as many entries for each warp.
//
// Before: work was shared out by rows, so lanes idled in short rows, and long ones ran on alone.
// Changes: a warp takes a stretch of 256 entries. It first multiplies them with no regard to rows,
//   which reads the matrix in order at full speed, and keeps the terms in shared memory. Then it
//   adds up the rows that start there: a lane for a short one, and all lanes for a longer one. What
//   belongs to a row that started earlier is a carry, which a second kernel adds.
// Launch: one large block for each multiprocessor, which takes neighbouring stretches. Neighbouring
//   rows mostly use the same part of x, so that part stays in the first-level cache.
// Barriers: only within a warp, after its terms are stored and after they are read.
// Remaining cost: 8 bytes of the matrix for each entry, and the scattered reads of x.
#include <algorithm>
#include <iostream>

#include "device.cuh"
#include "spmv.hpp"

namespace {

constexpr unsigned block_threads = 1024;
constexpr unsigned block_warps = block_threads / 32;
constexpr unsigned small_block_threads = 256;
constexpr unsigned lane_entries = 8;
constexpr unsigned stretch_entries = 32 * lane_entries;
constexpr unsigned longest_short_row = 32;

struct Stretches {
  unsigned count;
  unsigned*
      first_row;  // The first that starts in each or after it. There is one more than `count`.
  float* carry;
};

__global__ void find_first_rows(CsrMatrix a, Stretches stretches) {
  const unsigned s = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (s > stretches.count) return;
  unsigned low = 0;
  for (unsigned high = a.rows; low < high;) {
    const unsigned middle = (low + high) / 2;
    if (a.row_start[middle] < s * stretch_entries) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  stretches.first_row[s] = low;
}

// Every lane gets the sum.
__device__ float sum_over_warp(float sum) {
  for (unsigned apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
  return sum;
}

// One spare word in 32 keeps lanes whose rows are 16 or 32 apart out of one another's banks.
__device__ unsigned padded(unsigned index) { return index + (index / 32); }

// Each lane gets the sum of its own range of the terms.
__device__ float sum_of_range(const float* terms, unsigned from, unsigned to) {
  const unsigned lane = threadIdx.x % 32;
  const bool is_long = to - from > longest_short_row;
  float sum = 0;
  for (unsigned e = is_long ? to : from; e < to; ++e) sum += terms[padded(e)];
  for (unsigned waiting = __ballot_sync(~0U, is_long); waiting != 0; waiting &= waiting - 1) {
    const unsigned owner = __ffs(waiting) - 1;
    const unsigned stop = __shfl_sync(~0U, to, owner);
    float part = 0;
    for (unsigned e = __shfl_sync(~0U, from, owner) + lane; e < stop; e += 32)
      part += terms[padded(e)];
    part = sum_over_warp(part);
    if (lane == owner) sum = part;
  }
  return sum;
}

__global__ void __launch_bounds__(block_threads, 1)
    multiply(CsrMatrix a, unsigned entries, Stretches stretches, const float* x, float* y) {
  __shared__ float all_terms[block_warps][stretch_entries + lane_entries];
  float* terms = all_terms[threadIdx.x / 32];
  const unsigned lane = threadIdx.x % 32;
  const unsigned share = (stretches.count + gridDim.x - 1) / gridDim.x;
  const unsigned end = min((blockIdx.x + 1) * share, stretches.count);

  for (unsigned s = (blockIdx.x * share) + (threadIdx.x / 32); s < end; s += block_warps) {
    // Many loads are issued before any is needed. The matrix is read as a stream, so that it does
    // not push x out of the cache.
    const unsigned start = s * stretch_entries;
    const unsigned first = stretches.first_row[s];
    const unsigned last = stretches.first_row[s + 1];
    unsigned columns[lane_entries];
    float values[lane_entries];
    for (unsigned i = 0; i < lane_entries; ++i) {
      const unsigned e = start + (32 * i) + lane;
      columns[i] = e < entries ? __ldcs(a.column + e) : 0;
      values[i] = e < entries ? __ldcs(a.value + e) : 0;
    }
    const auto offset_of = [&](unsigned row) {
      return min(a.row_start[min(row, last)] - start, stretch_entries);
    };
    unsigned from = offset_of(first + lane);
    unsigned to = offset_of(first + lane + 1);
    for (unsigned i = 0; i < lane_entries; ++i) {
      if (start + (32 * i) + lane < entries) values[i] *= __ldg(x + columns[i]);
    }

    const unsigned carried = __shfl_sync(~0U, from, 0);
    float carry = 0;
    for (unsigned i = 0; i < lane_entries; ++i) {
      terms[padded((32 * i) + lane)] = values[i];
      if ((32 * i) + lane < carried) carry += values[i];
    }
    carry = sum_over_warp(carry);
    if (lane == 0) stretches.carry[s] = carry;
    __syncwarp();

    for (unsigned base = first; base < last; base += 32) {
      const unsigned next_from = offset_of(base + 32 + lane);
      const unsigned next_to = offset_of(base + 33 + lane);
      const float sum = sum_of_range(terms, from, to);
      if (base + lane < last) y[base + lane] = sum;
      from = next_from;
      to = next_to;
    }
    __syncwarp();
  }
}

// A long row has a carry from each stretch that it crosses.
__global__ void add_carries(Stretches stretches, float* y) {
  const unsigned s = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (s > 0 && s < stretches.count) atomicAdd(&y[stretches.first_row[s] - 1], stretches.carry[s]);
}

template <typename T>
const T* upload(DeviceArray<T>& buffer, const T* from, std::size_t count) {
  T* to = buffer.reserve(count);
  copy_array(to, from, count);
  return to;
}

struct Buffers {
  DeviceArray<std::uint32_t> row_start;
  DeviceArray<std::uint32_t> column;
  DeviceArray<float> value;
  DeviceArray<float> now;
  DeviceArray<float> next;
  DeviceArray<unsigned> first_row;
  DeviceArray<float> carry;
};

// The contract's functions take no context, so what lasts between calls has to live here.
Buffers buffers;
int multiprocessors = 0;

}  // namespace

int setup() try {
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0),
        "asking about the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { buffers = {}; }

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) try {
  if (a.rows == 0) return 0;
  const std::uint32_t entries = a.row_start[a.rows];
  const CsrMatrix on_device{a.rows, a.columns, upload(buffers.row_start, a.row_start, a.rows + 1),
                            upload(buffers.column, a.column, entries),
                            upload(buffers.value, a.value, entries)};
  float* now = buffers.now.reserve(a.columns);
  float* next = buffers.next.reserve(a.rows);
  copy_array(now, x, a.columns);
  const unsigned count = (entries / stretch_entries) + 1;  // Empty rows may start at the very end.
  const Stretches stretches{count, buffers.first_row.reserve(count + 1),
                            buffers.carry.reserve(count)};
  const unsigned small_blocks = (count / small_block_threads) + 1;
  const unsigned blocks = std::min<unsigned>(multiprocessors, (count / block_warps) + 1);
  find_first_rows<<<small_blocks, small_block_threads>>>(on_device, stretches);
  check(cudaGetLastError(), "launching the search");
  for (; products > 0; --products, std::swap(now, next)) {
    multiply<<<blocks, block_threads>>>(on_device, entries, stretches, now, next);
    check(cudaGetLastError(), "launching a product");
    add_carries<<<small_blocks, small_block_threads>>>(stretches, next);
    check(cudaGetLastError(), "launching its carries");
  }
  copy_array(y, now, a.rows);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

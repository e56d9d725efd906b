// Values that were never written, and barriers that not every thread reaches.
#include "../support.cuh"

namespace {

__global__ void accumulate(float* sums) {
  sums[threadIdx.x] += 1;  // fresh_global: uninitialized
}

__global__ void tally(int* bins) {
  atomicAdd(&bins[threadIdx.x % 4], 1);  // fresh_bins: uninitialized
}

__global__ void sum_tile(int* out, unsigned n, bool bug) {
  __shared__ int tile[64];
  if (threadIdx.x < n || !bug) tile[threadIdx.x] = threadIdx.x < n ? 1 : 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    out[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + 32];  // partial_tile: uninitialized
  }
}

__global__ void sum_row(const int* in, int* out, bool bug) {
  int sum[2];
  if (!bug) sum[in[0]] = 0;
  for (int i = 0; i < 4; ++i) sum[in[0]] += in[i];  // fresh_variable: uninitialized
  *out = sum[in[0]];
}

__global__ void look_up(const unsigned* indices, const int* table, int* out) {
  const unsigned index = __shfl_xor_sync(~0U, indices[threadIdx.x], 1);
  out[threadIdx.x] = table[index & 3U];  // shuffled_index: uninitialized
}

struct alignas(8) Padded {
  char tag;
  int value;
};

__global__ void make_padded(Padded* out) {
  out[threadIdx.x].tag = 1;
  out[threadIdx.x].value = 2;
}

__global__ void use_padded(const Padded* in, Padded* copy, int* out, bool bug) {
  __shared__ unsigned long long words[32];
  words[threadIdx.x] = reinterpret_cast<const unsigned long long*>(in)[threadIdx.x];
  __syncthreads();
  const unsigned long long word = words[31 - threadIdx.x];
  copy[threadIdx.x] = in[threadIdx.x];
  if (((word >> (bug ? 8 : 0)) & 0xFFU) == 1) out[threadIdx.x] = 1;  // padding: uninitialized
}

__global__ void half_wait(int* out, bool bug) {
  if (threadIdx.x < 32 || !bug) __syncthreads();  // skipped_barrier: barrier-divergence
  out[threadIdx.x] = 1;                           // skipped_barrier: other
}

__global__ void two_barriers(int* out, bool bug) {
  if (threadIdx.x < 32 || !bug) {
    out[threadIdx.x] = 1;
    __syncthreads();  // either_barrier: barrier-divergence
  } else {
    __syncthreads();  // either_barrier: other
    out[threadIdx.x] = 2;
  }
}

__global__ void uneven_loop(int* out, unsigned n, bool bug) {
  int sum = 0;
  for (unsigned i = bug ? threadIdx.x : 0; i < n; i += blockDim.x) {
    sum += i;
    __syncthreads();  // uneven_loop: barrier-divergence
  }
  out[threadIdx.x] = sum;  // uneven_loop: other
}

// Those that return early have stored something, and the loop's barrier leads to that store too.
template <bool Bug>
__global__ void leave_early(int* out, unsigned n) {
  for (unsigned active = n; active > 0; active /= 2) {
    if (threadIdx.x >= active) {
      out[threadIdx.x] = 0;
      if constexpr (Bug) {
        break;
      } else {
        return;
      }
    }
    __syncthreads();  // early_return: barrier-divergence
  }
  out[threadIdx.x] = 1;  // early_return: other
}

}  // namespace

SCENARIO(fresh_global) {
  const OnDevice<float> sums(32);
  OK(cudaMemset(sums, 0, bug ? 32 : 32 * sizeof(float)));
  accumulate<<<1, 32>>>(sums);
}

SCENARIO(fresh_bins) {
  int* bins = nullptr;
  OK(cudaMallocManaged(&bins, 4 * sizeof *bins));
  for (int i = 0; i < (bug ? 3 : 4); ++i) bins[i] = 0;
  tally<<<1, 32>>>(bins);
  cudaFree(bins);
}

SCENARIO(partial_tile) { sum_tile<<<1, 64>>>(OnDevice<int>(32), 50, bug); }

SCENARIO(fresh_variable) { sum_row<<<1, 1>>>(OnDevice<int>(4, 1), OnDevice<int>(1), bug); }

SCENARIO(shuffled_index) {
  const OnDevice<unsigned> indices(32);
  OK(cudaMemset(indices, 0, (bug ? 31 : 32) * sizeof(unsigned)));
  look_up<<<1, 32>>>(indices, OnDevice<int>(4, 1), OnDevice<int>(32));
}

SCENARIO(padding) {
  const OnDevice<Padded> made(32);
  const OnDevice<Padded> copy(32);
  make_padded<<<1, 32>>>(made);
  use_padded<<<1, 32>>>(made, copy, OnDevice<int>(32, 0), bug);
  EXPECT(copy.fetch()[3].value == 2);
}

SCENARIO(skipped_barrier) { half_wait<<<1, 64>>>(OnDevice<int>(64), bug); }

SCENARIO(either_barrier) { two_barriers<<<1, 64>>>(OnDevice<int>(64), bug); }

SCENARIO(uneven_loop) { uneven_loop<<<1, 64>>>(OnDevice<int>(64), 96, bug); }

SCENARIO(early_return) {
  (bug ? leave_early<true> : leave_early<false>)<<<1, 64>>>(OnDevice<int>(64), 40);
}

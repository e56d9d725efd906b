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

__global__ void total_of(const int* values, int count, int* total) {
  for (int i = 0; i < count; ++i) *total += values[i];  // unwritten_heap: uninitialized
}

__global__ void add_to(int* total) {
  atomicAdd(total, 1);  // unwritten_variable: uninitialized
}

__global__ void twice(int* values) {
  values[threadIdx.x] *= 2;  // unwritten_pinned: uninitialized
}

__global__ void is_bright(const unsigned char* pixels, int* out) { *out = pixels[0] > 200 ? 1 : 0; }

// With 16 values, the lanes that read from beyond them compute sums that nothing uses.
__global__ void sum_warp(int* out, unsigned count) {
  if (threadIdx.x >= count) return;
  int sum = 1;
  for (int offset = 8; offset > 0; offset /= 2) {
    sum += __shfl_down_sync(0xFFFFFFFFU, sum, offset);  // exited_lane: uninitialized
  }
  if (threadIdx.x == 0) *out = sum;  // exited_lane: other
}

__device__ void meet() { __syncthreads(); }

__global__ void meet_twice(int* out, unsigned count) {
  if (threadIdx.x < count) meet();  // helper_barrier: barrier-divergence
  out[threadIdx.x] = 1;
  meet();  // helper_barrier: other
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

SCENARIO(unwritten_heap) {
  int* values = static_cast<int*>(std::malloc(5000 * sizeof(int)));
  int* zeros = static_cast<int*>(std::calloc(100'000, sizeof(int)));
  for (int i = 0; i < 4999; ++i) values[i] = zeros[i];
  const OnDevice<int> copy(5000);
  OK(cudaMemcpy(copy, values, 5000 * sizeof(int), cudaMemcpyHostToDevice));
  total_of<<<1, 1>>>(copy + 4990, bug ? 10 : 9, OnDevice<int>(1, 0));
  std::free(zeros);
  std::free(values);
}

SCENARIO(unwritten_variable) {
  int total;
  if (!bug) total = 0;
  const OnDevice<int> copy(1);
  OK(cudaMemcpy(copy, &total, sizeof total, cudaMemcpyHostToDevice));
  add_to<<<1, 1>>>(copy);

  // These bytes look like an unwritten variable's.
  const unsigned char pixels[4] = {254, 254, 254, 254};
  const OnDevice<unsigned char> image(4);
  OK(cudaMemcpy(image, pixels, sizeof pixels, cudaMemcpyHostToDevice));
  is_bright<<<1, 1>>>(image, copy);
}

SCENARIO(unwritten_pinned) {
  const Pinned<int> values(2);
  values[0] = 1;
  const OnDevice<int> copy(2);
  OK(cudaMemcpy(copy, values, 2 * sizeof(int), cudaMemcpyHostToDevice));
  twice<<<1, bug ? 2 : 1>>>(copy);
}

SCENARIO(exited_lane) { sum_warp<<<1, 32>>>(OnDevice<int>(1), bug ? 12 : 16); }

SCENARIO(helper_barrier) { meet_twice<<<1, 64>>>(OnDevice<int>(64), bug ? 32 : 64); }

SCENARIO(refused) {
  twice<<<1, bug ? 2048 : 2>>>(OnDevice<int>(2, 1));  // refused: refused-launch
}

SCENARIO(pinned_leak) {
  void* memory = nullptr;
  OK(cudaMallocHost(&memory, 64));  // pinned_leak: leak
  if (!bug) OK(cudaFreeHost(memory));
}

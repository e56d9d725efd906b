// Accesses that nothing orders, and the ways in which correct code orders them.
#include "../support.cuh"

namespace {

__global__ void reverse(int* out, bool bug) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;  // missing_barrier: other
  if (!bug) __syncthreads();
  out[threadIdx.x] = tile[127 - threadIdx.x];  // missing_barrier: race
}

__global__ void reuse_tile(int* out, bool bug) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < 3; ++round) {
    tile[threadIdx.x] = round;  // reused_tile: other
    __syncthreads();
    sum += tile[63 - threadIdx.x];  // reused_tile: race
    if (!bug) __syncthreads();
  }
  out[threadIdx.x] = sum;
}

__global__ void sum_in_step(int* out, bool bug) {
  __shared__ volatile int tile[32];
  tile[threadIdx.x] = 1;
  __syncwarp();
  for (unsigned stride = 16; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) {
      tile[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + stride];  // warp_in_step: race
    }
    if (!bug) __syncwarp();
  }
  if (threadIdx.x == 0) *out = tile[0];
}

__global__ void swap_halves(int* out, bool bug) {
  __shared__ int tile[32];
  const unsigned half = threadIdx.x < 16 ? 0xFFFFU : 0xFFFF0000U;
  tile[threadIdx.x] = threadIdx.x;  // half_warps: other
  __syncwarp(half);
  out[threadIdx.x] = tile[threadIdx.x ^ (bug ? 16 : 8)];  // half_warps: race
}

__global__ void count(int* total, bool bug) {
  if (threadIdx.x != 0) return;
  if (bug) *total += 1;  // lost_update: race
  if (!bug) atomicAdd(total, 1);
}

__global__ void smooth(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int next = in[(i + 1) % n];  // in_place: race
  __syncthreads();
  out[i] = next;  // in_place: other
}

__global__ void set_flag(int* flag, bool bug) {
  *flag = bug ? threadIdx.x : 1;  // same_value: race
}

__global__ void set_and_use(int* out, bool bug) {
  __shared__ int limit;
  limit = 5;  // same_value_read: other
  if (!bug) __syncthreads();
  out[threadIdx.x] = *static_cast<volatile int*>(&limit) + limit;  // same_value_read: race
}

__global__ void set_bytes(char* out, bool bug) {
  const unsigned i = bug ? threadIdx.x / 2 : threadIdx.x;
  out[i] = static_cast<char>(threadIdx.x);  // neighbouring_bytes: race
}

__global__ void histogram(int* out, bool bug) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 4], 1);  // early_read: other
  if (!bug) __syncthreads();
  if (threadIdx.x < 4) out[threadIdx.x] = bins[threadIdx.x];  // early_read: race
}

__global__ void with_lock(int* lock, int* total, bool bug) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (!bug) __threadfence();
  *total += 1;  // lock: race
  if (!bug) __threadfence();
  atomicExch(lock, 0);
}

__global__ void last_block_sums(int* parts, unsigned* ticket, int* total, bool bug) {
  __shared__ bool is_last;
  if (threadIdx.x == 5) parts[blockIdx.x] = blockIdx.x;  // last_block: other
  if (!bug) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(ticket, 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last || threadIdx.x >= gridDim.x) return;
  const int part = parts[threadIdx.x];  // last_block: race
  atomicAdd(total, part);
  if (threadIdx.x == 0) *ticket = 0;
}

__global__ void hand_over(int* data, volatile int* flag, int* out, bool bug) {
  if (blockIdx.x == 1) {
    *data = 42;  // flag: other
    if (bug) __threadfence_block();
    if (!bug) __threadfence();
    *flag = 1;
    return;
  }
  while (*flag == 0) {
  }
  __threadfence();
  *out = *data;  // flag: race
}

__global__ void raise_maximum(int* maximum, bool bug) {
  const int mine = blockIdx.x * blockDim.x + threadIdx.x;
  int seen = *maximum;                      // compare_and_swap: other
  if (bug && seen < mine) *maximum = mine;  // compare_and_swap: race
  while (!bug && seen < mine) seen = atomicCAS(maximum, seen, mine);
}

}  // namespace

SCENARIO(missing_barrier) { reverse<<<1, 128>>>(OnDevice<int>(128), bug); }

SCENARIO(reused_tile) { reuse_tile<<<1, 64>>>(OnDevice<int>(64), bug); }

SCENARIO(warp_in_step) { sum_in_step<<<1, 32>>>(OnDevice<int>(1), bug); }

SCENARIO(half_warps) { swap_halves<<<1, 32>>>(OnDevice<int>(32), bug); }

SCENARIO(lost_update) { count<<<8, 32>>>(OnDevice<int>(1, 0), bug); }

SCENARIO(in_place) {
  const OnDevice<int> in(128, 1);
  const OnDevice<int> out(128);
  smooth<<<2, 64>>>(in, bug ? in : out, 128);
}

SCENARIO(same_value) { set_flag<<<4, 64>>>(OnDevice<int>(1, 0), bug); }

SCENARIO(same_value_read) { set_and_use<<<1, 64>>>(OnDevice<int>(64), bug); }

SCENARIO(neighbouring_bytes) { set_bytes<<<1, 64>>>(OnDevice<char>(64), bug); }

SCENARIO(early_read) { histogram<<<1, 128>>>(OnDevice<int>(4), bug); }

SCENARIO(lock) {
  const OnDevice<int> total(1, 0);
  with_lock<<<3, 48>>>(OnDevice<int>(1, 0), total, bug);
  EXPECT(bug || total.fetch()[0] == 144);
}

SCENARIO(last_block) {
  const OnDevice<int> total(1, 0);
  last_block_sums<<<40, 64>>>(OnDevice<int>(40, 0), OnDevice<unsigned>(1, 0), total, bug);
  EXPECT(bug || total.fetch()[0] == 780);
}

SCENARIO(flag) {
  const OnDevice<int> out(1);
  hand_over<<<2, 1>>>(OnDevice<int>(1, 0), OnDevice<int>(1, 0), out, bug);
  EXPECT(bug || out.fetch()[0] == 42);
}

SCENARIO(compare_and_swap) {
  const OnDevice<int> maximum(1, 0);
  raise_maximum<<<3, 64>>>(maximum, bug);
  EXPECT(bug || maximum.fetch()[0] == 191);
}

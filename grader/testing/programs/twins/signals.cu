// Volatile accesses, scopes, locks and asynchronous copies.
#include <cuda_pipeline.h>

#include "../support.cuh"

namespace {

__global__ void count_volatile(volatile int* total, bool bug) {
  if (bug) *total = *total + 1;  // volatile_update: race
  if (!bug) atomicAdd(const_cast<int*>(total), 1);
}

__global__ void volatile_maximum(volatile int* largest, bool bug) {
  const int mine = blockIdx.x + 1;
  if (*largest >= mine) return;
  if (bug) *largest = mine;  // volatile_maximum: race
  if (!bug) atomicMax(const_cast<int*>(largest), mine);
}

__device__ int peek(const volatile int* flag) { return *flag; }

// Each block waits for the one before. Only the writer has a fence.
__global__ void chained_scan(volatile int* sums, volatile int* turn, bool bug) {
  int rounds = 0;
  while (peek(turn) != blockIdx.x && ++rounds != 0) {
  }
  const int before = blockIdx.x == 0 ? 0 : sums[blockIdx.x - 1];  // scan_flag: race
  sums[blockIdx.x] = before + 1;                                  // scan_flag: other
  if (!bug) __threadfence();
  *turn = blockIdx.x + 1;
}

// A value that is its own flag needs no fence.
__global__ void packed_scan(volatile int* sums, bool bug) {
  int awaited = 0;
  while (!bug && blockIdx.x > 0 && awaited == 0) awaited = sums[blockIdx.x - 1];
  const int glimpsed = bug && blockIdx.x > 0 ? sums[blockIdx.x - 1] : 0;  // packed_flag: race
  sums[blockIdx.x] = awaited + glimpsed + 1;                              // packed_flag: other
}

__global__ void search(volatile int* found, bool bug) {
  if (*found != 0 && !bug) return;
  *found = bug ? blockIdx.x + 1 : 1;  // early_exit: race
}

__global__ void count_in_block(int* totals, bool bug) {
  atomicAdd_block(totals + (bug ? 0 : blockIdx.x), 1);  // block_scope: race
}

enum class Fault { none, no_acquire, narrow_acquire, no_release };

// Only the block `careless` has the fault.
__device__ void acquire(int* lock, Fault fault, unsigned careless) {
  while (atomicExch(lock, 1) != 0) {
  }
  if (blockIdx.x != careless || fault == Fault::none || fault == Fault::no_release) {
    __threadfence();
  } else if (fault == Fault::narrow_acquire) {
    __threadfence_block();
  }
}

__device__ void release(volatile int* lock, Fault fault, unsigned careless) {
  if (blockIdx.x != careless || fault != Fault::no_release) __threadfence();
  *lock = 0;
}

__global__ void first_without_acquire(int* lock, int* total, Fault fault) {
  acquire(lock, fault, 0);
  *total += 1;  // first_acquire: race
  release(lock, fault, 0);
}

__global__ void last_with_narrow_acquire(int* lock, int* total, Fault fault) {
  acquire(lock, fault, 1);
  *total += 1;  // narrow_acquire: race
  release(lock, fault, 1);
}

__global__ void last_without_release(int* lock, int* total, Fault fault) {
  acquire(lock, fault, 1);
  *total += 1;  // last_release: race
  release(lock, fault, 1);
}

__global__ void lock_for_block(int* lock, int* totals, Fault fault) {
  if (threadIdx.x == 0) acquire(lock, fault, 1);
  __syncthreads();
  totals[threadIdx.x] += 1;  // block_lock: race
  __syncthreads();
  if (threadIdx.x == 0) release(lock, fault, 1);
}

__global__ void take_places(int* taken, int* places) {
  if (*taken >= 4) return;
  const int place = atomicAdd(taken, 1);
  if (place < 4) places[place] = 1;
}

__global__ void take_places_unchecked(int* taken) {
  if (*taken >= 4) return;  // check_then_add: race
  atomicAdd(taken, 1);      // check_then_add: other
}

__global__ void raise_largest(int* largest) {
  const int mine = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (mine > *largest) atomicMax(largest, mine);
}

__global__ void keep_old_largest(int* largest, int* old) {
  old[blockIdx.x] = *largest;          // kept_read: race
  atomicMax(largest, blockIdx.x + 1);  // kept_read: other
}

// Thread 0 signals within its block, and thread 32 passes the signal on to another block.
__global__ void relay(int* data, int* flag, bool bug) {
  if (blockIdx.x == 1) {
    while (threadIdx.x == 0 && atomicAdd(flag, 0) != 2) {
    }
    if (threadIdx.x == 0) data[1] = data[0];  // relayed: race
  } else if (threadIdx.x == 0) {
    data[0] = 42;  // relayed: other
    if (!bug) __threadfence_block();
    atomicExch(flag, 1);
  } else if (threadIdx.x == 32) {
    while (atomicAdd(flag, 0) != 1) {
    }
    __threadfence();
    atomicExch(flag, 2);
  }
}

__global__ void stage_own(const int* in, int* out, bool bug) {
  __shared__ int tile[2][32];
  for (int stage = 0; stage < 2; ++stage) {
    int* slot = &tile[stage][threadIdx.x];
    __pipeline_memcpy_async(slot, in + threadIdx.x, 4);  // copy_unwaited: other
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  out[threadIdx.x] = tile[bug ? 1 : 0][threadIdx.x];  // copy_unwaited: race
  __pipeline_wait_prior(0);
}

__global__ void stage_for_others(const int* in, int* out, bool bug) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(tile + threadIdx.x, in + threadIdx.x, 4);  // copy_unshared: other
  __pipeline_commit();
  if (bug) __syncthreads();
  __pipeline_wait_prior(0);
  if (!bug) __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // copy_unshared: race
}

}  // namespace

SCENARIO(volatile_update) { count_volatile<<<4, 64>>>(OnDevice<int>(1, 0), bug); }

SCENARIO(volatile_maximum) { volatile_maximum<<<4, 1>>>(OnDevice<int>(1, 0), bug); }

SCENARIO(scan_flag) {
  const OnDevice<int> sums(8, 0);
  chained_scan<<<8, 1>>>(sums, OnDevice<int>(1, 0), bug);
  EXPECT(bug || sums.fetch()[7] == 8);
}

SCENARIO(packed_flag) { packed_scan<<<8, 1>>>(OnDevice<int>(8, 0), bug); }

SCENARIO(early_exit) { search<<<4, 1>>>(OnDevice<int>(1, 0), bug); }

SCENARIO(block_scope) { count_in_block<<<4, 64>>>(OnDevice<int>(4, 0), bug); }

SCENARIO(first_acquire) {
  first_without_acquire<<<2, 1>>>(OnDevice<int>(1, 0), OnDevice<int>(1, 0),
                                  bug ? Fault::no_acquire : Fault::none);
}

SCENARIO(narrow_acquire) {
  last_with_narrow_acquire<<<2, 1>>>(OnDevice<int>(1, 0), OnDevice<int>(1, 0),
                                     bug ? Fault::narrow_acquire : Fault::none);
}

SCENARIO(last_release) {
  last_without_release<<<2, 1>>>(OnDevice<int>(1, 0), OnDevice<int>(1, 0),
                                 bug ? Fault::no_release : Fault::none);
}

SCENARIO(block_lock) {
  lock_for_block<<<2, 64>>>(OnDevice<int>(1, 0), OnDevice<int>(64, 0),
                            bug ? Fault::no_release : Fault::none);
}

SCENARIO(check_then_add) {
  if (bug) take_places_unchecked<<<2, 64>>>(OnDevice<int>(1, 0));
  if (!bug) take_places<<<2, 64>>>(OnDevice<int>(1, 0), OnDevice<int>(4, 0));
}

SCENARIO(kept_read) {
  if (bug) keep_old_largest<<<4, 1>>>(OnDevice<int>(1, 0), OnDevice<int>(4));
  if (!bug) raise_largest<<<4, 64>>>(OnDevice<int>(1, 0));
}

SCENARIO(relayed) { relay<<<2, 64>>>(OnDevice<int>(2, 0), OnDevice<int>(1, 0), bug); }

SCENARIO(copy_unwaited) { stage_own<<<1, 32>>>(OnDevice<int>(32, 1), OnDevice<int>(32), bug); }

SCENARIO(copy_unshared) {
  stage_for_others<<<1, 64>>>(OnDevice<int>(64, 1), OnDevice<int>(64), bug);
}

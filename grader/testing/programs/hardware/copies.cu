// Asynchronous copies into shared memory, and the barriers that wait for them.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#include <numeric>

#include "../support.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace {

namespace cg = cooperative_groups;

constexpr int threads = 64;
constexpr int tiles = 5;

// Each of these kernels adds up the input's tiles, and reverses the sum.

__global__ void with_pipeline(const int* in, int* out) {
  __shared__ int stages[2][threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int tile = 0, fetched = 0; tile < tiles; ++tile) {
    for (; fetched < tiles && fetched < tile + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], in + (fetched * threads), sizeof stages[0],
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += stages[tile % 2][threads - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadIdx.x] = sum;
}

__global__ void with_barrier(const int* in, int* out) {
  __shared__ __align__(16) int stage[threads];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, threads);
  block.sync();
  int sum = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    cuda::memcpy_async(block, stage, in + (tile * threads), cuda::aligned_size_t<16>(sizeof stage),
                       barrier);
    barrier.arrive_and_wait();
    sum += stage[threads - 1 - threadIdx.x];
    barrier.arrive_and_wait();
  }
  out[threadIdx.x] = sum;
}

__global__ void with_group(const int* in, int* out) {
  __shared__ int stage[threads];
  const cg::thread_block block = cg::this_thread_block();
  int sum = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    cg::memcpy_async(block, stage, in + (tile * threads), sizeof stage);
    cg::wait(block);
    sum += stage[threads - 1 - threadIdx.x];
    block.sync();
  }
  out[threadIdx.x] = sum;
}

__global__ void pad_with_zeros(const int* in, int* out) {
  __shared__ __align__(16) int stage[8];
  __pipeline_memcpy_async(stage, in + 4, 16, 4);
  __pipeline_memcpy_async(stage + 4, in, 16, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  for (int i = 0; i < 8; ++i) out[i] = stage[i];
}

}  // namespace

SCENARIO(staged_copies) {
  std::vector<int> values(threads * tiles);
  std::iota(values.begin(), values.end(), 0);
  const OnDevice<int> in(values);
  for (const auto kernel : {with_pipeline, with_barrier, with_group}) {
    const OnDevice<int> out(threads);
    kernel<<<1, threads>>>(in, out);
    const std::vector<int> got = out.fetch();
    for (int i = 0; i < threads; ++i)
      EXPECT(got[i] == (tiles * (threads - 1 - i)) + (threads * tiles * (tiles - 1) / 2));
  }
  const OnDevice<int> padded(8);
  pad_with_zeros<<<1, 1>>>(in, padded);
  show("padded", padded.fetch());
}

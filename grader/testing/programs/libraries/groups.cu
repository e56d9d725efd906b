#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <curand_kernel.h>

#include "../support.cuh"

namespace {

namespace groups = cooperative_groups;

__global__ void use_tiles(int* out) {
  __shared__ int ranks[128];
  __shared__ groups::block_tile_memory<128> room;
  const groups::thread_block block = groups::this_thread_block(room);
  const auto eight = groups::tiled_partition<8>(block);
  const auto two_warps = groups::tiled_partition<64>(block);
  const int rank = static_cast<int>(block.thread_rank());
  ranks[rank] = rank;
  eight.sync();
  int result = ranks[rank ^ 1] + groups::reduce(eight, 1, groups::plus<int>()) +
               groups::inclusive_scan(eight, 1);
  result += groups::reduce(two_warps, 1, groups::plus<int>());
  if (rank % 4 == 0) {
    const groups::coalesced_group active = groups::coalesced_threads();
    result += active.shfl(rank % 4, 0) + (active.thread_rank() < active.size() ? 1000 : 0);
  }
  block.sync();
  out[rank] = result;
}

__global__ void rotate_across_grid(int* values, int* spare, int rounds) {
  const groups::grid_group grid = groups::this_grid();
  const auto rank = grid.thread_rank();
  for (int round = 0; round < rounds; ++round) {
    spare[rank] = values[(rank + 33) % grid.size()];
    grid.sync();
    values[rank] = spare[(rank + 1) % grid.size()] + 1;
    grid.sync();
  }
}

template <typename State>
__global__ void draw(unsigned* bits, float* means) {
  State state;
  curand_init(1234, threadIdx.x, 5, &state);
  bits[threadIdx.x] = curand(&state);
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += curand_uniform(&state) + curand_normal(&state);
  atomicAdd(means, sum / 64 / blockDim.x);
}

template <typename State>
unsigned first_draw() {
  const OnDevice<unsigned> bits(8);
  const OnDevice<float> mean(1, 0);
  draw<State><<<1, 8>>>(bits, mean);
  EXPECT(mean.fetch()[0] > 0.3F && mean.fetch()[0] < 0.7F);
  return bits.fetch()[7];
}

// Random123's known answer for a counter and a key of zeros.
__global__ void draw_philox_at_zero(uint4* out) {
  curandStatePhilox4_32_10_t state;
  curand_init(0, 0, 0, &state);
  *out = curand4(&state);
}

}  // namespace

SCENARIO(tiles) {
  const OnDevice<int> out(128);
  use_tiles<<<1, 128>>>(out);
  const std::vector<int> got = out.fetch();
  for (int rank = 0; rank < 128; ++rank) {
    EXPECT(got[rank] == (rank ^ 1) + 8 + rank % 8 + 1 + 64 + (rank % 4 == 0 ? 1000 : 0));
  }
}

SCENARIO(whole_grid) {
  std::vector<int> start(20 * 64, 0);
  start[500] = 100;
  const OnDevice<int> values(start);
  const OnDevice<int> spare(start.size());
  int* first = values;
  int* second = spare;
  int rounds = 3;
  void* arguments[] = {&first, &second, &rounds};
  OK(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotate_across_grid), 20, 64, arguments));
  EXPECT(values.fetch()[500 - 3 * 34] == 103 && values.fetch()[500] == 3);
}

SCENARIO(random_numbers) {
  std::printf("%08x %08x %08x\n", first_draw<curandState>(),
              first_draw<curandStatePhilox4_32_10_t>(), first_draw<curandStateMRG32k3a>());
  const OnDevice<uint4> out(1);
  draw_philox_at_zero<<<1, 1>>>(out);
  EXPECT(out.fetch()[0].x == 0x6627E8D5 && out.fetch()[0].w == 0x9B00DBD8);
}

// Shuffles, votes, barriers that count, atomics, and threads that wait for one another.
#include "../support.cuh"

__device__ int shared_between_files = 7;

__device__ int from_another_file(int value) { return 2 * value; }

namespace {

constexpr unsigned everyone = 0xFFFFFFFF;

struct Seen {
  int up, down, across, picked;
  unsigned ballot, alike, any, all, count;
};

__global__ void look_around(Seen* out) {
  const int lane = threadIdx.x % 32;
  out[threadIdx.x] = {__shfl_up_sync(everyone, lane, 3),
                      __shfl_down_sync(everyone, lane, 3, 8),
                      __shfl_xor_sync(everyone, lane, 5),
                      __shfl_sync(everyone, lane, 18, 16),
                      __ballot_sync(everyone, lane % 3 == 0),
                      __match_any_sync(everyone, lane / 4),
                      static_cast<unsigned>(__any_sync(everyone, threadIdx.x == 40)),
                      static_cast<unsigned>(__syncthreads_and(lane < 32)),
                      static_cast<unsigned>(__syncthreads_count(lane < 5))};
}

// The two sides of a branch meet at different shuffles.
__global__ void meet_from_branches(int* out) {
  if (threadIdx.x % 2 == 0) {
    out[threadIdx.x] = __shfl_xor_sync(everyone, 100 + static_cast<int>(threadIdx.x), 1);
  } else {
    out[threadIdx.x] = -__shfl_xor_sync(everyone, 200 + static_cast<int>(threadIdx.x), 1);
  }
}

// Each thread waits for the one above it, in its own warp or in the next.
__global__ void count_down(volatile int* turn, int* out) {
  while (*turn != static_cast<int>(threadIdx.x)) {
  }
  __threadfence();
  *out = *out * 3 % 1000 + threadIdx.x;
  __threadfence();
  *turn = threadIdx.x - 1;
}

struct Totals {
  int sum, least, greatest;
  unsigned wrapped, bits;
  unsigned long long wide;
  float single;
  double twice;
};

__global__ void gather(Totals* totals) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ float part;
  if (threadIdx.x == 0) part = 0;
  __syncthreads();
  atomicSub(&totals->sum, i);
  atomicMin(&totals->least, 5 - i);
  atomicMax(&totals->greatest, i - 5);
  atomicInc(&totals->wrapped, 9);
  atomicXor(&totals->bits, 1U << (i % 31));
  atomicAdd(&totals->wide, 1ULL << 33);
  atomicAdd(&totals->twice, 0.25);
  atomicAdd(&part, 0.5F);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&totals->single, part);
}

}  // namespace

SCENARIO(shuffles_and_votes) {
  const OnDevice<Seen> out(64);
  look_around<<<1, 64>>>(out);
  const std::vector<Seen> seen = out.fetch();
  for (int i = 0; i < 64; ++i) {
    const int lane = i % 32;
    EXPECT(seen[i].up == (lane < 3 ? lane : lane - 3));
    EXPECT(seen[i].down == (lane % 8 < 5 ? lane + 3 : lane));
    EXPECT(seen[i].across == (lane ^ 5));
    EXPECT(seen[i].picked == lane / 16 * 16 + 2);
    EXPECT(seen[i].ballot == 0x49249249 && seen[i].alike == 15U << (lane / 4 * 4));
    EXPECT((seen[i].any != 0) == (i >= 32) && seen[i].all != 0 && seen[i].count == 10);
  }
}

SCENARIO(independent_threads) {
  const OnDevice<int> out(32, 0);
  meet_from_branches<<<1, 32>>>(out);
  EXPECT(out.fetch()[6] == 207 && out.fetch()[7] == -106);

  const OnDevice<int> chain(1, 0);
  count_down<<<1, 40>>>(OnDevice<int>(1, 39), chain);
  int expected = 0;
  for (int i = 39; i >= 0; --i) expected = expected * 3 % 1000 + i;
  EXPECT(chain.fetch()[0] == expected);
}

SCENARIO(atomics) {
  const OnDevice<Totals> totals(1, {});
  gather<<<3, 41>>>(totals);
  const Totals got = totals.fetch()[0];
  EXPECT(got.sum == -7503 && got.least == -117 && got.greatest == 117 && got.wrapped == 3);
  EXPECT(got.bits == 1U << 30 && got.wide == 123ULL << 33 && got.single == 61.5F &&
         got.twice == 30.75);
}

#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include <algorithm>
#include <numeric>

#include "../support.cuh"

namespace {

constexpr int threads = 96;
constexpr int items = 4;

struct Descending {
  __device__ bool operator()(int a, int b) const { return a > b; }
};

// The last tile is partial, so some threads hold values that were never written.
__global__ void use_block_primitives(const int* in, int count, int* sums, int* scanned,
                                     int* sorted) {
  using Load = cub::BlockLoad<int, threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<int, threads, items, cub::BLOCK_STORE_TRANSPOSE>;
  using Reduce = cub::BlockReduce<int, threads>;
  using Scan = cub::BlockScan<int, threads>;
  using Sort = cub::BlockRadixSort<int, threads, items>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
    typename Reduce::TempStorage reduce;
    typename Scan::TempStorage scan;
    typename Sort::TempStorage sort;
  } room;

  int values[items];
  int running[items];
  Load(room.load).Load(in, values, count);
  __syncthreads();
  const int firsts = Reduce(room.reduce).Sum(values[0], (count + items - 1) / items);
  if (threadIdx.x == 0) sums[0] = firsts;
  __syncthreads();
  Scan(room.scan).InclusiveSum(values, running);
  __syncthreads();
  Store(room.store).Store(scanned, running, count);
  __syncthreads();
  Load(room.load).Load(in, values, count, 1 << 30);
  __syncthreads();
  Sort(room.sort).Sort(values);
  __syncthreads();
  Store(room.store).Store(sorted, values, count);

  __shared__ typename cub::WarpReduce<int>::TempStorage warp_room[threads / 32];
  const int lanes =
      cub::WarpReduce<int>(warp_room[threadIdx.x / 32]).Sum(static_cast<int>(threadIdx.x));
  if (threadIdx.x == 32) sums[1] = lanes;
}

__global__ void merge_in_block(int* keys) {
  using Merge = cub::BlockMergeSort<int, 64, 2>;
  __shared__ typename Merge::TempStorage room;
  int own[2] = {keys[2 * threadIdx.x], keys[2 * threadIdx.x + 1]};
  Merge(room).Sort(own, Descending{});
  keys[2 * threadIdx.x] = own[0];
  keys[2 * threadIdx.x + 1] = own[1];
}

std::vector<int> scattered(std::size_t count) {
  std::vector<int> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<int>(i * 7919 % 256);
  return values;
}

// Asks how much room an algorithm needs, and then runs it.
template <typename Algorithm>
void with_room(const Algorithm& algorithm) {
  std::size_t bytes = 0;
  OK(algorithm(nullptr, bytes));
  OK(algorithm(OnDevice<char>(bytes), bytes));
}

}  // namespace

SCENARIO(cub_block) {
  constexpr int count = 301;
  std::vector<int> values = scattered(count);
  const OnDevice<int> sums(2);
  const OnDevice<int> scanned(count);
  const OnDevice<int> sorted(count);
  use_block_primitives<<<1, threads>>>(OnDevice<int>(values), count, sums, scanned, sorted);
  int firsts = 0;
  for (int i = 0; i < count; i += items) firsts += values[i];
  EXPECT((sums.fetch() == std::vector{firsts, 1520}));
  EXPECT(scanned.fetch().back() == std::accumulate(values.begin(), values.end(), 0));
  std::sort(values.begin(), values.end());
  EXPECT(sorted.fetch() == values);

  values = scattered(128);
  const OnDevice<int> merged(values);
  merge_in_block<<<1, 64>>>(merged);
  std::sort(values.rbegin(), values.rend());
  EXPECT(merged.fetch() == values);
}

SCENARIO(cub_device) {
  constexpr int count = 40003;
  const std::vector<int> values = scattered(count);
  const OnDevice<int> in(values);
  const OnDevice<int> out(count, 0);
  int* const from = in;
  int* const to = out;
  with_room([&](char* room, std::size_t& bytes) {
    return cub::DeviceReduce::Max(room, bytes, from, to, count);
  });
  EXPECT(out.fetch()[0] == 255);
  with_room([&](char* room, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(room, bytes, from, to, count);
  });
  EXPECT(out.fetch().back() == std::accumulate(values.begin(), values.end() - 1, 0));
  with_room([&](char* room, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(room, bytes, from, to, 257, 0, 256, count);
  });
  EXPECT(out.fetch()[17] == std::count(values.begin(), values.end(), 17));
}

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "../support.cuh"

namespace {

std::vector<int> random_keys(std::size_t count) {
  std::mt19937 random(1);
  std::vector<int> keys(count);
  for (int& key : keys) key = static_cast<int>(random() % 2001) - 1000;
  return keys;
}

template <typename T>
std::vector<T> on_host(const thrust::device_vector<T>& values) {
  std::vector<T> copy(values.size());
  thrust::copy(values.begin(), values.end(), copy.begin());
  return copy;
}

struct Item {
  char tag;
  int key;
};

struct ByKey {
  __host__ __device__ bool operator()(const Item& a, const Item& b) const { return a.key < b.key; }
};

struct Square {
  __host__ __device__ int operator()(int value) const { return value * value % 1000; }
};

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

}  // namespace

SCENARIO(thrust_sort) {
  for (const std::size_t count : {100, 30001}) {
    std::vector<int> keys = random_keys(count);
    thrust::device_vector<int> sorted(keys.begin(), keys.end());
    thrust::sort(sorted.begin(), sorted.end());
    std::sort(keys.begin(), keys.end());
    EXPECT(on_host(sorted) == keys);
  }
}

SCENARIO(thrust_sort_with_comparator) {
  std::vector<Item> items;
  for (const int key : random_keys(5001)) items.push_back({static_cast<char>(items.size()), key});
  thrust::device_vector<Item> sorted(items.begin(), items.end());
  thrust::stable_sort(sorted.begin(), sorted.end(), ByKey{});
  std::stable_sort(items.begin(), items.end(), ByKey{});
  const std::vector<Item> got = on_host(sorted);
  for (std::size_t i = 0; i < items.size(); ++i) {
    EXPECT(got[i].key == items[i].key && got[i].tag == items[i].tag);
  }
}

SCENARIO(thrust_algorithms) {
  std::vector<int> keys = random_keys(50001);
  thrust::device_vector<int> values(keys.begin(), keys.end());
  thrust::transform(values.begin(), values.end(), values.begin(), Square{});
  std::transform(keys.begin(), keys.end(), keys.begin(), Square{});
  EXPECT(thrust::reduce(values.begin(), values.end()) ==
         std::accumulate(keys.begin(), keys.end(), 0));

  thrust::device_vector<int> odd(keys.size());
  EXPECT(thrust::copy_if(values.begin(), values.end(), odd.begin(), IsOdd{}) - odd.begin() ==
         std::count_if(keys.begin(), keys.end(), IsOdd{}));

  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  std::partial_sum(keys.begin(), keys.end(), keys.begin());
  EXPECT(on_host(values) == keys);
}

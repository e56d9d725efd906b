// Middling: a radix sort for each level, of only the bits that are used, in memory that is kept.
#include <cub/device/device_radix_sort.cuh>

#include <bit>

#include "host.cuh"

bool sort_pairs(Pairs pairs, unsigned n) {
  const int bits = 32 + std::bit_width(n - 1);
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, pairs.keys, pairs.keys + n, pairs.order,
                                           pairs.order + n, n, 0, bits);
  });
  return true;
}

// Bad: a merge sort for each level, in which every key finds its new place by a binary search.
#include "host.cuh"

__global__ void merge_runs(Pairs from, Pairs to, unsigned n, unsigned width) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  const std::uint64_t key = from.keys[i];
  const bool is_second = (i & width) != 0;
  const unsigned other = min((i ^ width) & ~(width - 1), n);
  unsigned low = other;
  for (unsigned high = min(other + width, n); low < high;) {
    const unsigned middle = (low + high) / 2;
    // Of equal keys, those of the first run come first.
    if (from.keys[middle] < key + is_second) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const unsigned place = (i & ~width) + low - other;
  to.keys[place] = key;
  to.order[place] = from.order[i];
}

bool sort_pairs(Pairs pairs, unsigned n) {
  Pairs from = pairs;
  Pairs to{pairs.keys + n, pairs.order + n};
  for (unsigned width = 1; width < n; width *= 2, std::swap(from, to)) {
    merge_runs<<<blocks_for(n), 256>>>(from, to, n, width);
  }
  return from.keys != pairs.keys;
}

// Bitonic sort with MPI, version 2: each rank's own steps with SIMD, a tile at a time.
//
// Before: the messages were few, but every step walked the whole slice, one branchy pair at a time.
// Changes: min and max replace the branch, so that several pairs go at once. A series of steps with
//   j below the tile's size is run on one tile while it sits in the cache. Keys that need no
//   padding are scattered from `input` and gathered into `output` directly.
// Remaining cost: with p ranks, log p (log p + 1) / 2 steps each send a whole slice. And every key
//   passes through rank 0, however many ranks there are.
#include <mpi.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "bitonic.hpp"

namespace {

using Keys = std::vector<std::int32_t>;

constexpr std::size_t tile_keys = 4096;  // 16 KiB: it fits a core's first-level cache.

// A place in the network.
struct Step {
  std::size_t k = 2;
  std::size_t j = 1;

  [[nodiscard]] Step next() const { return j > 1 ? Step{k, j / 2} : Step{2 * k, k}; }
};

// One step on `count` keys, of which the first has the index `first` in the whole array. With j < 8
// the partners share a SIMD register, and a constant J lets the compiler use shuffles.
template <unsigned J>
void run_narrow_step(std::int32_t* keys, unsigned first, unsigned k) {
  for (unsigned group = 0; group < tile_keys / 2 / J; ++group) {
    const bool ascending = ((first + (group * 2 * J)) & k) == 0;
    std::int32_t* low = keys + (std::size_t{group} * 2 * J);
    for (unsigned i = 0; i < J; ++i) {
      const std::int32_t small = std::min(low[i], low[i + J]);
      const std::int32_t large = std::max(low[i], low[i + J]);
      low[i] = ascending ? small : large;
      low[i + J] = ascending ? large : small;
    }
  }
}

void run_wide_step(std::int32_t* keys, std::size_t count, std::size_t first, Step step) {
  for (std::size_t low = 0; low < count; low += 2 * step.j) {
    const bool ascending = ((first + low) & step.k) == 0;
    std::int32_t* small = keys + low + (ascending ? 0 : step.j);
    std::int32_t* large = keys + low + (ascending ? step.j : 0);
#pragma omp simd
    for (std::size_t i = 0; i < step.j; ++i) {
      const std::int32_t a = small[i];
      const std::int32_t b = large[i];
      small[i] = a < b ? a : b;
      large[i] = a < b ? b : a;
    }
  }
}

void run_on_tile(std::int32_t* tile, std::size_t first, Step step, int count) {
  for (; count > 0; --count, step = step.next()) {
    if (step.j >= 8) {
      run_wide_step(tile, tile_keys, first, step);
      continue;
    }
    const auto run = step.j == 1   ? run_narrow_step<1>
                     : step.j == 2 ? run_narrow_step<2>
                                   : run_narrow_step<4>;
    run(tile, static_cast<unsigned>(first), static_cast<unsigned>(step.k));
  }
}

void run_remote_step(Keys& slice, Keys& theirs, std::size_t first, Step step) {
  const auto partner = static_cast<int>((first ^ step.j) / slice.size());
  const auto count = static_cast<int>(slice.size());
  theirs.resize(slice.size());
  MPI_Sendrecv(slice.data(), count, MPI_INT32_T, partner, 0, theirs.data(), count, MPI_INT32_T,
               partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const bool keeps_smaller = ((first & step.j) == 0) == ((first & step.k) == 0);
  for (std::size_t i = 0; i < slice.size(); ++i) {
    slice[i] = keeps_smaller ? std::min(slice[i], theirs[i]) : std::max(slice[i], theirs[i]);
  }
}

void run_network(Keys& slice, std::size_t first, int steps) {
  Keys theirs;
  for (Step step; steps > 0;) {
    if (step.j >= tile_keys) {
      if (step.j >= slice.size()) {
        run_remote_step(slice, theirs, first, step);
      } else {
        run_wide_step(slice.data(), slice.size(), first, step);
      }
      step = step.next();
      --steps;
      continue;
    }
    const Step start = step;
    int count = 0;
    for (; steps > 0 && step.j < tile_keys; step = step.next(), --steps) ++count;
    for (std::size_t at = 0; at < slice.size(); at += tile_keys)
      run_on_tile(&slice[at], first + at, start, count);
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

// If there is no memory, std::bad_alloc escapes and says so, and MPI ends the other ranks.
int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // A slice is whole tiles. A network for `size` keys never mixes them with the keys beyond.
  const std::size_t size = lab::padded_size(n);
  Keys slice(std::max(size / static_cast<std::size_t>(ranks), tile_keys));
  const auto count = static_cast<int>(slice.size());
  const std::size_t total = slice.size() * static_cast<std::size_t>(ranks);
  Keys padded;
  if (rank == 0 && n != total) {
    padded.assign(total, std::numeric_limits<std::int32_t>::max());
    std::copy_n(input, n, padded.begin());
  }

  MPI_Scatter(padded.empty() ? input : padded.data(), count, MPI_INT32_T, slice.data(), count,
              MPI_INT32_T, 0, MPI_COMM_WORLD);
  run_network(slice, static_cast<std::size_t>(rank) * slice.size(), lab::steps_to_run(size, steps));
  MPI_Gather(slice.data(), count, MPI_INT32_T, padded.empty() ? output : padded.data(), count,
             MPI_INT32_T, 0, MPI_COMM_WORLD);
  if (!padded.empty()) std::copy_n(padded.begin(), n, output);
  return 0;
}

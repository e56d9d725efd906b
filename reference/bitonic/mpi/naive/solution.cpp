// Bitonic sort with MPI, version 1: a slice of the keys for each rank.
//
// Before: one core ran the whole network.
// Change: a step with j below the slice's size stays within each rank. In any other, all the
//   partners of one rank's keys are on one other rank, so the two swap slices and each keeps its
//   half.
// Barriers: none. A rank cannot get ahead of the slice that it is waiting for.
// Remaining cost: one pair at a time, an unpredictable branch, and a trip through the slice for
//   every step.
#include <mpi.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "bitonic.hpp"

namespace {

using Keys = std::vector<std::int32_t>;

// `first` is the index of the slice's first key in the whole array, which decides the directions.
void run_local_step(Keys& slice, std::size_t first, std::size_t k, std::size_t j) {
  for (std::size_t pair = 0; pair < slice.size() / 2; ++pair) {
    const std::size_t low = (2 * pair) - (pair & (j - 1));
    const bool ascending = ((first + low) & k) == 0;
    if ((slice[low] > slice[low + j]) == ascending) std::swap(slice[low], slice[low + j]);
  }
}

void run_remote_step(Keys& slice, std::size_t first, std::size_t k, std::size_t j) {
  const auto partner = static_cast<int>((first ^ j) / slice.size());
  const auto count = static_cast<int>(slice.size());
  Keys theirs(slice.size());
  // One call for both directions: two ranks that each sent first could wait for ever.
  MPI_Sendrecv(slice.data(), count, MPI_INT32_T, partner, 0, theirs.data(), count, MPI_INT32_T,
               partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const bool keeps_smaller = ((first & j) == 0) == ((first & k) == 0);
  for (std::size_t i = 0; i < slice.size(); ++i) {
    if ((theirs[i] < slice[i]) == keeps_smaller) slice[i] = theirs[i];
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

  // A network for `size` keys never mixes them with the keys beyond, so there may be more.
  const std::size_t size = lab::padded_size(n);
  Keys slice(std::max<std::size_t>(size / static_cast<std::size_t>(ranks), 1));
  const auto count = static_cast<int>(slice.size());
  Keys all;
  if (rank == 0) {
    all.assign(input, input + n);
    all.resize(slice.size() * static_cast<std::size_t>(ranks),
               std::numeric_limits<std::int32_t>::max());
  }
  MPI_Scatter(all.data(), count, MPI_INT32_T, slice.data(), count, MPI_INT32_T, 0, MPI_COMM_WORLD);

  const std::size_t first = static_cast<std::size_t>(rank) * slice.size();
  int left = lab::steps_to_run(size, steps);
  for (std::size_t k = 2; left > 0; k *= 2) {
    for (std::size_t j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      (j < slice.size() ? run_local_step : run_remote_step)(slice, first, k, j);
    }
  }

  MPI_Gather(slice.data(), count, MPI_INT32_T, all.data(), count, MPI_INT32_T, 0, MPI_COMM_WORLD);
  if (rank == 0) std::copy_n(all.begin(), n, output);
  return 0;
}

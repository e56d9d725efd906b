// Bitonic sort with MPI. README.md explains the network, and its milestones match the TODOs here.
//
// Every rank calls these functions, with the same n and steps. Only rank 0 has `input` and
// `output`.
#include <mpi.h>

#include <cstdio>

#include "bitonic.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  int rank = 0;
  int ranks = 1;  // A power of two.
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // TODO 1: scatter the keys in equal slices, run each step (k, j), and gather them. While j is
  // less than a slice, both keys of a pair are on one rank. Otherwise swap slices with rank ^ (j /
  // slice), and keep the smaller or the larger key of each pair.
  // TODO 2: stop after lab::steps_to_run(size, steps) steps.
  // TODO 3: pad n keys to lab::padded_size(n), and to at least one key for each rank.
  // TODO 4: handle an allocation that fails, and free what you allocate.
  // TODO 5: use SIMD, and run the steps with a small j one tile at a time.
  if (rank == 0) std::fprintf(stderr, "bitonic_sort is not written yet\n");
  return rank == 0 ? 1 : 0;
}

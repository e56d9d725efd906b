// Sorts a text file of integers, one a line, with your bitonic_sort:
//
//   mpirun -n 4 ./bitonic [INPUT [OUTPUT [STEPS]]]
//
// With no OUTPUT, or "-", it prints the keys. The grader does not use this file.
#include <mpi.h>

#include "bitonic.hpp"
#include "key_files.hpp"

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto steps = argc > 3 ? lab::to_integer(argv[3]) : -1;
  if (!steps || argc > 4) throw std::runtime_error("usage: bitonic [INPUT [OUTPUT [STEPS]]]");

  // Only rank 0 has the keys, but every rank is told how many there are.
  lab::Keys input;
  if (rank == 0) input = lab::read_keys(argc > 1 ? argv[1] : "data/eight.txt");
  lab::Keys output(input.size());
  std::uint64_t n = input.size();
  MPI_Bcast(&n, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);

  if (setup() != 0) throw std::runtime_error("setup() failed");
  const double start = MPI_Wtime();
  if (bitonic_sort(input.data(), output.data(), n, *steps) != 0)
    throw std::runtime_error("bitonic_sort() failed");
  const double seconds = MPI_Wtime() - start;
  teardown();
  if (rank == 0) {
    lab::write_keys(output, argc > 2 ? argv[2] : "-");
    std::cerr << n << " keys in " << 1e3 * seconds << " ms\n";
  }
  MPI_Finalize();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
}

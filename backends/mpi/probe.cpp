// Prints the processor's name, and how many ranks are timed. Given an argument, it starts MPI.
#include <mpi.h>

#include <bit>
#include <cstdlib>
#include <iostream>

#include "driver/processor.hpp"

int main(int argc, char** argv) {
  if (argc > 1)
    return MPI_Init(&argc, &argv) != MPI_SUCCESS || MPI_Finalize() != MPI_SUCCESS ? 1 : 0;
  const char* cores = std::getenv("GPULAB_MPI_CORES");
  print_processor(std::bit_floor(cores != nullptr ? static_cast<unsigned>(std::atoi(cores)) : 1),
                  "rank");
}

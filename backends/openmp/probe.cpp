// Prints the processor's name, and how many threads a parallel region really gets.
#include "driver/processor.hpp"

int main() {
  unsigned threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  print_processor(threads, "thread");
}

// The bitonic lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device, build programs.
// Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// Runs the first `steps` steps of the bitonic network on input[0..n) and writes the keys to
// output[0..n). With steps < 0, or more steps than the network has, the output is sorted.
//
// Both pointers are host memory, and n is at most 2^30. When n is not a power of two (0 included),
// steps is always negative. Returns 0 on success; on failure, print why and return anything else.
int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps);

namespace lab {

// The smallest power of two that is at least n.
constexpr std::size_t padded_size(std::size_t n) {
  std::size_t size = 1;
  while (size < n) size *= 2;
  return size;
}

// How many steps to run on `size` keys, a power of two, when the caller asks for `steps`.
constexpr int steps_to_run(std::size_t size, int steps) {
  int phases = 0;
  while ((std::size_t{1} << phases) < size) ++phases;
  const int all = phases * (phases + 1) / 2;
  return steps < 0 || steps > all ? all : steps;
}

}  // namespace lab

// The histogram lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// bins[b] is how many of bytes[0..n) equal b. The 256 bins do not start as zeros. n may be 0, and
// is below 2^32, so an index may not fit in an int.
//
// With CUDA, every array is in device memory already, aligned to 256 bytes, and the function may
// return before its kernels end. With the other back ends, the arrays are in host memory. An empty
// array may be a null pointer. Returns 0 on success; on failure, print why and return anything
// else.
int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins);

namespace lab {

constexpr unsigned bin_count = 256;

}  // namespace lab

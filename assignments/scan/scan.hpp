// The scan lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// sums[i] = values[0] + ... + values[i], for each i below n. A sum that passes 2^32 wraps around,
// as unsigned addition does. n may be 0, and is at most 2^28. The two arrays do not overlap.
//
// With CUDA, every array is in device memory already, aligned to 256 bytes, and the function may
// return before its kernels end. With the other back ends, the arrays are in host memory. An empty
// array may be a null pointer. Returns 0 on success; on failure, print why and return anything
// else.
int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n);

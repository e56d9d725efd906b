// The reduction lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// Writes the sum of values[0..n) to *total, which does not start as 0. n may be 0, and is at most
// 2^30. The sum may need all 64 bits. `total` counts as an array of one element.
//
// With CUDA, every array is in device memory already, aligned to 256 bytes, and the function may
// return before its kernels end. With the other back ends, the arrays are in host memory. An empty
// array may be a null pointer. Returns 0 on success; on failure, print why and return anything
// else.
int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total);

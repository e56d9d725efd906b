// The transpose lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// `in` has `rows` rows of `columns` numbers, and `out` has `columns` rows of `rows` numbers:
//
//   out[column * rows + row] = in[row * columns + column]
//
// Either size may be 0, and neither is above 262,144. There are at most 2^28 elements.
//
// With CUDA, every array is in device memory already, aligned to 256 bytes, and the function may
// return before its kernels end. With the other back ends, the arrays are in host memory. An empty
// array may be a null pointer. Returns 0 on success; on failure, print why and return anything
// else.
int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns);

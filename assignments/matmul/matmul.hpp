// The matrix product lab's contract. The grader uses its own copy of this file, so leave it as it
// is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// C = A B, where A has m rows of k numbers, B has k rows of n, and C has m rows of n. Each is
// stored row after row, so that B's element in row p and column j is b[p * n + j].
//
// All pointers are host memory. Any size may be 0, and none is above 131,072. No matrix has more
// than 2^28 elements. C does not start as zeros. Returns 0 on success; on failure, print why and
// return anything else.
int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k);

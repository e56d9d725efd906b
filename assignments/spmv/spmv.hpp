// The sparse product lab's contract. The grader uses its own copy of this file, so leave it as it
// is.
#pragma once

#include <cstddef>
#include <cstdint>

// Compressed sparse rows. Row i has the entries e from row_start[i] up to row_start[i + 1], with
// their columns rising. A row may be empty, and the whole matrix has fewer than 2^31 entries.
struct CsrMatrix {
  std::uint32_t rows;
  std::uint32_t columns;
  const std::uint32_t* row_start;  // There are rows + 1, and the last is the number of entries.
  const std::uint32_t* column;
  const float* value;
};

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// Multiplies x by A so many times: y = A x for one product, y = A (A x) for two. There is at least
// one, and with more than one A is square. x has a.columns numbers, and y has room for a.rows.
//
// All pointers are host memory. y does not start as zeros. Returns 0 on success; on failure, print
// why and return anything else.
int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products);

// The matrix product with OpenACC. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "matmul.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  // TODO 1: put the three loops under the directive below, with clauses that copy A and B to the
  // device and C back.
  // TODO 2: allow m, n and k to differ, and to be 0.
  // TODO 4: have each iteration sum a small tile of C.
#pragma acc parallel
  {
  }
  std::fprintf(stderr, "matmul is not written yet\n");
  return 1;
}

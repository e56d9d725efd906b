// The stencil lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// Lets heat spread through a box of nx by ny by nz cells, for `steps` steps, and writes the result
// to `out`. The cell (x, y, z) is at (z * ny + y) * nx + x. In each step, every inner cell becomes
//
//   self + rate * (the sum of its six neighbours - 6 * self)
//
// from the values of the step before. A cell on a face of the box keeps its value. Any size may be
// 0, and so may `steps`. No size is above 65,535, and there are at most 2^28 cells.
//
// With CUDA, every array is in device memory already, aligned to 256 bytes, and the function may
// return before its kernels end. With the other back ends, the arrays are in host memory. An empty
// array may be a null pointer. Returns 0 on success; on failure, print why and return anything
// else.
int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps);

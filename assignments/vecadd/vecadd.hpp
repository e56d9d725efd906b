// The vector addition lab's contract. The grader uses its own copy of this file, so leave it as it
// is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// sum[i] = a[i] + b[i], for each i below n. n may be 0, and is at most 2^28.
//
// All three arrays are in host memory. Returns 0 on success; on failure, print why and return
// anything else.
int vector_add(const float* a, const float* b, float* sum, std::size_t n);

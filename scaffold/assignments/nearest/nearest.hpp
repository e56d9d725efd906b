// The lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstdint>

// Called once, before anything else, and not timed. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// For each of the n points, writes its distance from the nearest of the m sites. Both are given as
// x, y, x, y and so on. n may be 0, and m is at least 1.
//
// All pointers are host memory. Returns 0 on success; on failure, print why and return anything
// else.
int nearest_site(const float* points, std::uint32_t n, const float* sites, std::uint32_t m,
                 float* distances);

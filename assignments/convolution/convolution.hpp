// The convolution lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// The image and `out` have `height` rows of `width` pixels. The filter is a square of side
// taps = 2 * radius + 1, and is not flipped:
//
//   out[y][x] = the sum over j and i of filter[j][i] * image[y + j - radius][x + i - radius]
//
// All three are stored row after row. A pixel outside the image is 0. The radius is from 0 to
// lab::largest_radius. The width and height may be 0, and neither is above 65,536. There are at
// most 2^28 pixels.
//
// With CUDA, every array is in device memory already, aligned to 256 bytes, and the function may
// return before its kernels end. With the other back ends, the arrays are in host memory. An empty
// array may be a null pointer. Returns 0 on success; on failure, print why and return anything
// else.
int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius);

namespace lab {

constexpr int largest_radius = 7;

}  // namespace lab

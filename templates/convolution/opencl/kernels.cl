__kernel void filter_pixels(__global const float* image, __global const float* filter,
                            __global float* out, int width, int height, int radius) {
  // TODO 1: sum the products for one pixel. Leave out the pixels that lie outside the image.
  // TODO 4: make the filter __constant, and read the pixels from a tile in local memory.
}

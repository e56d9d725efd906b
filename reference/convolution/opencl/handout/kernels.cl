#define GROUP_WIDTH 32
#define GROUP_HEIGHT 8
#define MOST_TAPS 15
#define TILE_WIDTH (GROUP_WIDTH + MOST_TAPS - 1)

// `corner` is the first pixel that the filter covers.
float weighted_sum(__constant float* filter, __local const float* corner, int taps) {
  float sum = 0;
  for (int j = 0; j < taps; ++j) {
    for (int i = 0; i < taps; ++i) sum += filter[(j * taps) + i] * corner[(j * TILE_WIDTH) + i];
  }
  return sum;
}

__kernel void filter_pixels(__global const float* image, __constant float* filter,
                            __global float* out, int width, int height, int radius) {
  __local float tile[(GROUP_HEIGHT + MOST_TAPS - 1) * TILE_WIDTH];
  const int own_x = get_local_id(0);
  const int own_y = get_local_id(1);
  const int left = get_group_id(0) * GROUP_WIDTH;
  const int top = get_group_id(1) * GROUP_HEIGHT;
  for (int j = own_y; j < GROUP_HEIGHT + (2 * radius); j += GROUP_HEIGHT) {
    for (int i = own_x; i < GROUP_WIDTH + (2 * radius); i += GROUP_WIDTH) {
      const int x = left + i - radius;
      const int y = top + j - radius;
      const bool is_inside = x >= 0 && x < width && y >= 0 && y < height;
      tile[(j * TILE_WIDTH) + i] = is_inside ? image[(y * width) + x] : 0;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);  // A work-item reads pixels that others have loaded.

  if (left + own_x >= width || top + own_y >= height) return;
  __local const float* corner = &tile[(own_y * TILE_WIDTH) + own_x];
  const int taps = (2 * radius) + 1;
  // The first call has a constant for its size, so the compiler can unroll its loops.
  out[((top + own_y) * width) + left + own_x] = taps == MOST_TAPS
                                                    ? weighted_sum(filter, corner, MOST_TAPS)
                                                    : weighted_sum(filter, corner, taps);
}

#define SIDE 16
#define LARGEST_RADIUS 7

__kernel void filter_pixels(__global const float* image, __constant float* filter,
                            __global float* out, int width, int height, int radius) {
  __local float tile[SIDE + 2 * LARGEST_RADIUS][SIDE + 2 * LARGEST_RADIUS];
  const int own_x = get_local_id(0);
  const int own_y = get_local_id(1);
  const int left = get_group_id(0) * SIDE;
  const int top = get_group_id(1) * SIDE;
  for (int j = own_y; j < SIDE + (2 * radius); j += SIDE) {
    for (int i = own_x; i < SIDE + (2 * radius); i += SIDE) {
      const int x = left + i - radius;
      const int y = top + j - radius;
      const bool is_inside = x >= 0 && x < width && y >= 0 && y < height;
      tile[j][i] = is_inside ? image[(y * width) + x] : 0;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);  // A work-item reads pixels that others have loaded.

  const int taps = (2 * radius) + 1;
  float sum = 0;
  for (int j = 0; j < taps; ++j) {
    for (int i = 0; i < taps; ++i) sum += filter[(j * taps) + i] * tile[own_y + j][own_x + i];
  }
  if (left + own_x < width && top + own_y < height)
    out[((top + own_y) * width) + left + own_x] = sum;
}

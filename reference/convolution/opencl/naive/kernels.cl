__kernel void filter_pixels(__global const float* image, __global const float* filter,
                            __global float* out, int width, int height, int radius) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;
  const int taps = (2 * radius) + 1;
  float sum = 0;
  for (int j = 0; j < taps; ++j) {
    for (int i = 0; i < taps; ++i) {
      const int from_x = x + i - radius;
      const int from_y = y + j - radius;
      if (from_x >= 0 && from_x < width && from_y >= 0 && from_y < height) {
        sum += filter[(j * taps) + i] * image[(from_y * width) + from_x];
      }
    }
  }
  out[(y * width) + x] = sum;
}

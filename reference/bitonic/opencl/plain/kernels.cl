__kernel void run_step(__global int* keys, uint k, uint j) {
  const uint pair = get_global_id(0);
  const uint low = 2 * pair - (pair & (j - 1));
  const int a = keys[low];
  const int b = keys[low + j];
  if ((a > b) == ((low & k) == 0)) {
    keys[low] = b;
    keys[low + j] = a;
  }
}

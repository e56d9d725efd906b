__kernel void add(__global const float* a, __global const float* b, __global float* sum, ulong n) {
  // TODO 1: add one pair.
  // TODO 2: do nothing if the index is past the end.
}

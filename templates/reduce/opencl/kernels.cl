__kernel void sum_groups(__global const int* values, ulong n, __global long* group_sums) {
  // TODO 1: add up this work-group's values with a tree in local memory.
  // TODO 4: have each work-item add up many values first.
}

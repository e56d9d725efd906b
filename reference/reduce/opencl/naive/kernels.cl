#define GROUP_ITEMS 256

__kernel void sum_groups(__global const int* values, ulong n, __global long* group_sums) {
  __local long sums[GROUP_ITEMS];
  const uint t = get_local_id(0);
  const size_t i = get_global_id(0);
  sums[t] = i < n ? values[i] : 0;
  for (uint distance = 1; distance < GROUP_ITEMS; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);  // Each level reads what the level before it wrote.
    if (t % (2 * distance) == 0) sums[t] += sums[t + distance];
  }
  if (t == 0) group_sums[get_group_id(0)] = sums[0];
}

#define GROUP_ITEMS 256

__kernel void sum_groups(__global const int* values, ulong n, __global long* group_sums) {
  __local long sums[GROUP_ITEMS];
  const uint t = get_local_id(0);
  long own = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) own += values[i];
  sums[t] = own;
  for (uint busy = GROUP_ITEMS / 2; busy > 0; busy /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);  // Each level reads what the level before it wrote.
    if (t < busy) sums[t] += sums[t + busy];
  }
  if (t == 0) group_sums[get_group_id(0)] = sums[0];
}

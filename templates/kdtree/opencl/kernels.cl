// A key for each place of `order`, such that one sort orders every node of a level along its axis.
// Point i's coordinate along an axis is coordinates[2 * i + axis].
__kernel void make_keys(uint n, uint leaf_size, uint level, __global const float* coordinates,
                        __global const uint* order, __global ulong* keys) {
  // TODO 3: walk down from the root to the node that holds this place. Put its start in the key's
  // high half, and the point's coordinate in the low half.
  // TODO 5: make the keys put negative coordinates in the right order.
}

// OpenCL has no sort of its own, so here is one step of a bitonic network for any n. Builder::sort
// in solution.cpp runs the steps.
__kernel void sort_step(uint n, uint j, uint partner_mask, __global ulong* keys,
                        __global uint* order) {
  const uint pair = get_global_id(0);
  const uint low = 2 * pair - (pair & (j - 1));
  const uint high = low ^ partner_mask;
  if (high >= n || keys[low] <= keys[high]) return;
  const ulong key = keys[low];
  const uint index = order[low];
  keys[low] = keys[high];
  order[low] = order[high];
  keys[high] = key;
  order[high] = index;
}

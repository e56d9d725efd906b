// Keys move four at a time, as int4: that is one wide access on a GPU and one SIMD register on a
// CPU. So the indices here count vectors, while k and j still count keys.

#define GROUP_ITEMS 256
#define TILE_VECTORS (2 * GROUP_ITEMS)

// The lower vector of a pair: the pair's number, with a zero inserted at the bit of `distance`.
uint lower_vector(uint pair, uint distance) { return (2 * pair) - (pair & (distance - 1)); }

// A step with j < 4, whose partners lie in one vector. `first` is the index of its first key.
int4 step_within(int4 keys, uint first, uint k, uint j) {
  const int4 partners = j == 2 ? keys.zwxy : keys.yxwz;
  const uint4 index = first + (uint4)(0, 1, 2, 3);
  const int4 keeps_smaller = ((index & j) == 0) == ((index & k) == 0);
  return select(max(keys, partners), min(keys, partners), keeps_smaller);
}

// One step with j >= 4. Launch: one work-item per pair of vectors.
__kernel void run_step(__global int4* keys, uint k, uint j) {
  const uint low = lower_vector(get_global_id(0), j / 4);
  const int4 a = keys[low];
  const int4 b = keys[low + (j / 4)];
  const bool ascending = ((4 * low) & k) == 0;
  keys[low] = ascending ? min(a, b) : max(a, b);
  keys[low + (j / 4)] = ascending ? max(a, b) : min(a, b);
}

// `count` steps, from (k, j) on, none of which leaves a tile. Launch: one work-group per tile.
__kernel void run_short_steps(__global int4* keys, uint k, uint j, int count) {
  __local int4 tile[TILE_VECTORS];
  const uint start = get_group_id(0) * TILE_VECTORS;
  const uint item = get_local_id(0);
  tile[item] = keys[start + item];
  tile[item + GROUP_ITEMS] = keys[start + item + GROUP_ITEMS];

  for (; count > 0; --count) {
    barrier(CLK_LOCAL_MEM_FENCE);  // Other work-items loaded these keys, or wrote them last step.
    const uint distance = max(j / 4, 1U);
    const uint low = lower_vector(item, distance);
    const uint first = 4 * (start + low);  // The direction comes from the place in the whole array.
    const int4 a = tile[low];
    const int4 b = tile[low + distance];
    if (j >= 4) {
      const bool ascending = (first & k) == 0;
      tile[low] = ascending ? min(a, b) : max(a, b);
      tile[low + distance] = ascending ? max(a, b) : min(a, b);
    } else {
      tile[low] = step_within(a, first, k, j);
      tile[low + 1] = step_within(b, first + 4, k, j);
    }
    k = j > 1 ? k : 2 * k;
    j = j > 1 ? j / 2 : k / 2;
  }

  keys[start + item] = tile[item];
  keys[start + item + GROUP_ITEMS] = tile[item + GROUP_ITEMS];
}

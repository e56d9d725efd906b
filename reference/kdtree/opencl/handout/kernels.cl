// A node's part of `order`. The tree's shape depends only on n and the leaf size, so any work-item
// can work out any node's place without asking another.
typedef struct {
  uint start;
  uint count;
} Range;

// No two inner nodes have the same middle, so it serves as the place to note a node's position.
uint middle_of(Range range) { return range.start + range.count / 2; }

Range child_of(Range range, bool right) {
  const Range child = {right ? middle_of(range) : range.start, (range.count + (right ? 1 : 0)) / 2};
  return child;
}

// The node of a level that holds place i, or the leaf above it that does.
Range range_holding(uint i, uint level, uint n, uint leaf_size) {
  Range range = {0, n};
  for (; level > 0 && range.count > leaf_size; --level) {
    range = child_of(range, i >= middle_of(range));
  }
  return range;
}

// As lab::kd_node_count.
uint node_count(uint n, uint leaf_size) {
  uint depth = 0;
  while (n >> depth > leaf_size) ++depth;
  return 2 * ((1U << depth) + (n >> depth == leaf_size ? n - (leaf_size << depth) : 0)) - 1;
}

// A work-item for each path from the root: the bits of its number plus one, after the leading 1,
// are the turns. Paths that run past a leaf do nothing.
__kernel void write_nodes(uint n, uint leaf_size, __global const float* positions,
                          __global uint2* nodes) {
  const uint path = get_global_id(0) + 1;
  const uint depth = 31 - clz(path);
  Range range = {0, n};
  uint node = 0;
  for (uint turns = depth; turns > 0; --turns) {
    if (range.count <= leaf_size) return;
    const bool right = (path >> (turns - 1)) & 1;
    node += 1 + (right ? node_count(range.count / 2, leaf_size) : 0);
    range = child_of(range, right);
  }
  if (range.count <= leaf_size) {
    nodes[node] = (uint2)(range.count, 3U << 30 | range.start);
  } else {
    const uint right = node + 1 + node_count(range.count / 2, leaf_size);
    nodes[node] = (uint2)(as_uint(positions[middle_of(range)]), (depth % 2) << 30 | right);
  }
}

// An integer that orders as the float does. The bits of negative floats run backwards.
uint ordered_bits(float value) {
  const uint bits = as_uint(value);
  return bits >> 31 ? ~bits : bits | 0x80000000;
}

// The sort works on whole runs of keys, one for each work-item.
#define RUN_KEYS 8

// A key has the coordinate in its high half and the point's index in its low half. The last run is
// filled up with keys that are larger than any point's.
__kernel void sort_runs(uint n, uint axis, __global const float* coordinates,
                        __global ulong* keys) {
  const uint first = get_global_id(0) * RUN_KEYS;
  if (first >= n) return;
  ulong run[RUN_KEYS];
  for (uint k = 0; k < RUN_KEYS; ++k) {
    const uint i = first + k;
    ulong key = i < n ? upsample(ordered_bits(coordinates[2 * i + axis]), i) : ULONG_MAX;
    for (uint place = 0; place < k; ++place) {
      const ulong there = run[place];
      run[place] = min(there, key);
      key = max(there, key);
    }
    run[k] = key;
  }
  *(__global ulong8*)(keys + first) = vload8(0, run);
}

// Merges neighbouring sorted lists of `width` keys in pairs. A binary search tells a work-item how
// many of the keys before its run come from the left list, so it waits for no other.
__kernel void merge_lists(uint size, uint width, __global const ulong* from, __global ulong* to) {
  const uint first = get_global_id(0) * RUN_KEYS;
  if (first >= size) return;
  const uint start = first & ~(2 * width - 1);
  const uint middle = min(start + width, size);
  const uint end = min(middle + width, size);
  // Once the keys before the run are merged, the places in the two lists add up to this.
  const uint both = first + middle;
  uint left = max(start + end, both) - end;
  for (uint last = min(first, middle); left < last;) {
    const uint tried = (left + last) / 2;
    if (from[tried] < from[both - tried - 1]) {
      left = tried + 1;
    } else {
      last = tried;
    }
  }
  uint right = both - left;
  ulong run[RUN_KEYS];
  for (uint k = 0; k < RUN_KEYS; ++k) {
    const ulong a = left < middle ? from[left] : ULONG_MAX;
    const ulong b = right < end ? from[right] : ULONG_MAX;
    run[k] = min(a, b);
    left += a < b;
    right += a >= b;
  }
  *(__global ulong8*)(to + first) = vload8(0, run);
}

// The list's two ends are the bounds along its axis.
__kernel void make_list(uint n, uint axis, __global const float* coordinates,
                        __global const ulong* keys, __global uint* list, __global float* bounds) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  list[i] = (uint)keys[i];
  if (i == 0) bounds[axis] = coordinates[2 * list[i] + axis];
  if (i == n - 1) bounds[2 + axis] = coordinates[2 * list[i] + axis];
}

// By rank, not by coordinate, so ties do no harm. A leaf's points all go left, and so stay put.
__kernel void choose_sides(uint n, uint leaf_size, uint level, __global const float* coordinates,
                           __global const uint* along, __global uchar* goes_left,
                           __global float* positions) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const Range range = range_holding(i, level, n, leaf_size);
  const bool splits = range.count > leaf_size;
  goes_left[along[i]] = !splits || i < middle_of(range);
  if (splits && i == middle_of(range)) positions[i] = coordinates[2 * along[i] + level % 2];
}

#define GROUP_ITEMS 256

// The sum of `own` over this work-item and those before it in its group. All of them must call it.
uint sum_so_far(uint own, __local uint* sums) {
  const uint item = get_local_id(0);
  for (uint stride = 1; stride < GROUP_ITEMS; stride *= 2) {
    sums[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);  // All have written this round's sums.
    if (item >= stride) own += sums[item - stride];
    barrier(CLK_LOCAL_MEM_FENCE);  // All have read them.
  }
  return own;
}

// The prefix sum of the sides has two tiers: within each group, and then over the groups.
__kernel void count_lefts(uint n, __global const uint* across, __global const uchar* goes_left,
                          __global ushort* in_group, __global uint* group_sums) {
  __local uint sums[GROUP_ITEMS];
  const uint i = get_global_id(0);
  const uint lefts = sum_so_far(i < n ? goes_left[across[i]] : 0, sums);
  if (i < n) in_group[i] = lefts;
  if (get_local_id(0) == GROUP_ITEMS - 1) group_sums[get_group_id(0)] = lefts;
}

// One group does this, with an equal share of the sums for each work-item.
__kernel void sum_groups(uint groups, __global const uint* restrict group_sums,
                         __global uint* restrict before_group) {
  __local uint sums[GROUP_ITEMS];
  const uint share = (groups + GROUP_ITEMS - 1) / GROUP_ITEMS;
  const uint first = get_local_id(0) * share;
  const uint end = min(first + share, groups);
  uint own = 0;
  for (uint group = first; group < end; ++group) own += group_sums[group];
  uint before = sum_so_far(own, sums) - own;
  for (uint group = first; group < end; ++group) {
    before_group[group] = before;
    before += group_sums[group];
  }
}

uint lefts_before(uint i, __global const ushort* in_group, __global const uint* before_group) {
  return i == 0 ? 0 : before_group[(i - 1) / GROUP_ITEMS] + in_group[i - 1];
}

__kernel void partition(uint n, uint leaf_size, uint level, __global const uint* across,
                        __global const ushort* in_group, __global const uint* before_group,
                        __global uint* parted) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const Range range = range_holding(i, level, n, leaf_size);
  const uint before = lefts_before(i, in_group, before_group);
  const bool goes_left = lefts_before(i + 1, in_group, before_group) > before;
  const uint lefts = before - lefts_before(range.start, in_group, before_group);
  parted[goes_left ? range.start + lefts : middle_of(range) + (i - range.start - lefts)] =
      across[i];
}

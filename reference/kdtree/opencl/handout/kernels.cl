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

// The coordinate in the high half, and the point's index in the low half.
__kernel void make_keys(uint n, uint axis, __global const float* coordinates,
                        __global ulong* keys) {
  const uint i = get_global_id(0);
  if (i < n) keys[i] = upsample(ordered_bits(coordinates[2 * i + axis]), i);
}

// One step of a bitonic network in which every pair ascends. Keys past the end would be the largest
// and never move, so they need not exist.
__kernel void sort_step(uint n, uint j, uint partner_mask, __global ulong* keys) {
  const uint pair = get_global_id(0);
  const uint low = 2 * pair - (pair & (j - 1));
  const uint high = low ^ partner_mask;
  if (high >= n) return;
  const ulong a = keys[low];
  const ulong b = keys[high];
  keys[low] = min(a, b);
  keys[high] = max(a, b);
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

// The prefix sum of the sides has three tiers: within a run of 32 entries it is a word of flags,
// within a stretch of 256 runs a count for each run, and above that a count for each stretch.
#define RUN_ENTRIES 32
#define STRETCH_RUNS 256

__kernel void flag_lefts(uint n, __global const uint* across, __global const uchar* goes_left,
                         __global uint* flags) {
  const uint first = get_global_id(0) * RUN_ENTRIES;
  if (first >= n) return;
  uint word = 0;
  for (uint k = 0; k < RUN_ENTRIES && first + k < n; ++k) {
    word |= (uint)goes_left[across[first + k]] << k;
  }
  flags[get_global_id(0)] = word;
}

__kernel void sum_runs(uint runs, __global const uint* flags, __global uint* run_sums,
                       __global uint* stretch_sums) {
  const uint first = get_global_id(0) * STRETCH_RUNS;
  if (first >= runs) return;
  uint sum = 0;
  for (uint run = first; run < min(first + STRETCH_RUNS, runs); ++run) {
    run_sums[run] = sum;
    sum += popcount(flags[run]);
  }
  stretch_sums[get_global_id(0)] = sum;
}

// There are few enough for one work-item.
__kernel void sum_stretches(uint stretches, __global uint* stretch_sums) {
  if (get_global_id(0) > 0) return;
  uint sum = 0;
  for (uint stretch = 0; stretch < stretches; ++stretch) {
    const uint own = stretch_sums[stretch];
    stretch_sums[stretch] = sum;
    sum += own;
  }
}

uint lefts_before(uint i, __global const uint* flags, __global const uint* run_sums,
                  __global const uint* stretch_sums) {
  const uint run = i / RUN_ENTRIES;
  return stretch_sums[run / STRETCH_RUNS] + run_sums[run] +
         popcount(flags[run] & ((1U << i % RUN_ENTRIES) - 1));
}

__kernel void partition(uint n, uint leaf_size, uint level, __global const uint* across,
                        __global const uint* flags, __global const uint* run_sums,
                        __global const uint* stretch_sums, __global uint* parted) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const Range range = range_holding(i, level, n, leaf_size);
  const uint lefts = lefts_before(i, flags, run_sums, stretch_sums) -
                     lefts_before(range.start, flags, run_sums, stretch_sums);
  const bool goes_left = (flags[i / RUN_ENTRIES] >> i % RUN_ENTRIES) & 1;
  parted[goes_left ? range.start + lefts : middle_of(range) + (i - range.start - lefts)] =
      across[i];
}

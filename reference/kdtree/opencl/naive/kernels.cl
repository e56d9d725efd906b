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

__kernel void make_keys(uint n, uint leaf_size, uint level, __global const float* coordinates,
                        __global const uint* order, __global ulong* keys) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  keys[i] = upsample(range_holding(i, level, n, leaf_size).start,
                     ordered_bits(coordinates[2 * order[i] + level % 2]));
}

// One step of a bitonic network in which every pair ascends. Keys past the end would be the largest
// and never move, so they need not exist.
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

// Now, since the next level will reorder the points.
__kernel void note_positions(uint n, uint leaf_size, uint level, __global const float* coordinates,
                             __global const uint* order, __global float* positions) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const Range range = range_holding(i, level, n, leaf_size);
  if (range.count > leaf_size && i == middle_of(range)) {
    positions[i] = coordinates[2 * order[i] + level % 2];
  }
}

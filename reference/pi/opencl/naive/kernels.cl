#define GROUP_ITEMS 64

// Philox4x32-10: scrambles a counter into four random words.
uint4 philox(uint4 c, ulong seed) {
  uint k0 = (uint)seed;
  uint k1 = (uint)(seed >> 32);
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    const ulong p = 0xD2511F53UL * c.x;
    const ulong q = 0xCD9E8D57UL * c.z;
    c = (uint4)((uint)(q >> 32) ^ c.y ^ k0, (uint)q, (uint)(p >> 32) ^ c.w ^ k1, (uint)p);
    k0 += 0x9E3779B9;
    k1 += 0xBB67AE85;
  }
  return c;
}

// 1 if the point that two random words stand for lies inside the circle, else 0.
uint is_hit(uint u, uint w) {
  const ulong x = (u >> 1) | 1;
  const ulong y = (w >> 1) | 1;
  return x * x + y * y < 1UL << 62;
}

// A work-group for each block. A device need not allow groups of 1,024, so each work-item stands
// for several of the block's threads.
__kernel void count_blocks(ulong seed, uint threads, uint points, __global uint* sums) {
  const uint item = get_local_id(0);
  uint hits = 0;
  for (uint t = item; t < threads; t += GROUP_ITEMS) {
    // Unrolled, this would let the compiler see what version 2 does.
#pragma unroll 1
    for (uint j = 0; j < points; ++j) {
      const uint4 words = philox((uint4)(j / 2, 0, get_group_id(0) * threads + t, 0), seed);
      hits += j % 2 == 0 ? is_hit(words.x, words.y) : is_hit(words.z, words.w);
    }
  }

  __local uint counts[GROUP_ITEMS];
  counts[item] = hits;
  for (uint stride = GROUP_ITEMS / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);  // This level reads what the one before it wrote.
    if (item < stride) counts[item] += counts[item + stride];
  }
  if (item == 0) sums[get_group_id(0)] = counts[0];
}

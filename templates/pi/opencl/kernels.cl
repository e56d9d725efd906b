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

// A work-group for each block, which writes its number of hits to `sums`.
__kernel void count_blocks(ulong seed, uint threads, uint points, __global uint* sums) {
  // TODO 1: count this work-item's hits. Add the group's counts up by a tree in local memory, and
  // have one work-item write the sum.
  // TODO 2: allow for any number of threads. It is easiest to keep the group's size fixed, and to
  // let each work-item stand for several threads.
  // TODO 5: use both points of each counter.
}

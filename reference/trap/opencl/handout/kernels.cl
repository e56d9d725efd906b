// A particle is a float8: its position in .s012, its charge in .s3, and its velocity in .s456.

// As TrapParams, less what only the host needs.
typedef struct {
  float coulomb;
  float pole_strength;
  float pole_offset;
  float softening;
} Constants;

// B at a point: it runs from the pole at z = -d to the one at z = +d.
float3 magnetic_field(float3 r, Constants constants) {
  const float3 lower = r + (float3)(0, 0, constants.pole_offset);
  const float3 upper = r - (float3)(0, 0, constants.pole_offset);
  const float lower_squared = dot(lower, lower);
  const float upper_squared = dot(upper, upper);
  return constants.pole_strength * (lower / (lower_squared * sqrt(lower_squared)) -
                                    upper / (upper_squared * sqrt(upper_squared)));
}

// `from`, moved on for the time dt at the rates of `at`, on which the others exert `field`.
float8 moved(float8 from, float8 at, float3 field, float dt, Constants constants) {
  const float3 acceleration =
      at.s3 * (constants.coulomb * field + cross(at.s456, magnetic_field(at.s012, constants)));
  return from + dt * (float8)(at.s456, 0, acceleration, 0);
}

#define GROUP_ITEMS 128

float sum_of(float8 parts) {
  const float4 halves = parts.lo + parts.hi;
  return halves.x + halves.y + halves.z + halves.w;
}

// to = from + dt F(at). Spare work-items stay, to help load the tiles.
__kernel void advance(__global const float8* from, __global const float8* at, __global float8* to,
                      uint n, float dt, Constants constants) {
  // An array for each coordinate, so that eight sources are one vector.
  __local float8 x[GROUP_ITEMS / 8], y[GROUP_ITEMS / 8], z[GROUP_ITEMS / 8],
      charge[GROUP_ITEMS / 8];
  const uint i = get_global_id(0);
  const uint item = get_local_id(0);
  const float8 target = at[min(i, n - 1)];
  const float softening_squared = constants.softening * constants.softening;
  float8 field_x = 0;
  float8 field_y = 0;
  float8 field_z = 0;
  for (uint first = 0; first < n; first += GROUP_ITEMS) {
    // Past the end there is no charge.
    const float4 source = first + item < n ? at[first + item].lo : (float4)0;
    ((__local float*)x)[item] = source.x;
    ((__local float*)y)[item] = source.y;
    ((__local float*)z)[item] = source.z;
    ((__local float*)charge)[item] = source.w;
    barrier(CLK_LOCAL_MEM_FENCE);  // The tile must be loaded before it is read,
#pragma unroll
    for (uint k = 0; k < GROUP_ITEMS / 8; ++k) {
      const float8 dx = target.s0 - x[k];
      const float8 dy = target.s1 - y[k];
      const float8 dz = target.s2 - z[k];
      const float8 inverse = native_rsqrt(softening_squared + dx * dx + dy * dy + dz * dz);
      const float8 weight = charge[k] * inverse * inverse * inverse;
      field_x += weight * dx;
      field_y += weight * dy;
      field_z += weight * dz;
    }
    barrier(CLK_LOCAL_MEM_FENCE);  // and read before the next overwrites it.
  }
  if (i < n) {
    to[i] = moved(from[i], target, (float3)(sum_of(field_x), sum_of(field_y), sum_of(field_z)), dt,
                  constants);
  }
}

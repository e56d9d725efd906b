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

// to = from + dt F(at)
__kernel void advance(__global const float8* from, __global const float8* at, __global float8* to,
                      uint n, float dt, Constants constants) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const float8 target = at[i];
  float3 field = 0;
  for (uint j = 0; j < n; ++j) {
    const float4 source = at[j].lo;
    const float3 away = target.s012 - source.xyz;
    const float distance = sqrt(dot(away, away) + constants.softening * constants.softening);
    field += source.w * away / (distance * distance * distance);
  }
  to[i] = moved(from[i], target, field, dt, constants);
}

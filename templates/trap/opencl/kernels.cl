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

// to = from + dt F(at), with a work-item for each particle.
__kernel void advance(__global const float8* from, __global const float8* at, __global float8* to,
                      uint n, float dt, Constants constants) {
  // TODO 1: sum the Coulomb force on at[i], add the Lorentz force with magnetic_field and cross,
  // and write to[i]. The last group may have more work-items than there are particles.
  // TODO 5: load the other particles a tile at a time into local memory, and take eight at once.
}

// Bad: each thread starts with its own particle, so no two lanes of a warp share a load.
#include "host.cuh"

__global__ void sum_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  const float4 target = source_of(at[i]);
  lab::Vector field{};
  for (unsigned j = i; j < i + n; ++j) add_field(target, source_of(at[j % n]), softening, field);
  fields[i] = field;
}

void find_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  sum_fields<<<(n + 255) / 256, 256>>>(at, n, softening, fields);
}

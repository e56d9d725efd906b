// Good: no shared memory, but a whole warp reads each source with one wide load.
#include "host.cuh"

__global__ void sum_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  const float4 target = source_of(at[i]);
  lab::Vector field{};
#pragma unroll 8
  for (unsigned j = 0; j < n; ++j) add_field(target, source_of(at[j]), softening, field);
  fields[i] = field;
}

void find_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  sum_fields<<<(n + 127) / 128, 128>>>(at, n, softening, fields);
}

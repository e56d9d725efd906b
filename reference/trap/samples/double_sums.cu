// Bad: all of the arithmetic is in double precision, with a root and a division.
#include "host.cuh"

__global__ void sum_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  const float4 target = source_of(at[i]);
  double3 field{};
  for (unsigned j = 0; j < n; ++j) {
    const float4 source = source_of(at[j]);
    const double3 apart{double{target.x} - source.x, double{target.y} - source.y,
                        double{target.z} - source.z};
    const double squared = (double{softening} * softening) + (apart.x * apart.x) +
                           (apart.y * apart.y) + (apart.z * apart.z);
    const double weight = source.w / (squared * sqrt(squared));
    field = {field.x + (weight * apart.x), field.y + (weight * apart.y),
             field.z + (weight * apart.z)};
  }
  fields[i] = {static_cast<float>(field.x), static_cast<float>(field.y),
               static_cast<float>(field.z)};
}

void find_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  sum_fields<<<(n + 255) / 256, 256>>>(at, n, softening, fields);
}

// Good: a thread has four particles, so each source that it loads is used four times.
#include "host.cuh"

constexpr unsigned each = 4;

__global__ void sum_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  const unsigned first = ((blockIdx.x * blockDim.x) + threadIdx.x) * each;
  float4 targets[each];
  lab::Vector sums[each] = {};
  for (unsigned t = 0; t < each; ++t) targets[t] = source_of(at[min(first + t, n - 1)]);
#pragma unroll 4
  for (unsigned j = 0; j < n; ++j) {
    const float4 source = source_of(at[j]);
    for (unsigned t = 0; t < each; ++t) add_field(targets[t], source, softening, sums[t]);
  }
  for (unsigned t = 0; t < each; ++t) {
    if (first + t < n) fields[first + t] = sums[t];
  }
}

void find_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields) {
  sum_fields<<<(n + (64 * each) - 1) / (64 * each), 64>>>(at, n, softening, fields);
}

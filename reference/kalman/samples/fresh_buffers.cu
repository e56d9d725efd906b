// Bad: 2,048 updates at a time, in memory that is allocated and freed for each.
#include "host.cuh"

void update_all(const Batch& batch) {
  for (unsigned first = 0; first < batch.n; first += 2048) {
    Buffers fresh;
    offload(batch.part(first, 2048), fresh, 32, 64);
  }
}

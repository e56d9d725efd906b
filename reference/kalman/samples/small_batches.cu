// Bad: 64 updates at a time, so the fixed costs of copies and launches are paid again and again.
#include "host.cuh"

void update_all(const Batch& batch) {
  for (unsigned first = 0; first < batch.n; first += 64)
    offload(batch.part(first, 64), buffers, 1, 64);
}

// Bad: the whole batch at once, but a single warp works through it.
#include "host.cuh"

void update_all(const Batch& batch) { offload(batch, buffers, 1, 32); }

// Reports each call's time in CUDA kernels and copies, as the GPU itself records it.
#pragma once

namespace gpulab::interposer::cuda {

// Does its work once. If CUPTI does not start, each call reports why in place of its times.
void start_cupti_timer(int runtime_version);

}  // namespace gpulab::interposer::cuda

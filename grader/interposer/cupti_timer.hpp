// Reports each call's time in CUDA kernels and copies, as the GPU itself records it.
#pragma once

namespace gpulab::interposer::cuda {

// Does its work once. Without CUPTI, when gpulab was built or now, no times are reported.
void start_cupti_timer(int runtime_version);

}  // namespace gpulab::interposer::cuda

// Slow kernels with known counts, kernels that stop, and what the simulator lacks.
#include <cassert>

#include "support.cuh"

namespace {

__global__ void copy_with_stride(const float* in, float* out, unsigned stride) {
  const float value = in[threadIdx.x * stride];  // strided
  out[threadIdx.x] = value;
}

__global__ void read_column(float* out, unsigned width) {
  __shared__ float tile[32 * 33];
  tile[threadIdx.x * width] = 1;  // column
  __syncthreads();
  out[threadIdx.x] = tile[0];
}

__global__ void gather(const unsigned* places, const float* in, float* out) {
  __shared__ float tile[32];
  tile[threadIdx.x] = in[places[threadIdx.x]];
  __syncthreads();
  out[threadIdx.x] = tile[0] + tile[1] + tile[2] + tile[3];
}

__global__ void add_all(int* total) {
  atomicAdd(total + threadIdx.x / 1024, threadIdx.x);  // crowded
}

__global__ void work_by_parity(float* out, unsigned divisor) {
  float value = out[threadIdx.x];
#pragma unroll 1
  for (unsigned round = 0; round < 64; ++round) {
    if ((threadIdx.x / divisor + round) % 2 == 0) {  // parity
      value = tanhf(value) + erff(value);
    }
  }
  out[threadIdx.x] = value;
}

__global__ void count_for_ever(int* out, unsigned step) {
  for (unsigned i = 0; i < 10; i += step) atomicAdd(out, 1);  // endless
}

__global__ void wait_for_nobody(volatile int* flag) {
  while (*flag == 0) continue;  // spinning
}

__global__ void shuffle_with_too_few(int* out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __shfl_xor_sync(0xFFFFFFFF, 1, 1);  // mask
  __syncthreads();
}

__global__ void insist(unsigned limit) {
  assert(threadIdx.x < limit);  // assertion
}

__device__ __noinline__ int descend(int depth, int* out) {  // recursion
  return depth == -1 ? 0 : out[descend(depth + 1, out)];    // recursion
}

__global__ void recurse(int* out) { *out = descend(0, out); }

__global__ void use_video_instruction(unsigned* out, bool reached) {
  if (reached) asm("vadd4.u32.u32.u32 %0, %0, %0, %0;" : "+r"(*out));  // video
}

__global__ void set(int* value) { *value = 1; }

}  // namespace

SCENARIO(strided) {
  copy_with_stride<<<1, 32>>>(OnDevice<float>(1024, 1), OnDevice<float>(32), bug ? 32 : 1);
}

SCENARIO(column) { read_column<<<1, 32>>>(OnDevice<float>(32), bug ? 32 : 33); }

SCENARIO(gathered) {
  gather<<<1, 32>>>(OnDevice<unsigned>(32, 0), OnDevice<float>(1, 1), OnDevice<float>(32));
}

SCENARIO(crowded) { add_all<<<4, bug ? 256 : 1>>>(OnDevice<int>(1, 0)); }

SCENARIO(parity) { work_by_parity<<<1, 64>>>(OnDevice<float>(64, 1), bug ? 1 : 32); }

SCENARIO(endless) { count_for_ever<<<1, 1>>>(OnDevice<int>(1, 0), bug ? 0 : 1); }

SCENARIO(spinning) { wait_for_nobody<<<2, 64>>>(OnDevice<int>(1, bug ? 0 : 1)); }

SCENARIO(mask) { shuffle_with_too_few<<<1, bug ? 32 : 16>>>(OnDevice<int>(16)); }

SCENARIO(assertion) {
  insist<<<1, 8>>>(bug ? 7 : 8);
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

SCENARIO(recursion) {
  if (bug) recurse<<<1, 1>>>(OnDevice<int>(1, 0));
}

SCENARIO(video) { use_video_instruction<<<1, 1>>>(OnDevice<unsigned>(1, 0), bug); }

SCENARIO(peers) {
  if (bug) cudaDeviceEnablePeerAccess(1, 0);  // peers
}

SCENARIO(impatient) {
  int* value = nullptr;
  OK(cudaMallocManaged(&value, sizeof *value));
  *value = 0;
  set<<<1, 1>>>(value);
  if (!bug) cudaDeviceSynchronize();
  std::printf("saw %d\n", *value);
  cudaFree(value);
}

SCENARIO(reset) {
  const OnDevice<int> freed_too_late(1, 0);
  OK(cudaDeviceReset());
}

SCENARIO(fresh) { std::printf("fresh %x\n", OnDevice<unsigned>(1).fetch()[0]); }

int main(int argc, char** argv) { return run_scenarios(argc, argv); }

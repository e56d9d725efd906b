// Accesses that go astray.
#include "../support.cuh"

namespace {

__global__ void fill(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;  // global_write: out-of-bounds
}

__global__ void shift(const int* in, int* out, int by) {
  out[threadIdx.x] = in[static_cast<int>(threadIdx.x) + by];  // global_read: out-of-bounds
}

__global__ void difference(const int* in, int* out, unsigned first) {
  if (threadIdx.x >= first) {
    out[threadIdx.x] = (in + threadIdx.x)[-1];  // before_start: out-of-bounds
  }
}

__global__ void two_tiles(int* out, int by) {
  __shared__ int first[32];
  __shared__ int second[32];
  first[threadIdx.x] = 1;
  second[threadIdx.x] = 2;
  __syncthreads();
  const int value = first[threadIdx.x + by];  // shared_read: out-of-bounds
  out[threadIdx.x] = value + second[31 - threadIdx.x];
}

__global__ void dynamic_tile(int* out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = 1;  // dynamic_shared: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = tile[0];
}

__constant__ int weights[4] = {1, 2, 3, 4};

__global__ void weigh(int* out, int last) {
  *out = weights[last];  // constant_read: out-of-bounds
}

__global__ void local_table(int* out, int index) {
  int table[8];
  for (int i = 0; i < 8; ++i) table[i] = out[i];
  out[0] = table[index];  // local_read: out-of-bounds
}

__global__ void through_null(int* out) {
  *out = 1;  // null_pointer: out-of-bounds
}

__global__ void as_vector(const float* in, float4* out) {
  *out = *reinterpret_cast<const float4*>(in);  // misaligned_vector: misaligned
}

__global__ void carve(double* out, int bytes) {
  extern __shared__ __align__(8) char room[];
  auto* sums = reinterpret_cast<double*>(room + bytes);
  sums[threadIdx.x] = 1;  // misaligned_shared: misaligned
  __syncthreads();
  *out = sums[0];
}

__global__ void increment(int* value) {
  ++*value;  // freed_buffer: use-after-free
}

__global__ void read_one(const int* in, int* out) {
  *out = *in;  // host_array: host-pointer
}

}  // namespace

SCENARIO(global_write) {
  const OnDevice<int> out(1000);
  fill<<<4, 256>>>(out, bug ? 1001 : 1000);
}

// The buffer fills its pages of 512 bytes, so on a GPU the next one starts right behind it.
SCENARIO(global_read) {
  const OnDevice<int> in(128, 1);
  const OnDevice<int> out(128);
  shift<<<1, 128>>>(in, out, bug ? 1 : 0);
}

SCENARIO(before_start) {
  const OnDevice<int> out(32, 0);
  const OnDevice<int> in(32, 1);
  difference<<<1, 32>>>(in, out, bug ? 0 : 1);
}

SCENARIO(shared_read) { two_tiles<<<1, 32>>>(OnDevice<int>(32), bug ? 1 : 0); }

SCENARIO(dynamic_shared) {
  dynamic_tile<<<1, 64, bug ? 64 : 64 * sizeof(int)>>>(OnDevice<int>(64));
}

SCENARIO(constant_read) { weigh<<<1, 1>>>(OnDevice<int>(1), bug ? 4 : 3); }

SCENARIO(local_read) { local_table<<<1, 1>>>(OnDevice<int>(8, 1), bug ? 8 : 7); }

SCENARIO(null_pointer) {
  const OnDevice<int> out(1);
  through_null<<<1, 1>>>(bug ? nullptr : static_cast<int*>(out));
}

SCENARIO(long_copy) {
  const OnDevice<int> out(100);
  const std::vector<int> in(101);
  cudaMemcpy(out, in.data(), bug ? 404 : 400, cudaMemcpyHostToDevice);  // long_copy: out-of-bounds
}

SCENARIO(misaligned_vector) {
  const OnDevice<float> in(8, 1);
  as_vector<<<1, 1>>>(in + (bug ? 1 : 4), OnDevice<float4>(1));
}

SCENARIO(misaligned_shared) { carve<<<1, 1, 64>>>(OnDevice<double>(1), bug ? 12 : 16); }

SCENARIO(freed_buffer) {
  int* value = nullptr;
  OK(cudaMalloc(&value, sizeof *value));
  OK(cudaMemset(value, 0, sizeof *value));
  if (bug) cudaFree(value);
  increment<<<1, 1>>>(value);
  if (!bug) cudaFree(value);
}

SCENARIO(freed_twice) {
  int* value = nullptr;
  OK(cudaMalloc(&value, sizeof *value));
  if (bug) cudaFree(value);
  cudaFree(value);  // freed_twice: use-after-free
}

SCENARIO(host_array) {
  const std::vector<int> on_host{1};
  const OnDevice<int> copy(on_host);
  read_one<<<1, 1>>>(bug ? on_host.data() : copy, OnDevice<int>(1));
}

SCENARIO(device_array) {
  const OnDevice<int> on_device(4, 7);
  const std::vector<int> copy = on_device.fetch();
  const volatile int* values = bug ? on_device : copy.data();
  EXPECT(values[2] == 7);  // device_array: host-pointer
}

SCENARIO(swapped_copy) {
  const OnDevice<int> on_device(4, 7);
  std::vector<int> copy(4);
  const cudaMemcpyKind way = bug ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  cudaMemcpy(copy.data(), on_device, 16, way);  // swapped_copy: host-pointer
}

SCENARIO(kept_buffer) {
  int* buffer = nullptr;
  cudaMalloc(&buffer, 400);  // kept_buffer: leak
  if (!bug) cudaFree(buffer);
}

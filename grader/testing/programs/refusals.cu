// Prints what the runtime returns for calls that are wrong or unusual, and the last error after
// each.
#include "support.cuh"

namespace {

__device__ int table[4];

__global__ void idle() {}

__global__ void trap() { __trap(); }

// CUDA 12 has a code of its own for a launch's shape. It is printed as CUDA 13's.
int number_of(cudaError_t error) {
  return CUDART_VERSION < 13000 && error == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue
                                                                          : error;
}

void show(const char* call, cudaError_t returned) {
  const cudaError_t last = cudaGetLastError();
  std::printf("%s: %d %d\n", call, number_of(returned), number_of(last));
}
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))

cudaError_t launch(dim3 grid, dim3 block, std::size_t shared_bytes = 0) {
  idle<<<grid, block, shared_bytes>>>();
  return cudaPeekAtLastError();
}

}  // namespace

SCENARIO(allocations) {
  const OnDevice<int> buffer(8, 0);
  std::vector<int> host(4096);
  void* made = nullptr;
  std::size_t pitch = 0;
  SHOW(cudaMalloc(static_cast<void**>(nullptr), 4));
  SHOW(cudaMalloc(&made, ~std::size_t{0}));
  SHOW(cudaMallocHost(&made, 0));
  SHOW(cudaMallocManaged(&made, 0));
  SHOW(cudaMallocManaged(&made, 4, 0));
  SHOW(cudaMallocPitch(&made, &pitch, 0, 0));
  SHOW(cudaHostAlloc(&made, 4, 64));
  SHOW(cudaFree(host.data()));
  SHOW(cudaFreeHost(host.data()));
  SHOW(cudaFreeHost(buffer));
  SHOW(cudaFreeHost(nullptr));
  OK(cudaMallocHost(&made, 64));
  SHOW(cudaFree(made));
  SHOW(cudaHostUnregister(made));
  SHOW(cudaHostRegister(made, 64, 0));
  OK(cudaFreeHost(made));
  OK(cudaMalloc(&made, 64));
  OK(cudaFree(made));
  SHOW(cudaFree(made));
  SHOW(cudaHostRegister(host.data(), 0, 0));
  SHOW(cudaHostRegister(nullptr, 64, 0));
  SHOW(cudaHostGetDevicePointer(&made, host.data(), 0));
  SHOW(cudaHostRegister(host.data(), 8192, 0));
  SHOW(cudaHostRegister(host.data(), 8192, 0));
  SHOW(cudaHostUnregister(host.data()));
}

SCENARIO(copies) {
  const OnDevice<int> buffer(8, 0);
  const OnDevice<int> other(8, 0);
  std::vector<int> host(1U << 20U);
  SHOW(cudaMemcpy(buffer, host.data(), 36, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host.data(), buffer, 4 * host.size(), cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host.data(), buffer, 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(buffer, host.data(), 32, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(buffer, host.data(), 32, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(buffer, other, 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(buffer, other, 32, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(buffer, other, 32, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(nullptr, host.data(), 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(buffer, nullptr, 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(buffer, 4, host.data(), 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol(table, host.data(), 20));
  SHOW(cudaMemcpyToSymbol(table, host.data(), 4, 16));
  SHOW(cudaMemcpyToSymbol(table, host.data(), 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host.data(), table, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(buffer, 0, 36));
  SHOW(cudaMemset(host.data(), 0, 32));
  SHOW(cudaMemset(nullptr, 0, 32));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset2D(buffer, 4, 0, 8, 2));
}

SCENARIO(devices_and_events) {
  cudaDeviceProp device{};
  int value = 0;
  float milliseconds = 0;
  cudaStream_t stream = nullptr;
  cudaEvent_t timed = nullptr;
  cudaEvent_t untimed = nullptr;
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDeviceProperties(&device, 99));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaEventCreateWithFlags(&timed, 64));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  OK(cudaEventCreate(&timed));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventQuery(timed));
  SHOW(cudaEventElapsedTime(&milliseconds, timed, timed));
  OK(cudaEventRecord(timed));
  OK(cudaEventRecord(untimed));
  OK(cudaEventSynchronize(untimed));
  SHOW(cudaEventElapsedTime(&milliseconds, timed, untimed));
  OK(cudaEventDestroy(timed));
  OK(cudaEventDestroy(untimed));
}

SCENARIO(launches) {
  SHOW(launch(1, 0));
  SHOW(launch(1, dim3(32, 33)));
  SHOW(launch(1, dim3(1, 1, 65)));
  SHOW(launch(dim3(1, 65536), 1));
  SHOW(launch(1U << 31U, 1));
  SHOW(launch(1, 1, 49152));
  SHOW(launch(1, 1, 49153));
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
}

// This one spoils the context, and scenarios run in the order of their names.
SCENARIO(trapped) {
  void* made = nullptr;
  int count = 0;
  cudaStream_t stream = nullptr;
  trap<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMalloc(&made, 4));
  SHOW(cudaFree(nullptr));
  SHOW(cudaGetDeviceCount(&count));
  SHOW(cudaGetDevice(&count));
  SHOW(cudaStreamCreate(&stream));
  SHOW(launch(1, 1));
  std::printf("trapped ran\n");
  std::exit(0);
}

int main(int argc, char** argv) { return run_scenarios(argc, argv); }

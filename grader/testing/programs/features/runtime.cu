// The runtime's calls, and the errors that they give.
#include <numeric>

#include "../support.cuh"

namespace {

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

__global__ void __launch_bounds__(64) bounded() {}

__global__ void fill_shared(int* out, int count) {
  extern __shared__ int large[];
  large[count - 1] = 9;
  *out = large[count - 1];
}

// An error is returned, and is then the last error just once.
void expect_error(cudaError_t returned, cudaError_t expected, int line) {
  expect(returned == expected, cudaGetErrorName(returned), line);
  expect(cudaGetLastError() == expected && cudaGetLastError() == cudaSuccess, "the last error",
         line);
}
#define FAILS(call, error) expect_error(call, error, __LINE__)

}  // namespace

SCENARIO(streams_and_events) {
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t added = nullptr;
  int* pinned = nullptr;
  int* values = nullptr;
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&added));
  OK(cudaMallocHost(&pinned, 32 * sizeof(int)));
  OK(cudaMallocAsync(&values, 32 * sizeof(int), first));
  std::iota(pinned, pinned + 32, 0);
  OK(cudaEventRecord(start, first));
  OK(cudaMemcpyAsync(values, pinned, 32 * sizeof(int), cudaMemcpyDefault, first));
  add<<<1, 32, 0, first>>>(values, 100);
  OK(cudaEventRecord(added, first));
  OK(cudaStreamWaitEvent(second, added));
  OK(cudaMemcpyAsync(pinned, values, 32 * sizeof(int), cudaMemcpyDeviceToHost, second));
  OK(cudaLaunchHostFunc(second, [](void* data) { *static_cast<int*>(data) += 1000; }, pinned));
  OK(cudaFreeAsync(values, second));
  OK(cudaStreamSynchronize(second));
  EXPECT(pinned[0] == 1100 && pinned[31] == 131);
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, added));
  EXPECT(milliseconds > 0);
  OK(cudaFreeHost(pinned));
  OK(cudaEventDestroy(start));
  OK(cudaEventDestroy(added));
  OK(cudaStreamDestroy(first));
  OK(cudaStreamDestroy(second));
}

SCENARIO(pitched_and_mapped) {
  void* rows = nullptr;
  std::size_t pitch = 0;
  const std::string text = "abcdefghijkl";
  std::string back(6, ' ');
  OK(cudaMallocPitch(&rows, &pitch, 4, 3));
  OK(cudaMemcpy2D(rows, pitch, text.data(), 4, 4, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows, pitch, '-', 1, 2));
  OK(cudaMemcpy2D(back.data(), 2, rows, pitch, 2, 3, cudaMemcpyDeviceToHost));
  EXPECT(back == "-b-fij");
  OK(cudaFree(rows));

  std::vector<int> mapped(1024, 1);
  int* view = nullptr;
  OK(cudaHostRegister(mapped.data(), 4096, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&view, mapped.data(), 0));
  add<<<1, 1024>>>(view, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(mapped[1023] == 3);
  OK(cudaHostUnregister(mapped.data()));
}

SCENARIO(properties) {
  cudaDeviceProp device{};
  OK(cudaGetDeviceProperties(&device, 0));
  const auto attribute = [](cudaDeviceAttr which) {
    int value = -1;
    OK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
  };
  EXPECT(device.warpSize == 32 && device.maxThreadsDim[2] == 64 && device.maxGridSize[1] == 65535);
  EXPECT(device.sharedMemPerBlock == 49152 && device.totalConstMem == 65536 &&
         device.major * 10 + device.minor >= 75);
  EXPECT(device.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount) &&
         device.multiProcessorCount > 1);
  EXPECT(device.maxThreadsPerMultiProcessor == attribute(cudaDevAttrMaxThreadsPerMultiProcessor));
  EXPECT(device.managedMemory == 1 && device.cooperativeLaunch == 1 &&
         device.memoryPoolsSupported == 1);

  const OnDevice<int> out(1);
  fill_shared<<<1, 1, 60000>>>(out, 15000);
  FAILS(cudaPeekAtLastError(), cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(fill_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  fill_shared<<<1, 1, 60000>>>(out, 15000);
  EXPECT(out.fetch()[0] == 9);
}

SCENARIO(errors) {
  void* memory = &memory;
  int value = 0;
  const OnDevice<int> buffer(8, 0);
  FAILS(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  EXPECT(memory == nullptr);
  OK(cudaMalloc(&memory, 0));
  OK(cudaFree(nullptr));
  FAILS(cudaFree(buffer + 1), cudaErrorInvalidValue);
  FAILS(cudaSetDevice(99), cudaErrorInvalidDevice);
  FAILS(cudaMemcpy(buffer, &value, 4, static_cast<cudaMemcpyKind>(7)),
        cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemcpyToSymbol(static_cast<const void*>(&value), &value, 4), cudaErrorInvalidSymbol);
  FAILS(cudaHostUnregister(&value), cudaErrorHostMemoryNotRegistered);

  const cudaError_t refused =
      CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
  add<<<1, 1025>>>(buffer, 1);
  OK(cudaDeviceSynchronize());
  FAILS(cudaPeekAtLastError(), refused);
  add<<<0, 1>>>(buffer, 1);
  FAILS(cudaPeekAtLastError(), refused);
  bounded<<<1, 65>>>();
  FAILS(cudaPeekAtLastError(), cudaErrorInvalidValue);
}

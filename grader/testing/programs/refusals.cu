// Prints what the runtime returns for calls that are wrong or unusual, and the last error after
// each.
#include "support.cuh"

namespace {

__device__ int table[4];

__global__ void idle() {}

__global__ void trap() { __trap(); }

// It takes a GPU about a tenth of a second.
__global__ void linger(int* out) {
  for (const long long start = clock64(); clock64() - start < 200'000'000;) {
  }
  *out = 7;
}

// CUDA 12 has a code of its own for a launch's shape. It is printed as CUDA 13's.
int number_of(cudaError_t error) {
  return CUDART_VERSION < 13000 && error == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue
                                                                          : error;
}

void show_errors(const char* call, cudaError_t returned) {
  const cudaError_t last = cudaGetLastError();
  std::printf("%s: %d %d\n", call, number_of(returned), number_of(last));
}
#define SHOW(...) show_errors(#__VA_ARGS__, (__VA_ARGS__))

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

SCENARIO(graphs) {
  const OnDevice<int> buffer(8, 0);
  const Stream stream;
  const Stream other;
  const Event event;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  void* made = nullptr;
  int value = 0;
  const auto captured = [&](const auto& work) {
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    SHOW(cudaStreamEndCapture(stream, &graph));
    if (graph != nullptr) OK(cudaGraphDestroy(graph));
  };
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(stream, &graph));
  captured([&] { SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); });
  captured([&] { SHOW(cudaStreamSynchronize(stream)); });
  captured([&] { SHOW(cudaStreamQuery(stream)); });
  captured([&] { SHOW(cudaDeviceSynchronize()); });
  captured([&] { SHOW(cudaMalloc(&made, 4)); });
  captured([&] { SHOW(cudaFree(buffer)); });
  captured([&] { SHOW(cudaMemcpy(&value, buffer, 4, cudaMemcpyDeviceToHost)); });
  captured([&] { SHOW(cudaMemcpyAsync(&value, buffer, 4, cudaMemcpyDeviceToHost, stream)); });
  captured([&] {
    SHOW(launch(1, 1));
    SHOW(cudaMemsetAsync(buffer, 0, 4, stream));
  });
  captured([&] {
    idle<<<1, 2048, 0, stream>>>();
    SHOW(cudaPeekAtLastError());
  });
  captured([&] {
    OK(cudaEventRecord(event, stream));
    SHOW(cudaEventSynchronize(event));
  });
  captured([&] {
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(other, event));
    idle<<<1, 1, 0, other>>>();
  });
  OK(cudaEventRecord(event, other));
  captured([&] { SHOW(cudaStreamWaitEvent(stream, event)); });

  cudaGraphNode_t nodes[2] = {};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphInstantiate(&executable, graph));
  captured([&] { SHOW(cudaGraphLaunch(executable, stream)); });
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddEmptyNode(nodes, graph, nullptr, 0));
  cudaGraphExecUpdateResultInfo update{};
  SHOW(cudaGraphExecUpdate(executable, graph, &update));
  const cudaKernelNodeParams too_wide{reinterpret_cast<void*>(idle), 1, 2048, 0, nullptr, nullptr};
  SHOW(cudaGraphAddKernelNode(nodes + 1, graph, nodes, 1, &too_wide));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
}

SCENARIO(in_flight) {
  const OnDevice<int> buffer(8, 0);
  const Pinned<int> pinned(2);
  const Stream stream;
  const Stream other;
  const Event start;
  const Event end;
  float milliseconds = 0;
  const auto while_busy = [&](cudaStream_t busy, const auto& work) {
    OK(cudaEventRecord(start, busy));
    linger<<<1, 1, 0, busy>>>(buffer);
    OK(cudaEventRecord(end, busy));
    work();
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
    OK(cudaDeviceSynchronize());
  };
  pinned[0] = 5;
  pinned[1] = 0;
  while_busy(stream, [&] { SHOW(cudaStreamQuery(stream)); });
  while_busy(stream, [&] { SHOW(cudaStreamSynchronize(other)); });
  while_busy(stream, [&] { SHOW(cudaStreamSynchronize(cudaStreamLegacy)); });
  while_busy(stream,
             [&] { SHOW(cudaMemcpyAsync(pinned + 1, pinned, 4, cudaMemcpyDefault, other)); });
  std::printf("copied: %d\n", pinned[1]);
  while_busy(stream,
             [&] { SHOW(cudaMemcpyAsync(pinned + 1, pinned, 4, cudaMemcpyDefault, stream)); });
  while_busy(stream,
             [&] { SHOW(cudaMemcpyAsync(&milliseconds, buffer, 4, cudaMemcpyDefault, stream)); });
  while_busy(nullptr, [&] { SHOW(cudaMemcpy(buffer + 1, buffer, 4, cudaMemcpyDeviceToDevice)); });
  while_busy(nullptr, [&] { SHOW(cudaMemset(buffer, 0, 4)); });
  while_busy(nullptr, [&] { SHOW(cudaMemcpy(buffer, pinned, 4, cudaMemcpyHostToDevice)); });
}

SCENARIO(sampling) {
  const OnDevice<float> buffer(1024, 0);
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  const cudaChannelFormatDesc triples =
      cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
  cudaArray_t array = nullptr;
  cudaTextureObject_t texture = 0;
  SHOW(cudaMallocArray(&array, &triples, 4, 4));
  SHOW(cudaMallocArray(&array, &floats, 0, 4));
  OK(cudaMallocArray(&array, &floats, 4, 4));
  SHOW(cudaMemcpy2DToArray(array, 4, 0, buffer, 16, 16, 1, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2DToArray(array, 0, 0, buffer, 16, 16, 1, cudaMemcpyDeviceToHost));
  OK(cudaFreeArray(array));

  const auto create = [&](float* start, cudaChannelFormatDesc format, std::size_t pitch,
                          cudaTextureFilterMode filter, cudaTextureReadMode read) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {start, format, 4, 4, pitch};
    cudaTextureDesc sampling{};
    sampling.filterMode = filter;
    sampling.readMode = read;
    return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  };
  SHOW(create(buffer + 1, floats, 32, cudaFilterModePoint, cudaReadModeElementType));
  SHOW(create(buffer, floats, 20, cudaFilterModePoint, cudaReadModeElementType));
  SHOW(create(buffer, floats, 32, cudaFilterModePoint, cudaReadModeNormalizedFloat));
  SHOW(create(buffer, cudaCreateChannelDesc<int>(), 32, cudaFilterModeLinear,
              cudaReadModeElementType));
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

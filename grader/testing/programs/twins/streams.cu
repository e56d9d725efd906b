// Queued work that nothing orders, and the ways in which correct code orders it.
#include <unistd.h>

#include "../support.cuh"

namespace {

constexpr int count = 64;
constexpr std::size_t bytes = count * sizeof(int);

__global__ void put(int* out, int value, int step = 1) { out[threadIdx.x * step] = value; }

__global__ void add_one(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] + 1; }

__global__ void tally(int* total) { atomicAdd(total, 1); }

__global__ void keep_largest(int* largest, int value) {
  if (value > *largest) atomicMax(largest, value);
}

// Two buffers, and two streams with an event to order them.
struct Pipeline {
  OnDevice<int> first{count, 0};
  OnDevice<int> second{count, 0};
  Stream a;
  Stream b;
  Event event;
};

}  // namespace

SCENARIO(missing_event) {
  const Pipeline p;
  put<<<1, count, 0, p.a>>>(p.first, 7);  // missing_event: other
  OK(cudaEventRecord(p.event, p.a));
  if (!bug) OK(cudaStreamWaitEvent(p.b, p.event));
  add_one<<<1, count, 0, p.b>>>(p.first, p.second);  // missing_event: race
  EXPECT(bug || p.second.fetch()[0] == 8);
}

SCENARIO(early_event) {
  const Pipeline p;
  if (bug) OK(cudaEventRecord(p.event, p.a));
  OK(cudaMemsetAsync(p.first, 1, bytes, p.a));  // early_event: other
  if (!bug) OK(cudaEventRecord(p.event, p.a));
  OK(cudaStreamWaitEvent(p.b, p.event));
  OK(cudaMemcpyAsync(p.second, p.first, bytes, cudaMemcpyDefault, p.b));  // early_event: race
}

SCENARIO(non_blocking) {
  const Pipeline p;
  const Stream other(bug ? cudaStreamNonBlocking : cudaStreamDefault);
  OK(cudaMemset(p.first, 1, bytes));                   // non_blocking: other
  add_one<<<1, count, 0, other>>>(p.first, p.second);  // non_blocking: race
}

SCENARIO(through_legacy) {
  const Pipeline p;
  put<<<1, count, 0, p.a>>>(p.first, 7);  // through_legacy: other
  OK(cudaEventRecord(p.event, bug ? cudaStreamPerThread : cudaStreamLegacy));
  add_one<<<1, count, 0, p.b>>>(p.first, p.second);  // through_legacy: race
}

SCENARIO(interleaved) {
  const Pipeline p;
  put<<<1, count / 2, 0, p.a>>>(p.first, 1, 2);                  // interleaved: other
  put<<<1, count / 2, 0, p.b>>>(p.first + (bug ? 0 : 1), 2, 2);  // interleaved: race
}

SCENARIO(same_upload) {
  const Pipeline p;
  put<<<1, count, 0, p.a>>>(p.first, 7);            // same_upload: other
  put<<<1, count, 0, p.b>>>(p.first, bug ? 8 : 7);  // same_upload: race
}

SCENARIO(shared_counter) {
  const Pipeline p;
  keep_largest<<<1, 1, 0, p.a>>>(p.second, 9);
  keep_largest<<<1, 1, 0, p.b>>>(p.second, 3);
  tally<<<1, 1, 0, p.a>>>(p.first);  // shared_counter: other
  if (!bug) tally<<<1, 1, 0, p.b>>>(p.first);
  if (bug) put<<<1, 1, 0, p.b>>>(p.first, 5);  // shared_counter: race
}

SCENARIO(ignored_query) {
  const Pipeline p;
  put<<<1, count, 0, p.a>>>(p.first, 7);  // ignored_query: other
  while (cudaStreamQuery(p.a) == cudaErrorNotReady && !bug) {
  }
  add_one<<<1, count, 0, p.b>>>(p.first, p.second);  // ignored_query: race
}

SCENARIO(early_free) {
  const Pipeline p;
  int* scratch = nullptr;
  OK(cudaMallocAsync(&scratch, bytes, p.a));
  put<<<1, count, 0, p.a>>>(scratch, 7);        // early_free: other
  OK(cudaFreeAsync(scratch, bug ? p.b : p.a));  // early_free: race
}

SCENARIO(missing_edge) {
  const Pipeline p;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  OK(cudaStreamBeginCapture(p.a, cudaStreamCaptureModeGlobal));
  if (bug) OK(cudaEventRecord(p.event, p.a));
  put<<<1, count, 0, p.a>>>(p.first, 7);  // missing_edge: other
  if (!bug) OK(cudaEventRecord(p.event, p.a));
  OK(cudaStreamWaitEvent(p.b, p.event));
  add_one<<<1, count, 0, p.b>>>(p.first, p.second);  // missing_edge: race
  OK(cudaEventRecord(p.event, p.b));
  OK(cudaStreamWaitEvent(p.a, p.event));
  OK(cudaStreamEndCapture(p.a, &graph));
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphLaunch(executable, p.a));
  OK(cudaGraphLaunch(executable, p.b));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
}

SCENARIO(wrong_stream) {
  const Pipeline p;
  const Pinned<int> results(2);
  put<<<1, 1, 0, p.a>>>(p.first, 7);
  OK(cudaMemcpyAsync(results, p.first, 4, cudaMemcpyDefault, p.a));  // wrong_stream: other
  OK(cudaMemcpyAsync(results + 1, p.second, sizeof(int), cudaMemcpyDefault, p.b));
  OK(cudaStreamSynchronize(p.b));
  EXPECT(results[1] == 0);
  if (!bug) OK(cudaStreamSynchronize(p.a));
  EXPECT(results[0] == 7 || bug);  // wrong_stream: race
}

SCENARIO(refilled) {
  const Pipeline p;
  const Pinned<int> staging(2);
  staging[0] = 1;
  OK(cudaMemcpyAsync(p.first, staging, sizeof(int), cudaMemcpyDefault, p.a));  // refilled: other
  staging[bug ? 0 : 1] = staging[0] + 1;                                       // refilled: race
}

// A system call cannot use a page that the simulator has protected.
SCENARIO(read_into_pinned) {
  const Pipeline p;
  const Pinned<int> staging(2);
  int ends[2] = {};
  staging[0] = 1;
  EXPECT(pipe(ends) == 0 && write(ends[1], "abcd", 4) == 4);
  OK(cudaMemcpyAsync(p.first, staging, 4, cudaMemcpyDefault, p.a));  // read_into_pinned: other
  EXPECT(read(ends[0], staging + (bug ? 0 : 1), 4) == 4);            // read_into_pinned: race
}

SCENARIO(managed_unwaited) {
  int* values = nullptr;
  OK(cudaMallocManaged(&values, 2 * bytes));
  put<<<1, count>>>(values, 7);  // managed_unwaited: other
  values[count] = 1;
  if (!bug) OK(cudaDeviceSynchronize());
  EXPECT(values[0] == 7 || bug);  // managed_unwaited: race
  OK(cudaFree(values));
}

SCENARIO(callback) {
  const Pipeline p;
  const Pinned<int> result(1);
  const auto check = [](void* data) {
    static volatile int seen = 0;
    seen = seen + *static_cast<int*>(data);  // callback: race
  };
  put<<<1, 1, 0, p.a>>>(result, 7);  // callback: other
  OK(cudaLaunchHostFunc(bug ? p.b : p.a, check, result));
}

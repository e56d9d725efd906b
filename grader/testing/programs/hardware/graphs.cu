// Graphs, captured and built by hand.
#include "../support.cuh"

namespace {

__global__ void scale_and_add(int* values, int factor, int term) {
  values[threadIdx.x] = (values[threadIdx.x] * factor) + term;
}

}  // namespace

SCENARIO(captured_graph) {
  const OnDevice<int> values(4, 1);
  const Pinned<int> results(4);
  const Stream stream;
  const Stream branch(cudaStreamNonBlocking);
  const Event event;
  const auto capture = [&](int term) {
    cudaGraph_t graph = nullptr;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(branch, event));
    scale_and_add<<<1, 2, 0, stream>>>(values, 2, term);
    scale_and_add<<<1, 2, 0, branch>>>(values + 2, 3, term);
    OK(cudaEventRecord(event, branch));
    OK(cudaStreamWaitEvent(stream, event));
    OK(cudaMemcpyAsync(results, values, 4 * sizeof(int), cudaMemcpyDeviceToHost, stream));
    OK(cudaLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) += 1000; }, results));
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
  };
  cudaGraphExec_t executable = nullptr;
  cudaGraph_t graph = capture(1);
  show("before the launch", values.fetch());
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphDestroy(graph));
  for (int i = 0; i < 3; ++i) OK(cudaGraphLaunch(executable, stream));
  cudaGraphExecUpdateResultInfo update{};
  graph = capture(100);
  OK(cudaGraphExecUpdate(executable, graph, &update));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  show("after four", std::vector<int>(results + 0, results + 4));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
}

SCENARIO(graph_with_memory) {
  const OnDevice<int> out(2, 0);
  const Stream stream;
  int* scratch = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  OK(cudaMallocAsync(&scratch, 2 * sizeof(int), stream));
  OK(cudaMemcpyAsync(scratch, out, 2 * sizeof(int), cudaMemcpyDefault, stream));
  scale_and_add<<<1, 2, 0, stream>>>(scratch, 2, 5);
  OK(cudaMemcpyAsync(out, scratch, 2 * sizeof(int), cudaMemcpyDefault, stream));
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(executable, stream));
  show("through scratch memory", out.fetch());
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
}

SCENARIO(handmade_graph) {
  const OnDevice<int> buffer(4);
  std::vector<int> results(4);
  int* values = buffer;
  int factor = 2;
  int term = 1;
  void* arguments[] = {&values, &factor, &term};
  const cudaKernelNodeParams launch{
      reinterpret_cast<void*>(scale_and_add), 1, 3, 0, arguments, nullptr};
  const cudaMemsetParams fill{values, 0, 1000, 4, 4, 1};
  cudaGraph_t graph = nullptr;
  cudaGraph_t child = nullptr;
  cudaGraphNode_t nodes[5] = {};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphCreate(&child, 0));
  OK(cudaGraphAddKernelNode(nodes, child, nullptr, 0, &launch));
  // The nodes are added in another order than they run in.
  OK(cudaGraphAddChildGraphNode(nodes + 1, graph, nullptr, 0, child));
  OK(cudaGraphAddKernelNode(nodes + 2, graph, nodes + 1, 1, &launch));
  OK(cudaGraphAddMemcpyNode1D(nodes + 3, graph, nodes + 2, 1, results.data(), values,
                              4 * sizeof(int), cudaMemcpyDeviceToHost));
  OK(cudaGraphAddMemsetNode(nodes + 4, graph, nullptr, 0, &fill));
#if CUDART_VERSION < 13000
  OK(cudaGraphAddDependencies(graph, nodes + 4, nodes + 1, 1));
#else
  OK(cudaGraphAddDependencies(graph, nodes + 4, nodes + 1, nullptr, 1));
#endif
  std::size_t counts[2] = {};
  OK(cudaGraphGetNodes(graph, nullptr, counts));
  OK(cudaGraphGetRootNodes(graph, nullptr, counts + 1));
  show("nodes and roots", std::vector<std::size_t>(counts, counts + 2));

  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 2; ++i) {
    OK(cudaGraphLaunch(executable, nullptr));
    OK(cudaDeviceSynchronize());
    show("by hand", results);
    factor = 10;
    OK(cudaGraphExecKernelNodeSetParams(executable, nodes[2], &launch));
  }
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  OK(cudaGraphDestroy(child));
}

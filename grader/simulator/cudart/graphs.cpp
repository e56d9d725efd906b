// The calls that build, instantiate, update and launch graphs.
#include "simulator/cudart/operations.hpp"

namespace gpulab::cudart {
namespace {

struct KernelNodeParameters {
  const void* stub;
  Dim grid;
  Dim block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

struct FillNodeParameters {
  void* to;
  std::size_t pitch;
  U32 value;
  U32 value_bytes;
  std::size_t width;
  std::size_t height;
};

struct HostNodeParameters {
  void (*function)(void*);
  void* data;
};

struct AllocationNodeParameters {
  std::array<U64, 13> pool_and_access;
  std::size_t size_bytes;
  void* pointer;
};

struct UpdateResult {
  int result;
  const Node* node;
  const Node* from;
};

Error make_node(Runtime& state, const KernelNodeParameters& given, Operation& made) {
  if (given.extra != nullptr)
    throw ptx::Unsupported("a kernel node whose arguments are given in `extra`");
  return make_launch(state, given.stub, {given.grid, given.block, given.shared_bytes},
                     given.arguments, made);
}

Error make_node(Runtime& state, const Copy3d& given, Operation& made) {
  Copy copy{};
  const Error error = resolve_copy(state, "the copy node", &given, copy);
  return error == Error::success ? make_copy(state, copy, made) : error;
}

Error make_node(Runtime& state, const FillNodeParameters& given, Operation& made) {
  if (given.value_bytes != 1 && given.value_bytes != 2 && given.value_bytes != 4)
    return Error::invalid_value;
  const U64 width = given.width * given.value_bytes;
  return make_fill(state,
                   {"the memset node",
                    {machine::address_of(given.to), given.height > 1 ? given.pitch : width},
                    given.value,
                    {width, given.height, 1},
                    given.value_bytes},
                   made);
}

Error make_node(Runtime& /*state*/, const HostNodeParameters& given, Operation& made) {
  made = host_function([given] { given.function(given.data); });
  return Error::success;
}

template <typename Work>
Error with_graph(Graph* graph, const Work& work) {
  return serve([&](Runtime& state) {
    return state.graphs.contains(graph) ? work(state) : Error::invalid_value;
  });
}

template <typename Work>
Error with_executable(ExecutableGraph* graph, const Work& work) {
  return serve([&](Runtime& state) {
    return state.executable_graphs.contains(graph) ? work(state) : Error::invalid_value;
  });
}

bool is_node_of(const Graph& graph, const Node* node) {
  return node != nullptr && node->index < graph.nodes().size() &&
         &graph.nodes()[node->index] == node;
}

struct NewNode {
  Node** handle;
  Graph* graph;
  std::span<const Node* const> dependencies;

  // `add` is given the dependencies, and sets the handle.
  template <typename Add>
  [[nodiscard]] Error add_with(const Add& add) const {
    return with_graph(graph, [&](Runtime& state) {
      NodeIndices indices;
      for (const Node* dependency : dependencies) {
        if (!is_node_of(*graph, dependency)) return Error::invalid_value;
        indices.push_back(dependency->index);
      }
      return handle != nullptr ? add(state, std::move(indices)) : Error::invalid_value;
    });
  }

  template <typename Make>
  [[nodiscard]] Error add(NodeType type, const Make& make) const {
    return add_with([&](Runtime& state, NodeIndices indices) {
      Operation operation;
      const Error error = make(state, operation);
      return error == Error::success
                 ? give(handle, &graph->add(type, std::move(operation), std::move(indices)))
                 : error;
    });
  }
};

template <NodeType Type, typename Parameters>
Error add_node(Node** node, Graph* graph, const Node* const* before, std::size_t count,
               const Parameters* given) {
  return NewNode{node, graph, {before, count}}.add(Type, [&](Runtime& state, Operation& made) {
    return given != nullptr ? make_node(state, *given, made) : Error::invalid_value;
  });
}

template <NodeType Type, typename Parameters>
Error set_node(Node* node, const Parameters* given) {
  return serve([&](Runtime& state) {
    if (node == nullptr || node->type != Type || given == nullptr) return Error::invalid_value;
    const Error error = make_node(state, *given, node->operation);
    node->operation.about.queue = protocol::Queue::graph;
    return error;
  });
}

template <NodeType Type, typename Parameters>
Error set_executable_node(ExecutableGraph* graph, const Node* original, const Parameters* given) {
  return with_executable(graph, [&](Runtime&) {
    std::deque<Node>& nodes = graph->graph().nodes();
    return set_node<Type>(
        original != nullptr && original->index < nodes.size() ? &nodes[original->index] : nullptr,
        given);
  });
}

Error list_nodes(Graph* graph, Node** nodes, std::size_t* count, bool only_roots) {
  return with_graph(graph, [&](Runtime&) {
    if (count == nullptr) return Error::invalid_value;
    const std::size_t room = std::exchange(*count, 0);
    for (Node& node : graph->nodes()) {
      if (node.is_hidden || (only_roots && !graph->nodes()[node.entry].dependencies.empty()))
        continue;
      if (nodes != nullptr && *count == room) break;
      if (nodes != nullptr) nodes[*count] = &node;
      ++*count;
    }
    return Error::success;
  });
}

Error add_edges(Graph* graph, const Node* const* from, const Node* const* to, std::size_t count) {
  return with_graph(graph, [&](Runtime&) {
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_node_of(*graph, from[i]) || !is_node_of(*graph, to[i])) return Error::invalid_value;
      graph->nodes()[to[i]->entry].dependencies.push_back(from[i]->index);
    }
    return Error::success;
  });
}

}  // namespace

#define EXPORT_NODE(Name, type, Parameters)                                             \
  EXPORT_INSTANCE(cudaGraphAdd##Name##Node, add_node<NodeType::type, Parameters>)       \
  EXPORT_INSTANCE(cudaGraph##Name##NodeSetParams, set_node<NodeType::type, Parameters>) \
  EXPORT_INSTANCE(cudaGraphExec##Name##NodeSetParams,                                   \
                  set_executable_node<NodeType::type, Parameters>)

EXPORT_NODE(Kernel, kernel, KernelNodeParameters)
EXPORT_NODE(Memcpy, copy, Copy3d)
EXPORT_NODE(Memset, fill, FillNodeParameters)
EXPORT_NODE(Host, host, HostNodeParameters)

EXPORT Error cudaGraphAddMemcpyNode1D(Node** node, Graph* graph, const Node* const* before,
                                      std::size_t count, void* to, void* from, std::size_t size,
                                      Direction direction) {
  const Copy3d copy{{.pitched = {from, size}}, {.pitched = {to, size}}, {size, 1, 1}, direction};
  return add_node<NodeType::copy>(node, graph, before, count, &copy);
}

EXPORT Error cudaGraphAddEmptyNode(Node** node, Graph* graph, const Node* const* before,
                                   std::size_t count) {
  return NewNode{node, graph, {before, count}}.add(
      NodeType::empty, [](Runtime&, Operation&) { return Error::success; });
}

EXPORT Error cudaGraphAddChildGraphNode(Node** node, Graph* graph, const Node* const* before,
                                        std::size_t count, Graph* child) {
  return NewNode{node, graph, {before, count}}.add_with([&](Runtime& state, NodeIndices indices) {
    return state.graphs.contains(child) ? give(node, &graph->add_child(*child, std::move(indices)))
                                        : Error::invalid_value;
  });
}

EXPORT Error cudaGraphAddMemAllocNode(Node** node, Graph* graph, const Node* const* before,
                                      std::size_t count, AllocationNodeParameters* given) {
  return NewNode{node, graph, {before, count}}.add(
      NodeType::allocation, [&](Runtime& state, Operation&) {
        return given != nullptr ? allocate_for_graph(state, &given->pointer, given->size_bytes)
                                : Error::invalid_value;
      });
}

EXPORT Error cudaGraphAddMemFreeNode(Node** node, Graph* graph, const Node* const* before,
                                     std::size_t count, void* pointer) {
  return NewNode{node, graph, {before, count}}.add(
      NodeType::release, [&](Runtime& state, Operation& made) {
        return make_release(state, "the free node", pointer, made);
      });
}

// CUDA 13 gave this call the edges' data, before the count.
EXPORT Error cudaGraphAddDependencies(Graph* graph, const Node* const* from, const Node* const* to,
                                      std::size_t count_in_12, std::size_t count_in_13) {
  return add_edges(graph, from, to, runtime_version() < 13000 ? count_in_12 : count_in_13);
}

EXPORT Error cudaGraphGetNodes(Graph* graph, Node** nodes, std::size_t* count) {
  return list_nodes(graph, nodes, count, false);
}

EXPORT Error cudaGraphGetRootNodes(Graph* graph, Node** nodes, std::size_t* count) {
  return list_nodes(graph, nodes, count, true);
}

EXPORT Error cudaGraphNodeGetType(const Node* node, NodeType* type) {
  return serve(
      [&](Runtime&) { return node != nullptr ? give(type, node->type) : Error::invalid_value; });
}

EXPORT Error cudaGraphCreate(Graph** graph, unsigned flags) {
  return serve([&](Runtime& state) {
    return flags == 0 ? give(graph, state.graphs.adopt(std::make_unique<Graph>()))
                      : Error::invalid_value;
  });
}

EXPORT Error cudaGraphClone(Graph** clone, Graph* graph) {
  return with_graph(graph, [&](Runtime& state) {
    return give(clone, state.graphs.adopt(std::make_unique<Graph>(*graph)));
  });
}

EXPORT Error cudaGraphDestroy(Graph* graph) {
  return serve([&](Runtime& state) {
    return state.graphs.destroy(graph) ? Error::success : Error::invalid_value;
  });
}

EXPORT Error cudaGraphInstantiate(ExecutableGraph** executable, Graph* graph) {
  return with_graph(graph, [&](Runtime& state) {
    auto made = std::make_unique<ExecutableGraph>(*graph);
    return made->has_cycle() ? Error::invalid_value
                             : give(executable, state.executable_graphs.adopt(std::move(made)));
  });
}
EXPORT_AS(cudaGraphInstantiate, cudaGraphInstantiateWithFlags)

EXPORT Error cudaGraphExecDestroy(ExecutableGraph* graph) {
  return serve([&](Runtime& state) {
    return state.executable_graphs.destroy(graph) ? Error::success : Error::invalid_value;
  });
}

EXPORT Error cudaGraphExecUpdate(ExecutableGraph* executable, Graph* graph, UpdateResult* result) {
  return with_executable(executable, [&](Runtime& state) {
    if (!state.graphs.contains(graph)) return Error::invalid_value;
    enum : U8 { updated = 0, topology_changed = 2, type_changed = 3 };
    std::deque<Node>& nodes = executable->graph().nodes();
    const int outcome =
        !std::ranges::equal(nodes, graph->nodes(), {}, &Node::dependencies, &Node::dependencies)
            ? topology_changed
        : !std::ranges::equal(nodes, graph->nodes(), {}, &Node::type, &Node::type) ? type_changed
                                                                                   : updated;
    give(result, {outcome, nullptr, nullptr});
    if (outcome != updated) return Error::graph_update_failure;
    nodes = graph->nodes();
    return Error::success;
  });
}

EXPORT Error cudaGraphUpload(ExecutableGraph* graph) {
  return with_executable(graph, [](Runtime&) { return Error::success; });
}
EXPORT_PTSZ(cudaGraphUpload)

EXPORT Error cudaGraphLaunch(ExecutableGraph* graph, Handle handle) {
  return with_stream(handle, [&](Runtime& state, Stream& stream) {
    if (!state.executable_graphs.contains(graph)) return Error::invalid_value;
    if (const Error error = check_capture(state, stream); error != Error::success) return error;
    if (stream.capture) {
      stream.capture->is_invalid = true;
      return Error::capture_unsupported;
    }
    advance(state, stream, graph->launch(state, clock_of_next(state, stream)));
    return Error::success;
  });
}
EXPORT_PTSZ(cudaGraphLaunch)

}  // namespace gpulab::cudart

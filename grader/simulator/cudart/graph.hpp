// A graph of operations, whether it was captured from streams or built by hand.
#pragma once

#include "simulator/cudart/work_queue.hpp"

namespace gpulab::cudart {

class Runtime;

// NOLINTNEXTLINE(performance-enum-size): it is passed as a cudaGraphNodeType.
enum class NodeType : int {
  kernel = 0,
  copy = 1,
  fill = 2,
  host = 3,
  child = 4,
  empty = 5,
  allocation = 10,
  release = 11
};

using NodeIndices = std::vector<std::size_t>;

struct Node {
  NodeType type = NodeType::empty;
  Operation operation;
  NodeIndices dependencies;
  std::size_t index = 0;
  // A child graph's nodes are copied in, and hidden. Its own node waits for them, and they wait for
  // this one, which takes the child's dependencies. For any other node, this is its own index.
  std::size_t entry = 0;
  bool is_hidden = false;
};

// The program's handles of graphs and nodes are pointers to these.
class Graph {
 public:
  Node& add(NodeType type, Operation operation, NodeIndices dependencies);
  Node& add_child(const Graph& child, NodeIndices dependencies);

  [[nodiscard]] std::deque<Node>& nodes() { return nodes_; }
  [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }
  // Each node comes after those that it depends on. Nodes on a cycle are left out.
  [[nodiscard]] NodeIndices sorted() const;

 private:
  std::deque<Node> nodes_;
};

// An instantiated graph. Each launch of it waits for the one before.
class ExecutableGraph {
 public:
  explicit ExecutableGraph(Graph graph) : graph_(std::move(graph)), order_(graph_.sorted()) {}

  [[nodiscard]] Graph& graph() { return graph_; }
  [[nodiscard]] bool has_cycle() const { return order_.size() != graph_.nodes().size(); }

  // Queues the nodes, and returns a clock that covers them all.
  VectorClock launch(Runtime& state, VectorClock after);

 private:
  Graph graph_;
  NodeIndices order_;
  std::vector<Timeline> timelines_;  // One for each chain of nodes.
  VectorClock last_launch_;
};

}  // namespace gpulab::cudart

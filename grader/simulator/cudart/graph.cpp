#include "simulator/cudart/graph.hpp"

#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {

Node& Graph::add(NodeType type, Operation operation, NodeIndices dependencies) {
  operation.about.queue = protocol::Queue::graph;
  return nodes_.emplace_back(
      Node{type, std::move(operation), std::move(dependencies), nodes_.size(), nodes_.size()});
}

Node& Graph::add_child(const Graph& child, NodeIndices dependencies) {
  const std::deque<Node> copies = child.nodes_;
  const std::size_t entry = nodes_.size();
  add(NodeType::empty, {}, std::move(dependencies)).is_hidden = true;
  NodeIndices all{entry};
  for (const Node& copy : copies) {
    NodeIndices before{entry};
    for (const std::size_t index : copy.dependencies) before.push_back(entry + 1 + index);
    all.push_back(nodes_.size());
    add(copy.type, copy.operation, std::move(before)).is_hidden = true;
  }
  Node& node = add(NodeType::child, {}, std::move(all));
  node.entry = entry;
  return node;
}

NodeIndices Graph::sorted() const {
  std::vector<NodeIndices> followers(nodes_.size());
  std::vector<std::size_t> waiting(nodes_.size());
  NodeIndices order;
  for (const Node& node : nodes_) {
    for (const std::size_t before : node.dependencies) followers[before].push_back(node.index);
    waiting[node.index] = node.dependencies.size();
    if (node.dependencies.empty()) order.push_back(node.index);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const std::size_t follower : followers[order[i]]) {
      if (--waiting[follower] == 0) order.push_back(follower);
    }
  }
  return order;
}

VectorClock ExecutableGraph::launch(Runtime& state, VectorClock after) {
  after.join(last_launch_);
  last_launch_ = after;
  std::vector<VectorClock> clocks(order_.size());
  // A node continues the timeline of a node that it depends on, unless another already has.
  std::map<std::size_t, Timeline> chain_ends;
  std::size_t chains = 0;
  for (const std::size_t index : order_) {
    const Node& node = graph_.nodes()[index];
    VectorClock before = after;
    std::optional<Timeline> timeline;
    for (const std::size_t dependency : node.dependencies) {
      before.join(clocks[dependency]);
      if (!timeline && chain_ends.contains(dependency))
        timeline = chain_ends.extract(dependency).mapped();
    }
    if (!timeline) {
      if (chains == timelines_.size()) timelines_.push_back(state.queue().new_timeline());
      timeline = timelines_[chains++];
    }
    chain_ends[index] = *timeline;
    clocks[index] = state.enqueue(node.operation, *timeline, std::move(before));
    last_launch_.join(clocks[index]);
  }
  return last_launch_;
}

}  // namespace gpulab::cudart

#include "checker.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "plugin/compare.hpp"
#include "tree_text.hpp"

namespace kdtree {
namespace {

using gpulab::plugin::Array;

constexpr float infinity = std::numeric_limits<float>::infinity();

Box joined(const Box& a, const Box& b) {
  return {{std::min(a.min.x, b.min.x), std::min(a.min.y, b.min.y)},
          {std::max(a.max.x, b.max.x), std::max(a.max.y, b.max.y)}};
}

std::optional<Violation> check_order(const Tree& tree) {
  std::vector<bool> seen(tree.points.size());
  for (std::size_t i = 0; i < tree.order.size(); ++i) {
    if (tree.order[i] >= seen.size() || seen[tree.order[i]]) return bad_order(tree, i);
    seen[tree.order[i]] = true;
  }
  return std::nullopt;
}

// Keeps the violation that is first in the array of nodes.
class Walk {
 public:
  explicit Walk(const Tree& tree) : tree_(&tree), arranged_(tree.order.size()) {
    std::ranges::transform(tree.order, arranged_.begin(),
                           [&](std::uint32_t i) { return tree.points[i]; });
  }

  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }

  // Returns the box around the subtree's points.
  Box visit(const Place& place) {
    if (place.count <= tree_->leaf_size) return visit_leaf(place);
    const Place other = place.right(tree_->leaf_size);
    const Box left = visit(place.left());
    const Box right = visit(other);
    if (is_first(place)) {
      const KdNode node = tree_->nodes[place.node];
      const std::uint32_t axis = place.axis();
      if (node.link != lab::inner_node(0, axis, other.node).link) {
        violation_ = bad_link(*tree_, place);
      } else if (node.position != lab::along(right.min, axis) ||
                 lab::along(left.max, axis) > node.position) {
        violation_ = bad_split(*tree_, place, left, right);
      }
    }
    return joined(left, right);
  }

 private:
  Box visit_leaf(const Place& place) {
    const KdNode node = tree_->nodes[place.node];
    if (is_first(place) &&
        (node.count != place.count || node.link != lab::leaf_node(0, place.start).link)) {
      violation_ = bad_leaf(*tree_, place);
    }
    Box box{{infinity, infinity}, {-infinity, -infinity}};
    for (const Point point : std::span(arranged_).subspan(place.start, place.count)) {
      box = joined(box, {point, point});
    }
    return box;
  }

  [[nodiscard]] bool is_first(const Place& place) const {
    return !violation_ || place.node < violation_->node;
  }

  const Tree* tree_;
  std::vector<Point> arranged_;
  std::optional<Violation> violation_;
};

// Builds one right subtree, for `gpulab check --save`.
void build_subtree(const Tree& tree, const Place& place, std::span<KdNode> nodes,
                   std::span<std::uint32_t> order) {
  if (place.count <= tree.leaf_size) {
    nodes[place.node] = lab::leaf_node(place.count, place.start);
    return;
  }
  const auto coordinate = [&](std::uint32_t i) { return lab::along(tree.points[i], place.axis()); };
  std::ranges::stable_sort(order.subspan(place.start, place.count), {}, coordinate);
  const Place right = place.right(tree.leaf_size);
  nodes[place.node] = lab::inner_node(coordinate(order[right.start]), place.axis(), right.node);
  build_subtree(tree, place.left(), nodes, order);
  build_subtree(tree, right, nodes, order);
}

}  // namespace

TreeProblem::TreeProblem(const std::vector<Point>& points, std::uint32_t leaf_size) {
  const auto n = static_cast<std::uint32_t>(points.size());
  inputs["leaf_size"] = Array::scalar(leaf_size);
  inputs["points"] = Array::of(points);
  output_bytes = {{"nodes", lab::kd_node_count(n, leaf_size) * sizeof(KdNode)},
                  {"order", n * sizeof(std::uint32_t)},
                  {"bounds", sizeof(Box)}};
  work = {static_cast<double>(n), "points"};
  // A radix sort for each axis: four passes, which read and write a coordinate and an index.
  work.least.bytes = work.count * 2 * 4 * 2 * (sizeof(float) + sizeof(std::uint32_t));
}

std::optional<Violation> TreeProblem::first_violation(const Arrays& outputs) const {
  const Tree tree{inputs.at("points").as<Point>(), inputs.at("leaf_size").as<std::uint32_t>()[0],
                  outputs.at("nodes").as<KdNode>(), outputs.at("order").as<std::uint32_t>(),
                  outputs.at("bounds").as<Box>()[0]};
  if (auto violation = check_order(tree)) return violation;
  Walk walk(tree);
  const Box tight = walk.visit({.count = static_cast<std::uint32_t>(tree.points.size())});
  if (walk.violation()) return walk.violation();
  const Box& given = tree.bounds;
  if (given.min.x == tight.min.x && given.min.y == tight.min.y && given.max.x == tight.max.x &&
      given.max.y == tight.max.y) {
    return std::nullopt;
  }
  return bad_bounds(tree, tight);
}

std::optional<std::string> TreeProblem::check(const Arrays& outputs) {
  const auto violation = first_violation(outputs);
  return violation ? std::optional(violation->what) : std::nullopt;
}

Diagnosis TreeProblem::diagnose(const Arrays& outputs, const gpulab::plugin::Rerun& /*rerun*/) {
  return first_violation(outputs).value_or(Violation{}).diagnosis;
}

Arrays TreeProblem::picture(const Arrays& outputs, const gpulab::plugin::Rerun& /*rerun*/) {
  if (inputs.at("points").as<Point>().size() > 20000) return {{"too_many", Array::scalar(1)}};
  Arrays arrays = outputs;
  arrays["points"] = inputs.at("points");
  arrays["bad_node"] =
      Array::scalar(first_violation(outputs).value_or(Violation{}).node.value_or(UINT32_MAX));
  return arrays;
}

std::optional<gpulab::plugin::CaseText> TreeProblem::as_text(const Arrays* outputs) {
  Tree tree{
      inputs.at("points").as<Point>(), inputs.at("leaf_size").as<std::uint32_t>()[0], {}, {}, {}};
  const Place root{.count = static_cast<std::uint32_t>(tree.points.size())};
  std::vector<KdNode> nodes(lab::kd_node_count(root.count, tree.leaf_size));
  std::vector<std::uint32_t> order(root.count);
  std::iota(order.begin(), order.end(), 0);
  build_subtree(tree, root, nodes, order);
  tree.nodes = nodes;
  tree.order = order;

  gpulab::plugin::CaseText text{
      {{"input.txt", gpulab::plugin::table_text(inputs.at("points").as<float>(), 2)}},
      "{dir}/input.txt - " + std::to_string(tree.leaf_size),
      lab::tree_text(Walk(tree).visit(root), nodes, order),
      ""};
  if (outputs != nullptr) {
    text.actual =
        lab::tree_text(outputs->at("bounds").as<Box>()[0], outputs->at("nodes").as<KdNode>(),
                       outputs->at("order").as<std::uint32_t>());
  }
  return text;
}

}  // namespace kdtree

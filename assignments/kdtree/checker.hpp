// Judges a tree by its rules, never against another tree: ties may fall either way.
//
// The layout of the nodes depends only on the number of points and the leaf size. The checker walks
// that layout, and not the submission's links, so wrong links cannot mislead it.
#pragma once

#include "kdtree.hpp"
#include "plugin/assignment.hpp"

namespace kdtree {

using gpulab::plugin::Arrays;
using gpulab::plugin::Diagnosis;

struct Tree {
  std::span<const Point> points;
  std::uint32_t leaf_size;
  std::span<const KdNode> nodes;
  std::span<const std::uint32_t> order;
  Box bounds;
};

// Where a node belongs in that layout.
struct Place {
  std::uint32_t node = 0;
  std::uint32_t start = 0;  // In `order`.
  std::uint32_t count = 0;
  std::uint32_t depth = 0;
  std::uint32_t turns = 0;  // From the root: a bit for each, 1 for right, and the last one lowest.

  [[nodiscard]] std::uint32_t axis() const { return depth % 2; }
  [[nodiscard]] Place left() const { return {node + 1, start, count / 2, depth + 1, 2 * turns}; }
  [[nodiscard]] Place right(std::uint32_t leaf_size) const {
    return {node + 1 + lab::kd_node_count(count / 2, leaf_size), start + (count / 2),
            count - (count / 2), depth + 1, (2 * turns) + 1};
  }
};

struct Violation {
  std::optional<std::uint32_t> node;
  std::string what;
  Diagnosis diagnosis;
};

// violations.cpp: each puts one broken rule into words.
Violation bad_order(const Tree& tree, std::size_t index);
Violation bad_bounds(const Tree& tree, const Box& tight);
Violation bad_leaf(const Tree& tree, const Place& place);
Violation bad_link(const Tree& tree, const Place& place);
Violation bad_split(const Tree& tree, const Place& place, const Box& left, const Box& right);

class TreeProblem : public gpulab::plugin::Problem {
 public:
  TreeProblem(const std::vector<Point>& points, std::uint32_t leaf_size);

  std::optional<std::string> check(const Arrays& outputs) override;
  Diagnosis diagnose(const Arrays& outputs, const gpulab::plugin::Rerun& rerun) override;
  Arrays picture(const Arrays& outputs, const gpulab::plugin::Rerun& rerun) override;
  std::optional<gpulab::plugin::CaseText> as_text(const Arrays* outputs) override;
  // Every level is a sort of its own for a naive solution.
  [[nodiscard]] std::size_t weight() const override { return 4 * total_bytes(); }

 private:
  [[nodiscard]] std::optional<Violation> first_violation(const Arrays& outputs) const;
};

}  // namespace kdtree

// A tree as main.cpp prints it. `gpulab check --save` writes the same text.
#pragma once

#include <algorithm>
#include <iomanip>
#include <span>
#include <sstream>
#include <vector>

#include "kdtree.hpp"

namespace lab {

inline std::string node_text(KdNode node, std::span<const std::uint32_t> order) {
  std::ostringstream text;
  text << std::hex << std::setfill('0') << std::setw(8) << node.count << ' ' << std::setw(8)
       << node.link << std::dec;
  const std::size_t target = target_of(node);
  if (axis_of(node) != leaf_axis) {
    text << "  " << std::string_view("xy?").at(axis_of(node)) << " = " << node.position
         << ", right " << target;
  } else if (target + node.count > order.size()) {
    text << "  a leaf that runs past the end of order";
  } else {
    std::vector<std::uint32_t> members(order.data() + target, order.data() + target + node.count);
    std::ranges::sort(members);
    text << "  leaf";
    for (const std::uint32_t member : members) text << ' ' << member;
  }
  return text.str();
}

inline std::string tree_text(const Box& bounds, std::span<const KdNode> nodes,
                             std::span<const std::uint32_t> order) {
  std::ostringstream text;
  text << "bounds " << bounds.min.x << ' ' << bounds.min.y << ' ' << bounds.max.x << ' '
       << bounds.max.y << '\n';
  for (std::size_t i = 0; i < nodes.size(); ++i)
    text << i << ' ' << node_text(nodes[i], order) << '\n';
  return text.str();
}

}  // namespace lab

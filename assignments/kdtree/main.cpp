// Builds a tree over a text file of points, "x y" on each row, with your build_kdtree:
//
//   ./kdtree [INPUT [OUTPUT [LEAF_SIZE]]]
//
// It writes the bounds, each node's two words, and each leaf's points in ascending order. The leaf
// size is 2 unless given. With no OUTPUT, or "-", it prints. The grader does not use this file.
#include <chrono>
#include <iomanip>
#include <sstream>

#include "kdtree.hpp"
#include "lab_files.hpp"

namespace {

std::string describe(KdNode node, const std::vector<std::uint32_t>& order) {
  std::ostringstream text;
  text << std::hex << std::setfill('0') << std::setw(8) << node.count << ' ' << std::setw(8)
       << node.link << std::dec;
  const std::size_t target = lab::target_of(node);
  if (lab::axis_of(node) != lab::leaf_axis) {
    text << "  " << std::string_view("xy?").at(lab::axis_of(node)) << " = " << node.position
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

void run(const lab::Words& arguments) {
  const auto leaf_size =
      arguments.size() > 2 ? lab::to_number<std::uint32_t>(arguments[2], "LEAF_SIZE") : 2;
  if (leaf_size == 0 || arguments.size() > 3) {
    throw std::runtime_error(
        "usage: kdtree [INPUT [OUTPUT [LEAF_SIZE]]], with a leaf size from 1 up");
  }
  std::vector<Point> points;
  for (const lab::Row& row :
       lab::read_rows(arguments.empty() ? "data/eight.txt" : arguments[0], {"x", "y"})) {
    points.push_back({row.at<float>(0), row.at<float>(1)});
  }
  const auto n = static_cast<std::uint32_t>(points.size());

  if (setup() != 0) throw std::runtime_error("setup() failed");
  std::vector<KdNode> nodes(lab::kd_node_count(n, leaf_size));
  std::vector<std::uint32_t> order(n);
  Box bounds{};
  const auto start = std::chrono::steady_clock::now();
  const int status = build_kdtree(points.data(), n, leaf_size, nodes.data(), order.data(), &bounds);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  teardown();
  if (status != 0) throw std::runtime_error("build_kdtree() failed");

  std::ostringstream text;
  text << "bounds " << bounds.min.x << ' ' << bounds.min.y << ' ' << bounds.max.x << ' '
       << bounds.max.y << '\n';
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    text << i << ' ' << describe(nodes[i], order) << '\n';
  }
  lab::write_text(arguments.size() > 1 ? arguments[1] : "-", text.str());
  std::cerr << n << " points in " << taken.count() << " ms\n";
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Builds a tree over a text file of points, "x y" on each row, with your build_kdtree:
//
//   ./kdtree [INPUT [OUTPUT [LEAF_SIZE]]]
//
// It writes the bounds, each node's two words, and each leaf's points in ascending order. The leaf
// size is 2 unless given. With no OUTPUT, or "-", it prints. The grader does not use this file.
#include <chrono>

#include "kdtree.hpp"
#include "lab_files.hpp"
#include "tree_text.hpp"

namespace {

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

  lab::write_text(arguments.size() > 1 ? arguments[1] : "-", lab::tree_text(bounds, nodes, order));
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

// Another correct style: no recursion and no tasks, but a parallel loop over the
// nodes of each level. Ties fall the other way, and each leaf is left in descending order.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <new>
#include <span>
#include <vector>

#include "kdtree.hpp"

namespace {

struct Job {
  std::uint32_t node = 0;
  std::uint32_t start = 0;
  std::uint32_t count = 0;
};

void build_levels(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                  std::uint32_t* order) {
  std::vector<Job> jobs{{0, 0, n}};
  for (std::uint32_t axis = 0; !jobs.empty(); axis = 1 - axis) {
    std::vector<Job> children(2 * jobs.size());
#pragma omp parallel for schedule(guided)
    for (std::size_t j = 0; j < jobs.size(); ++j) {
      const Job job = jobs[j];
      const std::span range(order + job.start, job.count);
      if (job.count <= leaf_size) {
        std::ranges::sort(range, std::greater{});
        nodes[job.node] = lab::leaf_node(job.count, job.start);
        continue;
      }
      const std::uint32_t half = job.count / 2;
      const auto key = [&](std::uint32_t i) { return std::pair(lab::along(points[i], axis), ~i); };
      std::ranges::nth_element(range, range.begin() + half, {}, key);
      const std::uint32_t right = job.node + 1 + lab::kd_node_count(half, leaf_size);
      nodes[job.node] = lab::inner_node(key(range[half]).first, axis, right);
      children[2 * j] = {job.node + 1, job.start, half};
      children[(2 * j) + 1] = {right, job.start + half, job.count - half};
    }
    std::erase_if(children, [](const Job& job) { return job.count == 0; });
    jobs = std::move(children);
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) try {
  *bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (std::uint32_t i = 0; i < n; ++i) {
    order[i] = i;
    bounds->min = {std::fmin(bounds->min.x, points[i].x), std::fmin(bounds->min.y, points[i].y)};
    bounds->max = {std::fmax(bounds->max.x, points[i].x), std::fmax(bounds->max.y, points[i].y)};
  }
  build_levels(points, n, leaf_size, nodes, order);
  return 0;
} catch (const std::bad_alloc&) {
  std::puts("out of memory");
  return -1;
}

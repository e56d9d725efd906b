// Estimates pi with your monte_carlo_pi, once for each row "seed blocks threads points" of a file:
//
//   ./pi [INPUT [OUTPUT]]
//
// For each it writes the hits, the points, the estimate and the first blocks' counts. With no
// OUTPUT, or "-", it prints them. The grader does not use this file.
#include <chrono>

#include "estimate_text.hpp"
#include "lab_files.hpp"
#include "pi.hpp"

namespace {

struct Draw {
  std::uint64_t seed;
  std::uint32_t blocks;
  std::uint32_t threads;
  std::uint32_t points;
};

Draw draw_of(const lab::Row& row) {
  const Draw draw{row.at<std::uint64_t>(0), row.at<std::uint32_t>(1), row.at<std::uint32_t>(2),
                  row.at<std::uint32_t>(3)};
  const std::uint64_t threads = draw.threads;
  if (draw.blocks == 0 || threads == 0 || draw.points == 0 || threads > 1024 ||
      threads * draw.blocks > (1U << 31U) || threads * draw.points > UINT32_MAX) {
    throw std::runtime_error(row.place + ": these sizes are outside the limits in pi.hpp");
  }
  return draw;
}

std::string estimate(const Draw& draw) {
  std::vector<std::uint32_t> block_hits(draw.blocks);
  std::uint64_t hits = 0;
  const auto start = std::chrono::steady_clock::now();
  if (monte_carlo_pi(draw.seed, draw.blocks, draw.threads, draw.points, block_hits.data(), &hits) !=
      0) {
    throw std::runtime_error("monte_carlo_pi() failed");
  }
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  const std::uint64_t points = std::uint64_t{draw.blocks} * draw.threads * draw.points;
  std::cerr << points << " points in " << taken.count() << " ms\n";

  return lab::estimate_text(hits, points, block_hits);
}

void run(const lab::Words& arguments) {
  if (arguments.size() > 2) throw std::runtime_error("usage: pi [INPUT [OUTPUT]]");
  std::vector<Draw> draws;
  for (const lab::Row& row : lab::read_rows(arguments.empty() ? "data/small.txt" : arguments[0],
                                            {"seed", "blocks", "threads", "points"})) {
    draws.push_back(draw_of(row));
  }

  if (setup() != 0) throw std::runtime_error("setup() failed");
  std::string text;
  for (const Draw& draw : draws) text += estimate(draw);
  teardown();
  lab::write_text(arguments.size() > 1 ? arguments[1] : "-", text);
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Makes the points for a case.
#include <array>
#include <limits>
#include <random>

#include "checker.hpp"

namespace kdtree {
namespace {

// The standard fixes the engine's output, but not that of its distributions.
class Source {
 public:
  explicit Source(std::uint64_t seed) : engine_(seed) {}

  // Two multiples of 2^-24 in [0, 1).
  Point unit() {
    const std::uint64_t bits = engine_();
    return {static_cast<float>(bits >> 40U) * 0x1p-24F,
            static_cast<float>(bits & 0xFFFFFFU) * 0x1p-24F};
  }

  float extreme() {
    using Limits = std::numeric_limits<float>;
    constexpr std::array sizes{0.0F, 0.0F, 1.0F, 1e-30F, 1e30F, Limits::min(), Limits::max()};
    const std::uint64_t bits = engine_();
    return sizes.at((bits >> 1U) % sizes.size()) * ((bits & 1U) != 0 ? -1.0F : 1.0F);
  }

 private:
  std::mt19937_64 engine_;
};

using Maker = Point (*)(Source&);

float grid_line(float unit) { return static_cast<float>(static_cast<int>(8 * unit)); }

Maker maker_of(const std::string& kind) {
  const std::map<std::string, Maker> makers{
      {"uniform", [](Source& from) { return from.unit(); }},
      {"negative",
       [](Source& from) {
         const Point p = from.unit();
         return Point{-1 - p.x, -2 - p.y};
       }},
      {"mixed",
       [](Source& from) {
         const Point p = from.unit();
         return Point{64 * (p.x - 0.5F), p.y - 0.5F};
       }},
      {"grid",
       [](Source& from) {
         const Point p = from.unit();
         return Point{grid_line(p.x), grid_line(p.y)};
       }},
      {"collinear", [](Source& from) { return Point{3, from.unit().y}; }},
      {"diagonal",
       [](Source& from) {
         const float x = from.unit().x;
         return Point{x, 1 - x};
       }},
      {"equal", [](Source&) { return Point{2.5F, 7}; }},
      {"extremes", [](Source& from) { return Point{from.extreme(), from.extreme()}; }},
      {"clusters", [](Source& from) {
         const Point a = from.unit();
         const Point b = from.unit();
         const float cluster = grid_line(from.unit().x / 2);
         return Point{((a.x + b.x) / 2) + (cluster / 2),
                      ((a.y + b.y) / 2) + (cluster * (cluster - 2.5F) / 2)};
       }}};
  if (const auto found = makers.find(kind); found != makers.end()) return found->second;
  std::string message = "points cannot be " + kind + ": use one of";
  for (const auto& [name, maker] : makers) message += " " + name;
  throw std::invalid_argument(message);
}

}  // namespace
}  // namespace kdtree

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  const auto n = parameters.number<std::uint32_t>("n");
  const auto leaf_size = parameters.number<std::uint32_t>("leaf", 8);
  const kdtree::Maker make = kdtree::maker_of(parameters.text("points", "uniform"));
  if (n > (1U << 25U)) throw std::invalid_argument("n is too large: use at most 33554432");
  if (leaf_size == 0) throw std::invalid_argument("leaf must be at least 1");

  kdtree::Source source(static_cast<std::uint64_t>(seed));
  std::vector<Point> points(n);
  for (Point& point : points) point = make(source);
  problem = std::make_unique<kdtree::TreeProblem>(points, leaf_size);
}

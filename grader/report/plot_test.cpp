#include "report/plot.hpp"

#include "submission/changes.hpp"
#include "testing/catch.hpp"

namespace gpulab::report {
namespace {

std::vector<model::SweptSize> against_one_core(const std::map<int, double>& seconds) {
  std::vector<model::SweptSize> rows;
  rows.reserve(seconds.size());
  for (const auto& [batch, own] : seconds) {
    rows.push_back({.label = "batch=" + std::to_string(batch),
                    .times = {{"submission", own}, {model::one_core_name, 1}}});
  }
  return rows;
}

}  // namespace

TEST_CASE("The break-even is where a program last falls below one core's time", "[report]") {
  const auto said = [](const std::map<int, double>& seconds) {
    return break_even_of(against_one_core(seconds), "submission", false);
  };
  CHECK_THAT(said({{1, 0.9}, {100, 2}, {400, 0.5}, {1600, 0.1}}),
             testing::says("about batch = 200."));
  CHECK_THAT(said({{1, 9}, {100, 2}}),
             testing::says("none. One CPU core still wins at batch = 100."));
  CHECK_THAT(said({{1, 0.9}, {100, 0.2}}), testing::says("at every size"));
  CHECK(
      break_even_of({{.label = "n=4", .times = {{"submission", 1}}}}, "submission", false).empty());
}

TEST_CASE("A plot has a curve for each program and series, and its names stay text", "[report]") {
  const std::vector<Curve> curves = curves_of({{.label = "kind=<b> n=4", .times = {{"handout", 1}}},
                                               {.label = "kind=<b> n=8", .times = {{"handout", 2}}},
                                               {.label = "kind=c n=4", .times = {{"handout", 3}}}});
  REQUIRE(curves.size() == 2);
  CHECK(curves[0].points == std::vector<std::pair<double, double>>{{4, 1}, {8, 2}});
  CHECK_THAT(plot_of_times(curves), testing::says("hand-out solution, kind=&lt;b&gt;"));
}

TEST_CASE("Lines changed leave out comments, layout and brackets", "[report]") {
  CHECK(submission::lines_changed(
            {{"a.cpp", "int f() {\n  return 1;\n}\n"}},
            {{"b.cu", "// New.\nint f( ) {\n#pragma omp simd\n{\nreturn 1;  // Same.\n}\n}\n"},
             {"Makefile", "all:\n"}}) == 1);
}

}  // namespace gpulab::report

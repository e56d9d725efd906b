// The header's arithmetic against the checker's, and the students' program.
#include "kalman.hpp"
#include "plugin/assignment.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace fitting {

TEST_CASE("A symmetric matrix times its inverse is the identity", "[kalman]") {
  const std::array<double, 15> matrix{4, 1, 5, -2, 0.5, 6, 0, 1, 2, 7, 1, -1, 0, 3, 8};
  std::array<double, 15> inverse = matrix;
  lab::invert<5>(inverse.data());
  const auto place = [](int i, int j) { return static_cast<std::size_t>(lab::packed(i, j)); };
  for (int at = 0; at < 25; ++at) {
    double sum = 0;
    for (int p = 0; p < 5; ++p) sum += matrix.at(place(at / 5, p)) * inverse.at(place(p, at % 5));
    CHECK(sum == Approx(at % 6 == 0 ? 1 : 0).margin(1e-12));
  }
}

TEST_CASE("The weighted mean agrees with the gain matrix, and one number a little off does not",
          "[kalman]") {
  using gpulab::plugin::Array;
  const auto problem = gpulab::testing::problem_of(gpulab_make_problem, "kalman", "n=500");
  std::vector<Track> updated(500);
  std::vector<float> chi2(500);
  kalman_update(problem->inputs.at("tracks").as<Track>().data(),
                problem->inputs.at("hits").as<Hit>().data(), updated.data(), chi2.data(), 500);
  const auto verdict = [&] {
    return problem->check({{"updated", Array::of(updated)}, {"chi2", Array::of(chi2)}})
        .value_or("right");
  };
  CHECK(verdict() == "right");
  updated[499].covariance[14] *= GENERATE(1.002F, NAN);
  CHECK_THAT(verdict(), gpulab::testing::says("updated[499].covariance[14] is"));
}

TEST_CASE("A solved folder updates the tracks in its data, and its report has a break-even",
          "[kalman][slow]") {
  const gpulab::testing::StudentFolder folder("kalman", "openmp/handout");
  CHECK(folder.run("make && ./kalman data/two.txt out && cmp out data/two.updated.txt").status ==
        0);
  CHECK_THAT(folder.run("gpulab check --only performance --html r.html && cat r.html").output,
             gpulab::testing::says("Break-even, as measured") &&
                 gpulab::testing::says("one CPU core</text>"));
}

}  // namespace fitting

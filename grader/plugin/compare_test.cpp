#include "plugin/compare.hpp"

#include "plugin/numeric.hpp"
#include "testing/catch.hpp"

namespace gpulab::plugin {
namespace {

using testing::says;

template <typename T>
struct Answers {
  std::vector<T> actual;
  std::vector<T> expected;

  [[nodiscard]] Comparison<T> compared() const { return {"y", actual, expected}; }
};
using Floats = Answers<float>;

constexpr float endless = std::numeric_limits<float>::infinity();

}  // namespace

TEST_CASE("What is not a finite number fails however loose the tolerance", "[compare]") {
  const float value = GENERATE(std::nanf(""), std::bit_cast<float>(protocol::poison_word), endless);
  for (const Floats& answers : {Floats{{1, value}, {1, 3e38F}}, Floats{{1, 3e38F}, {1, value}}}) {
    CHECK(answers.compared().exact());
    CHECK(answers.compared().close(1e30, 1e30));
    CHECK(answers.compared().within_ulps(1e30));
    CHECK(answers.compared().within_norm(1e30));
    CHECK(answers.compared().unordered());
  }
  const Floats same{{endless, -0.0F}, {endless, 0}};
  CHECK_FALSE(same.compared().exact());
  CHECK_FALSE(same.compared().within_norm(0));
  CHECK_FALSE(same.compared().unordered());
}

TEST_CASE("Each tolerance ends where it says", "[compare]") {
  const Floats sizes{{0.5F, 104}, {0, 100}};
  CHECK_FALSE(sizes.compared().close(0.5, 0.036));
  CHECK(sizes.compared().close(0.5, 0.034) ==
        "y[1] is 104, but should be 100, to within 0.5 plus 0.034 of its size (1 of 2 wrong).");
  CHECK(sizes.compared().close(0, 1) ==
        "y[0] is 0.5, but should be 0, to within 1 of its size (1 of 2 wrong).");

  const double least = std::numeric_limits<double>::denorm_min();
  const Answers<double> across_zero{{-least}, {2 * least}};
  CHECK_FALSE(across_zero.compared().within_ulps(3));
  CHECK(across_zero.compared().within_ulps(2));

  const Answers<double> huge{{3e200, 5e200}, {3e200, 4e200}};
  CHECK_FALSE(huge.compared().within_norm(0.21));
  CHECK_THAT(huge.compared().within_norm(0.19).value_or(""), says("0.2 times") && says("y[1] is"));

  const Answers<std::int64_t> wide{{(1LL << 60) + 1}, {1LL << 60}};
  CHECK(wide.compared().exact());
}

TEST_CASE("Unordered rows are kept whole, and counted", "[compare]") {
  const Answers<int> pairs{{3, 4, 1, 2}, {1, 2, 3, 4}};
  CHECK_FALSE(pairs.compared().unordered(2));
  const Answers<int> mixed{{1, 4, 3, 2}, {1, 2, 3, 4}};
  CHECK_FALSE(mixed.compared().unordered());
  CHECK_THAT(mixed.compared().unordered(2).value_or(""), says("lacks (1, 2), and y[0] is (1, 4)"));
  const Answers<int> twice{{7, 7, 9}, {9, 7, 9}};
  CHECK(twice.compared().unordered() ==
        "in whatever order, y lacks 9, and y[1] is 7, which is one too many (1 of 3 wrong).");
}

TEST_CASE("A numeric problem's inputs cover their range, and depend on the seed", "[compare]") {
  const auto drawn = [](Seed seed) {
    NumericProblem problem(seed, {});
    problem.add_input<std::int8_t>("x", Whole(201) / Whole(2), {-2, 1, false});
    const auto values = problem.inputs.at("x").as<std::int8_t>();
    return std::vector<int>(values.begin(), values.end());
  };
  const std::vector<int> values = drawn(Seed{1});
  CHECK(values.size() == 100);
  CHECK(std::set<int>(values.begin(), values.end()) == std::set{-2, -1, 0, 1});
  CHECK(values == drawn(Seed{1}));
  CHECK(values != drawn(Seed{2}));

  NumericProblem problem(Seed{1}, {});
  CHECK_THROWS_WITH(problem.add_input<std::uint8_t>("x", Whole(1), {0, 256, false}),
                    says("cannot hold"));
  CHECK_THROWS_WITH(problem.add_input<float>("x", Whole(0U) - Whole(1U), {}), says("-1 elements"));
  CHECK_THROWS_WITH(Whole(1) / Whole(0), says("divides by 0"));
}

}  // namespace gpulab::plugin

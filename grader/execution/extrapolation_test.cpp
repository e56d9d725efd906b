#include "execution/extrapolation.hpp"

#include <random>

#include "testing/catch.hpp"

namespace gpulab::execution {
namespace {

Enlargement enlargement_between(const char* simulated, const char* real, double scale,
                                double growth) {
  const course::Shape real_shape(real);
  return enlargement_of(
      {.timed = {.shape = course::Shape(simulated)}, .scale = scale, .growth = growth},
      &real_shape);
}

Enlargement times_1024() { return enlargement_between("n=16384", "n=16777216", 1024, 1024); }

protocol::Profile one_launch(std::uint64_t blocks, std::uint64_t ticks) {
  return {.kernels = {{.name = "work",
                       .launches = 1,
                       .blocks = blocks,
                       .threads = 256 * blocks,
                       .demand = {.all_warps = {.ticks = ticks}}}}};
}

std::pair<std::uint64_t, std::uint64_t> blocks_and_ticks(const protocol::Profile& profile) {
  return {profile.kernels.at(0).blocks, profile.kernels.at(0).demand.all_warps.ticks};
}

}  // namespace

TEST_CASE("Only the numbers that are larger on the GPU are halved", "[estimate]") {
  const Enlargement image = enlargement_between("width=256,height=128,radius=7,kind=even",
                                                "width=4096,height=512,radius=7,kind=even", 64, 64);
  CHECK(image.half == course::Shape("width=128,height=64,radius=7,kind=even"));
  CHECK(image.doublings == 3);
  CHECK_FALSE(enlargement_between("data=small", "data=large", 64, 64).half);
}

TEST_CASE("A kernel grows as it grew from half the size, however few blocks it has", "[estimate]") {
  using Pair = std::pair<std::uint64_t, std::uint64_t>;
  const auto grown = [](Pair half, Pair full) {
    return blocks_and_ticks(extrapolate(one_launch(full.first, full.second),
                                        one_launch(half.first, half.second), times_1024()));
  };
  CHECK(grown({1, 50}, {2, 100}) == Pair{2048, 102400});    // A thread for each element.
  CHECK(grown({1, 100}, {1, 100}) == Pair{1, 100});         // The top of a tree.
  CHECK(grown({64, 50}, {64, 100}) == Pair{64, 102400});    // A loop in a fixed grid.
  CHECK(grown({64, 950}, {64, 1000}) == Pair{64, 103300});  // The same, after 900 ticks of set-up.
}

TEST_CASE("With one size only, a kernel grows as the problem does", "[estimate]") {
  const protocol::Profile large = extrapolate(one_launch(10, 100), std::nullopt, times_1024());
  CHECK(blocks_and_ticks(large) == std::pair<std::uint64_t, std::uint64_t>{10240, 102400});
  CHECK(large.kernels.at(0).launches == 1);
}

TEST_CASE("A larger problem has more copies or larger ones", "[estimate]") {
  const protocol::Profile whole = extrapolate(
      {.copies = 2, .bytes_to_device = 800}, {{.copies = 2, .bytes_to_device = 400}}, times_1024());
  CHECK(whole.copies == 2);
  CHECK(whole.bytes_to_device == 800UL * 1024);
  CHECK(extrapolate({.copies = 16384}, {{.copies = 8192}}, times_1024()).copies ==
        Approx(16777216).epsilon(0.01));
  CHECK(extrapolate({.copies = 3}, {{.copies = 2}}, times_1024()).copies < 30);
}

TEST_CASE("Host time counts only if both sizes show it", "[estimate]") {
  const protocol::Profile full{.host_nanoseconds = 2'000'000};
  CHECK(extrapolate(full, {{.host_nanoseconds = 1'000'000}}, times_1024()).host_nanoseconds ==
        2'048'000'000);
  CHECK(extrapolate(full, protocol::Profile{}, times_1024()).host_nanoseconds == 0);
}

TEST_CASE("A slightly larger count is never extrapolated to a smaller or a much larger one",
          "[estimate]") {
  std::mt19937 random(22);
  const Enlargement cubic = enlargement_between("n=384", "n=4096", 1214, 114);
  const protocol::Profile half = one_launch(1, 1'000'000);
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t ticks = 1'500'000 + (random() % 15'000'000);
    CAPTURE(ticks);
    const auto grown = [&](std::uint64_t full) {
      return blocks_and_ticks(extrapolate(one_launch(1, full), half, cubic)).second;
    };
    const std::uint64_t next = grown(ticks + (ticks / 100));
    REQUIRE(next > grown(ticks));
    REQUIRE(next < grown(ticks) + (grown(ticks) / 15));
  }
}

}  // namespace gpulab::execution

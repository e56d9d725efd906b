// Recognises the usual mistakes from a wrong answer.
#include "convolution.hpp"
#include "plugin/answer.hpp"

using gpulab::plugin::Answer;
using gpulab::plugin::Diagnosis;

namespace {

struct Convolution {
  std::span<const float> image;
  std::span<const float> filter;
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t radius;

  [[nodiscard]] bool gives(std::span<const float> out,
                           const std::vector<float>& other_filter) const {
    std::vector<float> other(out.size());
    convolve(image.data(), other_filter.data(), other.data(), width, height, radius);
    return !gpulab::plugin::Comparison<float>("out", out, other).close(1e-3, 0);
  }
};

}  // namespace

Diagnosis diagnose_convolve(const Answer& answer) {
  const Convolution given{answer.input<float>("image"), answer.input<float>("filter"),
                          answer.scalar<std::uint32_t>("width"),
                          answer.scalar<std::uint32_t>("height"),
                          answer.scalar<std::uint32_t>("radius")};
  const auto out = answer.actual<float>();
  const std::size_t width = given.width;
  const std::size_t radius = given.radius;
  if (answer.are_wrong_unwritten<float>()) return {};

  const auto is_near_border = [&](std::size_t i) {
    return std::min({i % width, i / width, width - 1 - (i % width),
                     given.height - 1 - (i / width)}) < radius;
  };
  std::vector<float> flipped(given.filter.rbegin(), given.filter.rend());
  if (given.gives(out, flipped)) {
    return {"flipped", "That is the result with the filter flipped.",
            "This lab does not flip the filter: filter[0][0] goes with the pixel above and to the "
            "left."};
  }
  const std::size_t taps = (2 * radius) + 1;
  std::vector<float> turned(flipped.size());
  for (std::size_t i = 0; i < turned.size(); ++i)
    turned[i] = given.filter[(i % taps * taps) + (i / taps)];
  if (given.gives(out, turned)) {
    return {"transposed", "That is the result with the filter's rows and columns swapped.",
            "The filter is stored row after row, so its weight for (i, j) is filter[j * taps + i], "
            "where j goes with y."};
  }
  if (2 * radius < std::min<std::size_t>(width, given.height) && answer.all_wrong(is_near_border)) {
    return {"border",
            "Only pixels within " + std::to_string(radius) + " of the image's edge are wrong.",
            "A pixel outside the image counts as 0. Test x and y separately: an x past the end of "
            "a row is not the start of the next row."};
  }
  for (const std::size_t side : {32U, 16U, 8U}) {
    const auto is_near_seam = [&](std::size_t i) {
      return std::min(((i % width) + radius) % side, ((i / width) + radius) % side) < 2 * radius;
    };
    if (2 * radius >= side || !answer.all_wrong(is_near_seam)) continue;
    return {"halo",
            "Only pixels near the edges of tiles of " + std::to_string(side) + " by " +
                std::to_string(side) + " are wrong.",
            "Load the whole halo, which is `radius` pixels wide on all four sides, with its "
            "corners. Then wait at a barrier."};
  }
  return {};
}

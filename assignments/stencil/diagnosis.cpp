// Recognises the usual mistakes from a wrong answer.
#include "plugin/answer.hpp"
#include "stencil.hpp"

using gpulab::plugin::Answer;
using gpulab::plugin::Diagnosis;

Diagnosis diagnose_diffuse(const Answer& answer) {
  const auto in = answer.input<float>("in");
  const auto out = answer.actual<float>();
  const auto nx = answer.scalar<std::uint32_t>("nx");
  const auto ny = answer.scalar<std::uint32_t>("ny");
  const auto nz = answer.scalar<std::uint32_t>("nz");
  const auto steps = answer.scalar<std::uint32_t>("steps");
  const auto is_on_face = [&](std::size_t i) {
    const std::size_t x = i % nx;
    const std::size_t y = i / nx % ny;
    const std::size_t z = i / nx / ny;
    return x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1;
  };
  if (answer.wrong().size() == out.size() && answer.are_wrong_unwritten<float>()) {
    return {
        "nothing written", "No cell of `out` was written.",
        "With steps = 0, copy `in` to `out`. Otherwise make sure that the last step writes `out`."};
  }
  if (std::ranges::any_of(answer.wrong(), is_on_face) &&
      (answer.all_wrong(is_on_face) || gpulab::plugin::is_unwritten(out[0]))) {
    return {"faces", "Cells on the faces of the box are wrong.",
            "A face's cells keep their values, so copy them to the new box in every step. Neither "
            "`out` nor a new allocation starts with them."};
  }
  for (const std::uint32_t done : {steps - 1, steps + 1, 1U}) {
    if (done == steps || done > steps + 1) continue;
    std::vector<float> other(out.size());
    diffuse(in.data(), other.data(), nx, ny, nz, answer.scalar<float>("rate"), done);
    if (gpulab::plugin::Comparison<float>("out", out, other).close(1e-5, 0)) continue;
    return {"other step",
            "That is the box after " + std::to_string(done) + " of the " + std::to_string(steps) +
                " steps.",
            "Each step must read what the step before it wrote, and the last step must write "
            "`out`. Try both an odd and an even number of steps."};
  }
  return {};
}

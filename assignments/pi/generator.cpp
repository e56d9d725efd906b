// Makes the draw for a case.
#include "checker.hpp"

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  // The submission sees only half of a scrambled seed, so it cannot tell which blocks are checked.
  const auto choice = static_cast<std::uint64_t>(seed);
  const lab::Counter words = lab::philox({}, choice);
  const pi::Draw draw{
      parameters.number<std::uint64_t>("seed", (std::uint64_t{words.c1} << 32U) | words.c0),
      parameters.number<std::uint32_t>("blocks"), parameters.number<std::uint32_t>("threads"),
      parameters.number<std::uint32_t>("points")};
  if (draw.threads < 1 || draw.threads > 1024) {
    throw std::invalid_argument("threads must be from 1 to 1024");
  }
  if (draw.blocks < 1 || draw.blocks > (1U << 21U)) {
    throw std::invalid_argument("blocks must be from 1 to 2097152");
  }
  if (draw.points < 1 || std::uint64_t{draw.points} * draw.threads > (1U << 26U)) {
    throw std::invalid_argument("points must be at least 1, and at most 67108864 in a whole block");
  }
  problem = std::make_unique<pi::CountProblem>(draw, choice);
}

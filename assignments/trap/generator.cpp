// Makes the particles and the parameters for a case.
#include <random>

#include "checker.hpp"

namespace trap {
namespace {

using gpulab::plugin::Parameters;

// Written as a number or a fraction: 0.25, 1/64.
float fraction(Parameters& parameters, const std::string& name, const std::string& otherwise) {
  const std::string text = parameters.text(name, otherwise);
  const auto read = [&](const std::string& digits) {
    return Parameters({{name, digits}}, {}).number<float>(name);
  };
  const std::size_t bar = text.find('/');
  const float value = bar == std::string::npos
                          ? read(text)
                          : read(text.substr(0, bar)) / read(text.substr(bar + 1));
  if (!std::isfinite(value)) throw std::invalid_argument(name + " must be finite");
  return value;
}

// Whether it is the second of the two.
bool is_second(Parameters& parameters, const std::string& name, const std::string& first,
               const std::string& second) {
  const std::string text = parameters.text(name, first);
  if (text != first && text != second) {
    throw std::invalid_argument(name + " cannot be " + text + ": use " + first + " or " + second);
  }
  return text == second;
}

// Only arithmetic that IEEE 754 fixes is used, so every machine makes the same particles.
std::vector<Particle> make_particles(std::uint32_t n, bool all_positive, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto between = [&](double least, double most) {
    return least + ((most - least) * static_cast<double>(engine() >> 40U) * 0x1p-24);
  };
  const auto single = [](double value) { return static_cast<float>(value); };
  std::vector<Particle> particles(n);
  for (Particle& particle : particles) {
    const Vec r{between(-0.25, 0.25), between(-0.25, 0.25), between(-0.25, 0.25)};
    Vec across;
    while (across.squared() < 0.01 || across.squared() > 1) {
      across = {between(-1, 1), between(-1, 1), 0};
    }
    across = (between(0.75, 1) / across.length()) * across;
    const double along = between(-0.5, 0.5);
    const double size = between(0.75, 1.25);
    const double charge = all_positive || engine() % 2 == 0 ? size : -size;
    particle = {single(r.x),      single(r.y),      single(r.z),   single(charge),
                single(across.x), single(across.y), single(along), 0};
  }
  return particles;
}

}  // namespace
}  // namespace trap

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  using trap::fraction;
  const auto n = parameters.number<std::uint32_t>("n");
  const TrapParams params{
      fraction(parameters, "coulomb", "1/" + std::to_string(std::max(n, 1U))),
      fraction(parameters, "strength", "8"),
      fraction(parameters, "offset", "1"),
      fraction(parameters, "softening", "1/16"),
      fraction(parameters, "dt", "1/64"),
      parameters.number<std::uint32_t>("steps", 1),
      trap::is_second(parameters, "method", "rk2", "euler") ? Method::euler : Method::rk2};
  if (params.softening <= 0 || params.dt <= 0) {
    throw std::invalid_argument("softening and dt must be above 0");
  }
  if (n > (1U << 20U)) throw std::invalid_argument("n is too large: use at most 1048576");
  if (params.steps > 1 && ((static_cast<double>(n) * n) + 100) * params.steps > 2e9) {
    throw std::invalid_argument(
        "that would take too long to check: use one step, or keep n * n * steps under 2e9");
  }
  problem = std::make_unique<trap::TrapProblem>(
      trap::make_particles(n, trap::is_second(parameters, "charges", "mixed", "positive"),
                           static_cast<std::uint64_t>(seed)),
      params,
      trap::Tolerances{parameters.tolerance("error"), parameters.tolerance("sampled-error"),
                       parameters.tolerance("momentum")});
}

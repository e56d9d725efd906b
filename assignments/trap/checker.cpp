#include "checker.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <iomanip>
#include <numeric>
#include <random>
#include <sstream>

#include "plugin/compare.hpp"

namespace trap {
namespace {

using gpulab::plugin::Array;
using std::to_string;

constexpr std::size_t sample_size = 1024;

std::string text_of(double value, int digits) {
  std::ostringstream text;
  text.precision(digits);
  text << value;
  return text.str();
}

std::string text_of(Vec v) {
  return "(" + text_of(v.x, 7) + ", " + text_of(v.y, 7) + ", " + text_of(v.z, 7) + ")";
}

bool is_unwritten(const Particle& particle) {
  return std::bit_cast<std::uint32_t>(particle.x) == gpulab::protocol::poison_word;
}

bool is_finite(const Body& body) { return std::isfinite(body.r.squared() + body.v.squared()); }

Bodies picked(const Bodies& bodies, const std::vector<std::size_t>& indices) {
  Bodies some(indices.size());
  std::ranges::transform(indices, some.begin(), [&](std::size_t i) { return bodies[i]; });
  return some;
}

std::optional<std::string> check_each(std::span<const Particle> output, const Bodies& actual,
                                      const Bodies& before) {
  for (std::size_t i = 0; i < output.size(); ++i) {
    if (is_finite(actual[i]) && actual[i].q == before[i].q) continue;
    const std::string name = "particle " + to_string(i);
    if (is_unwritten(output[i])) return name + " was never written.";
    if (!is_finite(actual[i])) {
      return name + " is at " + text_of(actual[i].r) + " with the velocity " +
             text_of(actual[i].v) + ".";
    }
    return name + " has the charge " + text_of(actual[i].q, 7) + ", but came with " +
           text_of(before[i].q, 7) + ".";
  }
  return std::nullopt;
}

}  // namespace

TrapProblem::TrapProblem(const std::vector<Particle>& particles, const TrapParams& params,
                         const Tolerances& tolerances)
    : params_(params), tolerances_(tolerances) {
  inputs = {{"input", Array::of(particles)}, {"params", Array::scalar(params)}};
  output_bytes["output"] = particles.size() * sizeof(Particle);
  const auto n = static_cast<double>(particles.size());
  const double steps = params.steps;
  work = {steps, "steps", (params.method == Method::rk2 ? 40 : 20) * n * n * steps};
  // A pair that is worked out once counts as 40 flops, and takes 17 instructions.
  work.least.float_instructions = work.flops / 40 * 17;
}

void TrapProblem::work_out_answer(const Bodies& before) {
  std::vector<std::size_t> all(before.size());
  std::iota(all.begin(), all.end(), 0);
  if (!is_sampled()) {
    checked_ = all;
    expected_ = Model(params_).run(before);
    return;
  }
  checked_ = {all.front(), all.back()};
  std::sample(all.begin() + 1, all.end() - 1, std::back_inserter(checked_), sample_size - 2,
              std::mt19937(std::random_device{}()));
  expected_ = Model(params_).step_some(before, checked_);
}

// What is left of each change of velocity without the Lorentz force is the Coulomb force, and that
// cancels in pairs. So a wrong particle outside the sample shows too.
std::optional<std::string> TrapProblem::check_momentum(const Bodies& before,
                                                       const Bodies& actual) const {
  const Model model(params_);
  Vec sum;
  double squares = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Body& old = before[i];
    const Vec lorentz = params_.method == Method::euler
                            ? model.lorentz(old.q, old.r, old.v)
                            : model.lorentz(old.q, old.r + (model.dt / 2 * old.v),
                                            (1 / model.dt) * (actual[i].r - old.r));
    const Vec kick = actual[i].v - old.v - (model.dt * lorentz);
    sum = sum + kick;
    squares += kick.squared();
  }
  const double imbalance = sum.length() / std::sqrt(squares / static_cast<double>(before.size()));
  if (imbalance <= tolerances_.momentum) return std::nullopt;
  return "a sample of the particles is right, but not all can be: the Coulomb forces must cancel, "
         "and they add up to " +
         text_of(imbalance, 2) + " times a typical one.";
}

std::optional<std::string> TrapProblem::check(const Arrays& outputs) {
  const auto output = outputs.at("output").as<Particle>();
  const Bodies before = bodies_of(particles());
  const Bodies actual = bodies_of(output);
  if (auto wrong = check_each(output, actual, before)) return wrong;
  if (checked_.empty()) work_out_answer(before);

  const Error error = error_of(picked(actual, checked_), expected_, picked(before, checked_));
  const double allowed = is_sampled() ? tolerances_.sampled_error : tolerances_.error;
  if (error.size > allowed) {
    const auto part = error.in_velocity ? &Body::v : &Body::r;
    const std::size_t worst = checked_[error.worst];
    return "the worst particle is number " + to_string(worst) + ": its " +
           (error.in_velocity ? "velocity" : "position") + " is " + text_of(actual[worst].*part) +
           ", but should be " + text_of(expected_[error.worst].*part) +
           (std::isinf(error.size)
                ? ", as it came."
                : ". That is off by " + text_of(error.size, 2) + " times a typical change, and " +
                      text_of(allowed, 2) + " is allowed.");
  }
  // A sample's positions are checked with its velocities. The others' follow from no force in
  // Euler's method, and in RK2 they enter the momentum.
  if (!is_sampled()) return std::nullopt;
  if (params_.method == Method::euler) {
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Vec move = double{params_.dt} * before[i].v;
      if ((actual[i].r - before[i].r - move).length() <= allowed * move.length()) continue;
      return "particle " + to_string(i) + " is at " + text_of(actual[i].r) + ", but should be at " +
             text_of(before[i].r + move) + ".";
    }
  }
  return params_.coulomb != 0 ? check_momentum(before, actual) : std::nullopt;
}

Diagnosis TrapProblem::diagnose(const Arrays& outputs, const gpulab::plugin::Rerun& /*rerun*/) {
  const auto output = outputs.at("output").as<Particle>();
  const Bodies before = bodies_of(particles());
  const Bodies actual = bodies_of(output);
  if (std::ranges::any_of(output, is_unwritten)) {
    return {"unwritten", "",
            "Write every particle to `output`, also when there are no steps: n * sizeof(Particle) "
            "bytes."};
  }
  if (!std::ranges::all_of(actual, is_finite)) {
    return {"not finite", "",
            "A particle is at no distance from itself, so add softening * softening before the "
            "root. Padding in a tile needs a charge of 0 and a finite position."};
  }
  if (!std::ranges::equal(actual, before, {}, &Body::q, &Body::q)) {
    return {"charge", "",
            "Carry each particle's charge along to the output, through every buffer that you use."};
  }
  if (params_.steps == 0) return {"no steps", "", "With no steps, copy the input to the output."};
  if (is_sampled()) return {};
  return recognise_mistake(Model(params_), before, actual, tolerances_.error);
}

std::optional<gpulab::plugin::CaseText> TrapProblem::as_text(const Arrays* outputs) {
  using gpulab::plugin::number_text;
  const auto printed = [](const Bodies& bodies) {
    std::ostringstream text;
    text << "# x y z charge vx vy vz\n" << std::fixed << std::setprecision(7);
    for (const auto& [r, v, q] : bodies)
      text << r.x << ' ' << r.y << ' ' << r.z << ' ' << q << ' ' << v.x << ' ' << v.y << ' ' << v.z
           << '\n';
    return text.str();
  };
  std::string input = "# x y z charge vx vy vz\n";
  for (const Particle& p : particles())
    input += gpulab::plugin::table_text(std::array{p.x, p.y, p.z, p.charge, p.vx, p.vy, p.vz}, 7);
  std::string arguments = std::string("{dir}/input.txt - ") +
                          (params_.method == Method::euler ? "euler " : "rk2 ") +
                          number_text(params_.steps);
  for (const float value :
       {params_.coulomb, params_.dt, params_.pole_strength, params_.pole_offset, params_.softening})
    arguments += " " + number_text(value);
  return gpulab::plugin::CaseText{
      {{"input.txt", input}},
      arguments,
      printed(Model(params_).run(bodies_of(particles()))),
      outputs != nullptr ? printed(bodies_of(outputs->at("output").as<Particle>())) : ""};
}

}  // namespace trap

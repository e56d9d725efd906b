// input[0] is 1 for the public seed and 0 for any other, so that a test can fail only in secret.
#include <cmath>
#include <random>

#include "plugin/assignment.hpp"

namespace {

using gpulab::plugin::Arrays;

class Doubling : public gpulab::plugin::Problem {
 public:
  Doubling(const std::vector<float>& values, double tolerance) : tolerance_(tolerance) {
    inputs["input"] = gpulab::plugin::Array::of(values);
    output_bytes["output"] = values.size() * sizeof(float);
  }

  std::optional<std::string> check(const Arrays& outputs) override {
    const auto input = inputs.at("input").as<float>();
    const auto output = outputs.at("output").as<float>();
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (std::abs(output[i] - (2 * input[i])) <= tolerance_ * 2 * input[i]) continue;
      return "output[" + std::to_string(i) + "] is " + std::to_string(output[i]) + ".";
    }
    return std::nullopt;
  }

 private:
  double tolerance_;
};

}  // namespace

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  std::mt19937_64 random(static_cast<std::uint64_t>(seed));
  std::vector<float> values(parameters.number<std::size_t>("n"));
  for (float& value : values) value = static_cast<float>(1 + (random() % 100000));
  if (!values.empty()) values[0] = seed == gpulab::plugin::Seed{1} ? 1 : 0;
  problem = std::make_unique<Doubling>(values, parameters.tolerance("relative"));
}

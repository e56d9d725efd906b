// scale IN OUT FACTOR: IN has a count and so many numbers, and OUT gets each times the factor.
#include "plugin/random.hpp"
#include "plugin/text.hpp"

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  namespace plugin = gpulab::plugin;
  plugin::Random random(seed);
  const auto n = parameters.number<std::size_t>("n");
  const float factor = random.between(2, 3);
  std::string given = std::to_string(n) + "\n";
  std::string wanted;
  for (const float value : random.many_between(n, 1, 100)) {
    given += plugin::number_text(value) + "\n";
    wanted += plugin::number_text(value * factor) + "\n";
  }
  problem =
      std::make_unique<plugin::TextProblem>("out.txt", wanted, 0, parameters.tolerance("relative"));
  problem->inputs["in.txt"] = plugin::array_of_text(given);
  problem->inputs["arguments"] = plugin::array_of_text(plugin::number_text(factor));
}

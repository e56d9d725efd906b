// Judges one call of bitonic_sort, and finds the first step at which a wrong answer went wrong.
#pragma once

#include "network.hpp"
#include "plugin/assignment.hpp"

namespace bitonic {

class SortProblem : public gpulab::plugin::Problem {
 public:
  SortProblem(const Keys& keys, int steps);

  std::optional<std::string> check(const gpulab::plugin::Arrays& outputs) override;
  gpulab::plugin::Diagnosis diagnose(const gpulab::plugin::Arrays& outputs,
                                     const gpulab::plugin::Rerun& rerun) override;

 private:
  [[nodiscard]] std::span<const std::int32_t> keys() const {
    return inputs.at("input").as<std::int32_t>();
  }
  const std::vector<Keys>& right_answers();
  [[nodiscard]] gpulab::plugin::Diagnosis diagnose_padding(
      const gpulab::plugin::Rerun& rerun) const;
  [[nodiscard]] gpulab::plugin::Diagnosis find_wrong_step(const gpulab::plugin::Rerun& rerun) const;

  int steps_;
  std::vector<Keys> right_answers_;  // Worked out when first needed.
};

}  // namespace bitonic

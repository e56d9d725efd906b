// Judges one call of bitonic_sort, and finds the first step at which a wrong answer went wrong.
#pragma once

#include "network.hpp"
#include "plugin/assignment.hpp"

namespace bitonic {

// SplitMix64's last stage: numbers that differ in any bit come out unrelated.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EB;
  return x ^ (x >> 31U);
}

class SortProblem : public gpulab::plugin::Problem {
 public:
  SortProblem(const Keys& keys, int steps);

  std::optional<std::string> check(const gpulab::plugin::Arrays& outputs) override;
  gpulab::plugin::Diagnosis diagnose(const gpulab::plugin::Arrays& outputs,
                                     const gpulab::plugin::Rerun& rerun) override;

  gpulab::plugin::Arrays picture(const gpulab::plugin::Arrays& outputs,
                                 const gpulab::plugin::Rerun& rerun) override;

  std::optional<gpulab::plugin::CaseText> as_text(const gpulab::plugin::Arrays* outputs) override;

 private:
  [[nodiscard]] std::span<const std::int32_t> keys() const {
    return inputs.at("input").as<std::int32_t>();
  }
  [[nodiscard]] bool is_input_sorted(std::span<const std::int32_t> actual) const;
  const std::vector<Keys>& right_answers();
  [[nodiscard]] gpulab::plugin::Diagnosis diagnose_padding(
      const gpulab::plugin::Rerun& rerun) const;
  [[nodiscard]] gpulab::plugin::Diagnosis find_wrong_step(const gpulab::plugin::Rerun& rerun) const;

  int steps_;
  std::uint64_t salt_;
  std::uint64_t input_fingerprint_;
  std::vector<Keys> right_answers_;  // Worked out when first needed.
};

}  // namespace bitonic

// Judges the particles against a double-precision run from the same input.
//
// The error is measured against how much the state changes, or returning the input would pass.
#pragma once

#include "physics.hpp"
#include "plugin/assignment.hpp"

namespace trap {

using gpulab::plugin::Arrays;
using gpulab::plugin::Diagnosis;

struct Tolerances {
  double error = 0;
  double sampled_error = 0;
  double momentum = 0;
};

// One step of more particles than this is checked on a secret sample, and by its total momentum.
constexpr std::size_t most_checked_whole = 5000;

class TrapProblem : public gpulab::plugin::Problem {
 public:
  TrapProblem(const std::vector<Particle>& particles, const TrapParams& params,
              const Tolerances& tolerances);

  std::optional<std::string> check(const Arrays& outputs) override;
  Diagnosis diagnose(const Arrays& outputs, const gpulab::plugin::Rerun& rerun) override;
  Arrays picture(const Arrays& outputs, const gpulab::plugin::Rerun& rerun) override;
  std::optional<gpulab::plugin::CaseText> as_text(const Arrays* outputs) override;
  [[nodiscard]] std::size_t weight() const override {
    return total_bytes() + static_cast<std::size_t>(work.flops / 80);
  }

 private:
  [[nodiscard]] std::span<const Particle> particles() const {
    return inputs.at("input").as<Particle>();
  }
  [[nodiscard]] bool is_sampled() const {
    return params_.steps == 1 && particles().size() > most_checked_whole;
  }
  void work_out_answer(const Bodies& before);
  [[nodiscard]] std::optional<std::string> check_momentum(const Bodies& before,
                                                          const Bodies& actual) const;

  TrapParams params_;
  Tolerances tolerances_;
  std::vector<std::size_t> checked_;  // The particles in `expected_`.
  Bodies expected_;
};

// diagnosis.cpp: the known mistake that gives this output, if one does.
Diagnosis recognise_mistake(const Model& right, const Bodies& before, const Bodies& actual,
                            double tolerance);

}  // namespace trap

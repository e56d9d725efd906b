// Judges the counts exactly. A tolerance on pi would pass a constant, and hide a lost thread.
#pragma once

#include <map>
#include <set>

#include "draw.hpp"
#include "plugin/assignment.hpp"

namespace pi {

using gpulab::plugin::Arrays;
using gpulab::plugin::Diagnosis;

class CountProblem : public gpulab::plugin::Problem {
 public:
  // Of a huge draw only some blocks are counted again, and `choice` picks most of those.
  explicit CountProblem(const Draw& draw, std::uint64_t choice = 0);

  std::optional<std::string> check(const Arrays& outputs) override;
  Diagnosis diagnose(const Arrays& outputs, const gpulab::plugin::Rerun& rerun) override;
  std::optional<gpulab::plugin::Objection> review(
      const std::string& code, const gpulab::protocol::Profile& counted) override;
  Arrays picture(const Arrays& outputs, const gpulab::plugin::Rerun& rerun) override;
  std::optional<gpulab::plugin::CaseText> as_text(const Arrays* outputs) override;
  [[nodiscard]] std::size_t weight() const override { return draw_.all_points(); }

 private:
  [[nodiscard]] std::set<std::uint32_t> blocks_to_check(
      std::span<const std::uint32_t> counts) const;
  std::vector<std::uint32_t> wrong_blocks(std::span<const std::uint32_t> counts);

  Draw draw_;
  std::uint64_t choice_;
  std::map<std::uint32_t, std::uint32_t> right_counts_;  // By block, as they are needed.
};

// diagnosis.cpp: why a block that should not have this count has it, and why a total is wrong.
Diagnosis diagnose_block(const Draw& draw, std::span<const std::uint32_t> counts,
                         const std::vector<std::uint32_t>& wrong);
Diagnosis diagnose_total(std::span<const std::uint32_t> counts, std::uint64_t total);

// reduction.cpp: whether the threads of a block add their counts up together.
std::optional<gpulab::plugin::Objection> object_to_reduction(
    const Draw& draw, const gpulab::protocol::Profile& counted);

}  // namespace pi

#include "checker.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "estimate_text.hpp"
#include "plugin/compare.hpp"

namespace pi {
namespace {

using gpulab::plugin::Array;
using gpulab::protocol::poison_word;
using std::to_string;

constexpr std::uint64_t most_points_checked_whole = 1U << 24U;
constexpr std::uint32_t secret_blocks = 14;

std::string difference(std::uint64_t got, std::uint64_t wanted) {
  return got < wanted ? to_string(wanted - got) + " too few"
                      : to_string(got - wanted) + " too many";
}

}  // namespace

CountProblem::CountProblem(const Draw& draw, std::uint64_t choice) : draw_(draw), choice_(choice) {
  inputs = {{"seed", Array::scalar(draw.seed)},
            {"blocks", Array::scalar(draw.blocks)},
            {"threads", Array::scalar(draw.threads)},
            {"points", Array::scalar(draw.points)}};
  output_bytes = {{"block_hits", draw.blocks * sizeof(std::uint32_t)},
                  {"total_hits", sizeof(std::uint64_t)}};
  work = {static_cast<double>(draw.all_points()), "points"};
  // Two points take 16 products that nothing else shares, and a wide product counts double.
  work.least.integer_instructions = work.count * 16;
}

std::set<std::uint32_t> CountProblem::blocks_to_check(std::span<const std::uint32_t> counts) const {
  // The extremes are where a block that was skipped or counted twice shows.
  const auto [least, most] = std::ranges::minmax_element(counts);
  std::set<std::uint32_t> chosen{0, draw_.blocks - 1,
                                 static_cast<std::uint32_t>(least - counts.begin()),
                                 static_cast<std::uint32_t>(most - counts.begin())};
  const bool whole =
      draw_.all_points() <= most_points_checked_whole || draw_.blocks <= secret_blocks;
  for (std::uint32_t i = 0; i < (whole ? draw_.blocks : secret_blocks); ++i) {
    chosen.insert(whole ? i : lab::philox({i, 1, 0, 0}, choice_).c0 % draw_.blocks);
  }
  return chosen;
}

std::vector<std::uint32_t> CountProblem::wrong_blocks(std::span<const std::uint32_t> counts) {
  std::vector<std::uint32_t> wrong;
  for (const std::uint32_t block : blocks_to_check(counts)) {
    if (!right_counts_.contains(block)) right_counts_[block] = draw_.block_hits(block);
    if (counts[block] != right_counts_[block]) wrong.push_back(block);
  }
  return wrong;
}

std::optional<std::string> CountProblem::check(const Arrays& outputs) {
  const auto counts = outputs.at("block_hits").as<std::uint32_t>();
  if (const std::vector<std::uint32_t> wrong = wrong_blocks(counts); !wrong.empty()) {
    const std::uint32_t got = counts[wrong[0]];
    const std::uint32_t wanted = right_counts_[wrong[0]];
    const std::size_t checked = blocks_to_check(counts).size();
    return "block " + to_string(wrong[0]) +
           (got == poison_word ? "'s count was never written, and should be " + to_string(wanted)
                               : " has " + to_string(got) + " hits, but should have " +
                                     to_string(wanted) + ": " + difference(got, wanted)) +
           " (wrong blocks: " + to_string(wrong.size()) + " of " + to_string(checked) +
           (checked < counts.size() ? " checked)." : ").");
  }
  const std::uint64_t total = outputs.at("total_hits").as<std::uint64_t>()[0];
  const std::uint64_t sum = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  if (total == sum) return std::nullopt;
  return "total_hits is " + to_string(total) + ", but the blocks' counts add up to " +
         to_string(sum) + ": " + difference(total, sum) + ".";
}

Diagnosis CountProblem::diagnose(const Arrays& outputs, const gpulab::plugin::Rerun& /*rerun*/) {
  const auto counts = outputs.at("block_hits").as<std::uint32_t>();
  const std::vector<std::uint32_t> wrong = wrong_blocks(counts);
  return wrong.empty() ? diagnose_total(counts, outputs.at("total_hits").as<std::uint64_t>()[0])
                       : diagnose_block(draw_, counts, wrong);
}

std::optional<gpulab::plugin::Objection> CountProblem::review(
    const std::string& /*code*/, const gpulab::protocol::Profile& counted) {
  return object_to_reduction(draw_, counted);
}

Arrays CountProblem::picture(const Arrays& outputs, const gpulab::plugin::Rerun& /*rerun*/) {
  Arrays arrays = inputs;
  arrays["block_hits"] = outputs.at("block_hits");
  arrays["wrong_blocks"] = Array::of(wrong_blocks(arrays["block_hits"].as<std::uint32_t>()));
  return arrays;
}

std::optional<gpulab::plugin::CaseText> CountProblem::as_text(const Arrays* outputs) {
  std::vector<std::uint32_t> counts(draw_.blocks);
  std::uint64_t total = 0;
  for (std::uint32_t block = 0; block < draw_.blocks; ++block)
    total += counts[block] = draw_.block_hits(block);
  const std::array<std::uint64_t, 4> row{draw_.seed, draw_.blocks, draw_.threads, draw_.points};
  gpulab::plugin::CaseText text{
      {{"input.txt", "seed blocks threads points\n" + gpulab::plugin::table_text(row, row.size())},
       {"expected-blocks.txt", gpulab::plugin::table_text(counts, 1)}},
      "{dir}/input.txt",
      lab::estimate_text(total, draw_.all_points(), counts),
      ""};
  if (outputs == nullptr) return text;
  const auto own_counts = outputs->at("block_hits").as<std::uint32_t>();
  text.files["yours-blocks.txt"] = gpulab::plugin::table_text(own_counts, 1);
  text.actual = lab::estimate_text(outputs->at("total_hits").as<std::uint64_t>()[0],
                                   draw_.all_points(), own_counts);
  return text;
}

}  // namespace pi

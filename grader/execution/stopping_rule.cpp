#include "execution/stopping_rule.hpp"

#include <algorithm>

namespace gpulab::execution {

bool StoppingRule::stops(const Rounds& own, std::span<const Rounds> references, double own_seconds,
                         double all_seconds) const {
  constexpr std::size_t few_rounds = 3;
  const std::size_t rounds = own.size();
  if (rounds >= most_rounds) return true;
  if (rounds >= least_rounds && (all_seconds > enough_seconds || references.empty() ||
                                 ratio_interval(own, references[0]).relative_half_width() <= tight))
    return true;
  if (rounds < few_rounds) return false;
  if (own_seconds > most_seconds) return true;

  const double fastest = std::ranges::min(own);
  const auto is_far_ahead = [&](const Rounds& reference) {
    return fastest > hopeless * median_interval(reference).median;
  };
  if (!references.empty() && std::ranges::all_of(references, is_far_ahead)) return true;
  return is_settled && references.size() >= 2 &&
         (rounds >= settled_rounds || fastest > slow_call_seconds) &&
         is_settled(ratio_interval(own, references[0]),
                    ratio_interval(references[1], references[0]));
}

}  // namespace gpulab::execution

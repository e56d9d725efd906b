// Recognises the usual mistakes from a wrong answer.
#include "plugin/answer.hpp"

using gpulab::plugin::Answer;
using gpulab::plugin::Diagnosis;

Diagnosis diagnose_inclusive_scan(const Answer& answer) {
  const auto values = answer.input<std::uint32_t>("values");
  const auto sums = answer.actual<std::uint32_t>();
  const auto right = answer.expected<std::uint32_t>();
  const std::size_t first = answer.wrong().front();
  if (answer.are_wrong_unwritten<std::uint32_t>()) return {};
  if (answer.all_wrong([&](std::size_t i) { return sums[i] == right[i] - values[i]; })) {
    return {"exclusive", "Each sum leaves out its own value, so this is an exclusive scan.",
            "sums[i] must include values[i]."};
  }
  if (first > 1 && sums[first] == values[first]) {
    return {"starts again", "The sums start again from 0 at element " + std::to_string(first) + ".",
            "Each tile is scanned correctly by itself. Now add to it the total of all the tiles "
            "before it."};
  }
  // Is it the sum of only the last so many values?
  for (std::size_t reach = 1; reach <= first; reach *= 2) {
    if (!answer.all_wrong([&](std::size_t i) { return sums[i] == right[i] - right[i - reach]; }))
      continue;
    return {"short reach", "Each sum includes only the last " + std::to_string(reach) + " values.",
            "Go on doubling the distance for as long as it is below n, and make sure that the last "
            "pass's result ends up in `sums`."};
  }
  return {};
}

// Recognises the usual mistakes from a wrong answer.
#include <numeric>

#include "plugin/answer.hpp"

using gpulab::plugin::Answer;
using gpulab::plugin::Diagnosis;

Diagnosis diagnose_histogram(const Answer& answer) {
  const auto bins = answer.actual<std::uint32_t>();
  const auto right = answer.expected<std::uint32_t>();
  const auto n = answer.scalar<std::size_t>("n");
  if (answer.all_wrong(
          [&](std::size_t bin) { return gpulab::plugin::is_unwritten(bins[bin] - right[bin]); })) {
    return {
        "not cleared",
        "The counts are right, but were added to what the bins held before the call.",
        "Set all 256 bins to 0 first, even if n is 0. cudaMemsetAsync takes its size in bytes."};
  }
  if (answer.wrong().front() >= 128 &&
      answer.all_wrong([&](std::size_t bin) { return bins[bin] == 0; })) {
    return {"upper bins", "The bins below 128 are right, and the wrong ones are empty.",
            "Read each byte as unsigned, and make sure that all 256 bins are merged, however many "
            "threads a block has."};
  }
  const std::uint64_t counted = std::accumulate(bins.begin(), bins.end(), std::uint64_t{0});
  const std::string totals = "The bins add up to " + std::to_string(counted) + ", but there are " +
                             std::to_string(n) + " bytes.";
  if (counted < n) {
    return {"too few", totals,
            "Either some bytes are never visited, or two threads add to one bin at once and an "
            "update is lost. Use atomic additions, and a 64-bit index that reaches n."};
  }
  if (counted > n && !answer.are_wrong_unwritten<std::uint32_t>()) {
    return {"too many", totals,
            "Clear each block's own bins before it counts, merge them only once, and check the "
            "index against n."};
  }
  return {};
}

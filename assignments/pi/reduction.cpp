// Tells from the simulator's counts whether the threads of a block add their counts up together.
//
// A tree, shuffles and atomics in shared memory all pass, and so does a second pass on the host.
// Generators' states may be kept in global memory.
#include <algorithm>

#include "checker.hpp"

namespace pi {

using gpulab::plugin::Objection;
using gpulab::protocol::Counts;
using gpulab::protocol::KernelProfile;
using gpulab::protocol::LineProfile;

namespace {

constexpr const char* use_a_tree =
    "Keep each thread's count in a register, and put it in shared memory once. Then have half of "
    "the "
    "threads add in the other half's counts, and so on, until thread 0 writes the block's sum.";

// A generator's state is larger than any count.
bool writes_a_count_for_each(const Counts& counts, std::uint64_t threads) {
  constexpr std::uint64_t sector_bytes = 32;
  constexpr std::uint64_t smallest_state_bytes = 16;
  return counts.global_writes == threads &&
         counts.least_sectors * sector_bytes < smallest_state_bytes * threads;
}

}  // namespace

std::optional<Objection> object_to_reduction(const Draw& draw,
                                             const gpulab::protocol::Profile& counted) {
  const std::uint64_t threads = std::uint64_t{draw.blocks} * draw.threads;
  const std::string of_all = " for " + std::to_string(threads) + " threads";
  Counts all;
  LineProfile most_writing;
  for (const KernelProfile& kernel : counted.kernels) {
    all += kernel.counts;
    if (kernel.longest_shared_walk >= draw.threads / 2) {
      return Objection{kernel.walking_line,
                       "one thread adds up its block's counts while the others wait: it reads " +
                           std::to_string(kernel.longest_shared_walk) +
                           " words of shared memory, one after another.",
                       use_a_tree};
    }
    for (const LineProfile& at : kernel.lines) {
      if (at.counts.atomics >= threads / 2) {
        return Objection{at.line,
                         "every thread adds its own hits to global memory: this line makes " +
                             std::to_string(at.counts.atomics) + " atomic additions" + of_all + ".",
                         use_a_tree};
      }
      if (at.counts.global_writes > most_writing.counts.global_writes) most_writing = at;
      if (writes_a_count_for_each(at.counts, threads)) {
        return Objection{at.line,
                         "every thread writes its own count to global memory, where one for each "
                         "block would do.",
                         use_a_tree};
      }
    }
  }
  if (counted.kernels.empty() || all.shared_requests + all.warp_exchanges > 0) return std::nullopt;
  return Objection{
      most_writing.line,
      "the threads of a block never share their counts: no kernel uses shared memory or a shuffle.",
      use_a_tree};
}

}  // namespace pi

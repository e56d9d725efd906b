// Recognises the usual mistakes from the counts that they give.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "checker.hpp"

namespace pi {
namespace {

using gpulab::protocol::poison_word;
using std::to_string;

struct Suspect {
  Diagnosis diagnosis;
  std::function<std::uint32_t(std::uint32_t block)> count;  // That a block would then get.
};

Diagnosis lost_threads(const std::string& message) {
  return {
      "lost threads", message,
      "Follow your reduction by hand for 5 threads. When the number of counts is odd, halving it "
      "drops one: start from the next power of two, and skip partners past the end. Check too "
      "that the last step, with stride 1, runs."};
}

// The threads whose counts survive a tree that halves its stride, rounding down.
std::uint32_t halving_tree(const Draw& draw, std::uint32_t block) {
  std::vector<std::uint32_t> sums(draw.threads);
  for (std::uint32_t t = 0; t < draw.threads; ++t) {
    sums[t] = draw.thread_hits((block * draw.threads) + t);
  }
  for (std::uint32_t stride = draw.threads / 2; stride > 0; stride /= 2) {
    for (std::uint32_t t = 0; t < stride; ++t) sums[t] += sums[t + stride];
  }
  return sums[0];
}

void add_reduction_suspects(const Draw& draw, std::vector<Suspect>& suspects) {
  const std::uint32_t threads = draw.threads;
  const auto add = [&](std::uint32_t first, std::uint32_t count, Diagnosis diagnosis) {
    if (count >= threads) return;
    suspects.push_back({std::move(diagnosis), [=](std::uint32_t block) {
                          return draw.hits((block * threads) + first, count);
                        }});
  };
  const auto only = [&](std::uint32_t count) {
    return "Only the first " + to_string(count) + " of its " + to_string(threads) +
           " threads' counts are there.";
  };
  add(0, threads - 1,
      lost_threads("One thread's count is missing: that of thread " + to_string(threads - 1) +
                   ", the last."));
  add(1, threads - 1, lost_threads("One thread's count is missing: that of thread 0."));
  add(0, 1,
      {"one thread", "That is the count of thread 0 alone.",
       "Add the counts of all the block's threads, and have thread 0 write the sum only once the "
       "last step is done."});
  add(0, 32,
      {"one warp", only(32),
       "A shuffle adds within a warp. Put each warp's sum in shared memory, wait, and add those."});
  add(0, std::bit_floor(threads), lost_threads(only(std::bit_floor(threads))));
  add(0, threads / 32 * 32, lost_threads(only(threads / 32 * 32)));
  for (const std::uint32_t size : {64U, 128U, 256U, 512U}) {
    add(0, size,
        {"fixed size", only(size),
         "threads_per_block may be anything up to 1024. Size your shared array and your loop for "
         "that."});
  }
  suspects.push_back({lost_threads("That is what is left when a tree halves an odd number of "
                                   "counts, and drops the odd one."),
                      [=](std::uint32_t block) { return halving_tree(draw, block); }});
  suspects.push_back(
      {lost_threads("Only the even threads' counts are there."), [=](std::uint32_t block) {
         std::uint32_t sum = 0;
         for (std::uint32_t t = 0; t < threads; t += 2) {
           sum += draw.thread_hits((block * threads) + t);
         }
         return sum;
       }});
}

void add_generator_suspects(const Draw& draw, std::vector<Suspect>& suspects) {
  const auto add = [&](Draw other, Diagnosis diagnosis) {
    suspects.push_back(
        {std::move(diagnosis), [=](std::uint32_t block) { return other.block_hits(block); }});
  };
  const std::string odd_advice =
      "Each counter gives two points. When points_per_thread is odd, use only the first of the "
      "last two.";
  if (draw.points % 2 == 1) {
    add({draw.seed, draw.blocks, draw.threads, draw.points - 1},
        {"odd points", "Each thread leaves out its last point.", odd_advice});
    add({draw.seed, draw.blocks, draw.threads, draw.points + 1},
        {"odd points", "Each thread draws one point too many.", odd_advice});
  }
  add({draw.seed & UINT32_MAX, draw.blocks, draw.threads, draw.points},
      {"short seed", "That is the count for the seed's low 32 bits alone.",
       "Keep the seed in 64 bits all the way to the generator, in the kernel's parameters too."});
  suspects.push_back({{"same stream", "That is block 0's count: every block draws the same points.",
                       "The counter's third word is the thread's number in the whole grid: block * "
                       "threads_per_block + thread."},
                      [=](std::uint32_t) { return draw.block_hits(0); }});
  suspects.push_back({{"counter per point", "That is the count if every point takes a new counter.",
                       "Point j uses the counter j / 2: words c0 and c1 if j is even, and c2 and "
                       "c3 if it is odd."},
                      [=](std::uint32_t block) {
                        std::uint32_t sum = 0;
                        for (std::uint32_t i = 0; i < draw.threads * draw.points; ++i) {
                          const lab::Counter words = lab::philox(
                              {i % draw.points, 0, (block * draw.threads) + (i / draw.points), 0},
                              draw.seed);
                          sum += static_cast<std::uint32_t>(lab::is_hit(words.c0, words.c1));
                        }
                        return sum;
                      }});
  suspects.push_back(
      {{"misses", "That is the number of points outside the circle.",
        "A hit has X * X + Y * Y below 2^62."},
       [=](std::uint32_t block) { return (draw.threads * draw.points) - draw.block_hits(block); }});
}

Diagnosis diagnose_by_size(const Draw& draw, std::uint32_t got, std::uint32_t wanted) {
  const double per_thread = static_cast<double>(wanted) / draw.threads;
  const double threads_off = (static_cast<double>(got) - wanted) / std::max(per_thread, 1.0);
  if (got == 0) {
    return {
        "zero", "No hit is counted at all.",
        "Check that the kernel runs for this block, and that its sum is written and copied back."};
  }
  if (got > std::uint64_t{draw.threads} * draw.points) {
    return {
        "too many", "That is more than the block has points.",
        "Look for a count that does not start from 0, in this call too, or that is added twice."};
  }
  // Other points than the right ones would be off by some 0.58 times the root of their number.
  const double by_chance = 3 * 0.58 * std::sqrt(static_cast<double>(draw.threads) * draw.points);
  if (std::abs(static_cast<double>(got) - wanted) <= by_chance) {
    return {
        "other points",
        "No usual mistake gives that, though it is a likely count for some other random points.",
        "Check the counter, and the test in integers, with `--case "
        "seed=0,blocks=1,threads=1,points=8`, which has 7 hits. If that passes, look at the "
        "reduction."};
  }
  return {"reduction",
          "That is as much as some " + to_string(std::max(std::lround(std::abs(threads_off)), 1L)) +
              " of its " + to_string(draw.threads) + " threads count.",
          "If `threads=1` passes, the reduction is to blame. Each step must wait for the one "
          "before it, and no two threads may add to one place without an atomic."};
}

}  // namespace

Diagnosis diagnose_block(const Draw& draw, std::span<const std::uint32_t> counts,
                         const std::vector<std::uint32_t>& wrong) {
  if (counts[wrong[0]] == poison_word) {
    return {
        "unwritten", "",
        "Copy every block's count to block_hits: that is blocks * sizeof(std::uint32_t) bytes."};
  }
  std::vector<Suspect> suspects;
  add_reduction_suspects(draw, suspects);
  add_generator_suspects(draw, suspects);
  // A count can fit by chance, so a suspect must explain several blocks, right or wrong.
  std::vector<std::uint32_t> witnesses{wrong.front(), wrong.back()};
  for (std::uint32_t block = 0; block < std::min(draw.blocks, 6U); ++block) {
    witnesses.push_back(block);
  }
  for (const Suspect& suspect : suspects) {
    if (std::ranges::all_of(witnesses, [&](std::uint32_t block) {
          return suspect.count(block) == counts[block];
        })) {
      return suspect.diagnosis;
    }
  }
  if (wrong[0] >= 256) {
    return {
        "many blocks", "The blocks before it that were checked are right.",
        "Look for a limit on the number of blocks: an array, a grid or an index of a fixed size."};
  }
  return diagnose_by_size(draw, counts[wrong[0]], draw.block_hits(wrong[0]));
}

Diagnosis diagnose_total(std::span<const std::uint32_t> counts, std::uint64_t total) {
  const std::uint64_t sum = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  constexpr std::uint64_t poison = (std::uint64_t{poison_word} << 32U) | poison_word;
  if (total == poison) {
    return {"total unwritten", "It was never written.",
            "Write the sum of the blocks' counts to *total_hits."};
  }
  if (total == poison + sum) {
    return {"total not cleared", "The counts were added to what it held before.",
            "Start the sum from 0: *total_hits is not cleared for you."};
  }
  if (static_cast<std::uint32_t>(total) == static_cast<std::uint32_t>(sum)) {
    return {"short total", "Only its low 32 bits are right.",
            "Add the blocks in 64 bits, and write all 8 bytes. With std::accumulate, the first "
            "value sets the type."};
  }
  std::uint64_t part = 0;
  for (std::size_t count = 1; count < counts.size(); ++count) {
    part += counts[count - 1];
    if (part != total) continue;
    return {
        "partial total", "That is the sum of the first " + to_string(count) + " blocks only.",
        "There may be more blocks than one block has threads, so the second pass needs a loop."};
  }
  return {"total", "So the first pass is right, and the second is not.",
          "Add the blocks' counts as 64-bit integers; a float is exact only up to 2^24."};
}

}  // namespace pi

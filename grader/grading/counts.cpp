#include "grading/counts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/display.hpp"

namespace gpulab::grading {
namespace {

constexpr std::size_t most_tips = 6;

// A tip is worth its space if it is about at least this share of all instructions.
constexpr double least_worth = 0.02;

double ratio(std::uint64_t over, std::uint64_t under) {
  return static_cast<double>(over) / static_cast<double>(std::max<std::uint64_t>(under, 1));
}

class Adviser {
 public:
  explicit Adviser(std::uint64_t instructions) : total_(instructions) {}

  void consider_line(const protocol::KernelProfile& kernel, const protocol::LineProfile& at) {
    const protocol::Counts& counts = at.counts;
    const auto add = [&](const char* topic, std::uint64_t waste, const std::string& text) {
      if (ratio(waste, total_) < least_worth) return;
      const execution::SourceLine line{at.line.file, static_cast<int>(at.line.number)};
      tips_.emplace(waste, SpeedAdvice{topic, line, fmt::format("Line {} {}", line.line, text)});
    };
    if (counts.sectors >= 2 * counts.least_sectors &&
        counts.sectors >= 4 * counts.global_requests) {
      add("coalescing", 4 * (counts.sectors - counts.least_sectors),
          fmt::format("touches {:.3g} sectors a request; {:.3g} would do. Have neighbouring "
                      "threads use neighbouring addresses.",
                      ratio(counts.sectors, counts.global_requests),
                      ratio(counts.least_sectors, counts.global_requests)));
    }
    if (2 * counts.bank_conflicts >= counts.shared_requests) {
      add("bank-conflicts", 2 * counts.bank_conflicts,
          fmt::format("has bank conflicts: {:.3g} extra passes for each request to shared memory. "
                      "Pad the rows by one element, or change the stride.",
                      ratio(counts.bank_conflicts, counts.shared_requests)));
    }
    if (2 * counts.colliding_atomics > counts.atomics && counts.atomics > 8 * kernel.blocks) {
      add("atomics", 8 * counts.colliding_atomics,
          fmt::format("makes {} in global memory, mostly on the same addresses. Sum within the "
                      "block first, then add once for each block.",
                      counted(counts.atomics, "atomic")));
    }
    if (4 * counts.divergent_branches > counts.branches && lanes_of(kernel.counts) < 24) {
      add("divergence", 2 * counts.divergent_branches,
          fmt::format("splits its warp {:.0f}% of the time, and {} keeps only {:.0f} of 32 lanes "
                      "busy. Have neighbouring threads take the same path.",
                      100 * ratio(counts.divergent_branches, counts.branches), kernel.name,
                      lanes_of(kernel.counts)));
    }
  }

  void consider_kernel(const protocol::KernelProfile& kernel) {
    const double each = ratio(kernel.counts.instructions, kernel.launches);
    if (kernel.lines.empty()) return;
    if (kernel.launches >= 50) {
      tips_.emplace(
          kernel.counts.instructions / 2,
          SpeedAdvice{
              "launches",
              {},
              fmt::format("{} is launched {} times, and each launch goes through global memory "
                          "again. Do several steps in one, in shared memory or registers.",
                          kernel.name, kernel.launches)});
    }
    if (each > 1e5 && ratio(kernel.blocks, kernel.launches) <= 4) {
      tips_.emplace(
          kernel.counts.instructions,
          SpeedAdvice{
              "occupancy",
              {},
              fmt::format(
                  "{} runs in {}, which leaves most of a GPU idle. Spread the work over hundreds.",
                  kernel.name,
                  counted(kernel.blocks / std::max<std::uint64_t>(kernel.launches, 1), "block"))});
    }
  }

  void consider_copies(const protocol::Profile& profile) {
    if (profile.copies < 20) return;
    tips_.emplace(
        profile.instructions + 1,
        SpeedAdvice{"copies",
                    {},
                    fmt::format("{} copies move {} between host and device. Keep the data on the "
                                "device between launches, and copy it in one piece.",
                                profile.copies,
                                in_bytes(profile.bytes_to_device + profile.bytes_to_host))});
  }

  [[nodiscard]] std::vector<SpeedAdvice> best() const {
    std::vector<SpeedAdvice> best;
    std::set<std::pair<std::string, std::optional<execution::SourceLine>>> told;
    for (const auto& [worth, tip] : tips_) {
      if (best.size() < most_tips && told.emplace(tip.topic, tip.line).second) best.push_back(tip);
    }
    return best;
  }

 private:
  static double lanes_of(const protocol::Counts& counts) {
    return ratio(counts.active_lanes, counts.instructions);
  }

  std::uint64_t total_;
  std::multimap<std::uint64_t, SpeedAdvice, std::greater<>>
      tips_;  // By roughly the instructions that they would save.
};

}  // namespace

Counts study_profile(const execution::Program& program, protocol::Profile profile) {
  Adviser adviser(profile.instructions);
  for (protocol::KernelProfile& kernel : profile.kernels) {
    kernel.name = replace_all(printable(kernel.name.substr(0, 200)), "\n", " ");
    std::vector<protocol::LineProfile> own;
    for (const protocol::LineProfile& at : kernel.lines) {
      for (const execution::SourceLine& line : execution::lines_in_kernel(program, {at.line})) {
        adviser.consider_line(kernel, own.emplace_back(protocol::LineProfile{
                                          {line.file, at.line.number}, at.counts}));
      }
    }
    kernel.lines = std::move(own);
    adviser.consider_kernel(kernel);
  }
  adviser.consider_copies(profile);
  std::ranges::stable_sort(
      profile.kernels, std::greater<>{},
      [](const protocol::KernelProfile& kernel) { return kernel.counts.instructions; });
  return {std::move(profile), adviser.best()};
}

}  // namespace gpulab::grading

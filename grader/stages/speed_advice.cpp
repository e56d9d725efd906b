#include "stages/speed_advice.hpp"

#include <cmath>
#include <utility>

#include "support/display.hpp"

namespace gpulab::stages {
namespace {

constexpr std::size_t most_advice = 6;
// Advice is given only about something that takes at least this share of the time.
constexpr double least_share = 0.05;

double ratio(std::uint64_t over, std::uint64_t under) {
  return static_cast<double>(over) / static_cast<double>(std::max<std::uint64_t>(under, 1));
}

// Time that one line wastes, in roughly the number of instructions that would take as long.
struct Waste {
  std::uint64_t instructions = 0;
  SpeedTopic topic = SpeedTopic::coalescing;
  std::vector<Fact> facts;
};

std::vector<Waste> waste_on_line(const protocol::KernelProfile& kernel,
                                 const protocol::Counts& counts) {
  std::vector<Waste> waste;
  if (counts.sectors >= 2 * counts.least_sectors && counts.sectors >= 4 * counts.global_requests) {
    waste.push_back({4 * (counts.sectors - counts.least_sectors),
                     SpeedTopic::coalescing,
                     {{"segments", ratio(counts.sectors, counts.global_requests)},
                      {"least", ratio(counts.least_sectors, counts.global_requests)}}});
  }
  if (2 * counts.bank_conflicts >= counts.shared_requests) {
    waste.push_back({2 * counts.bank_conflicts,
                     SpeedTopic::bank_conflicts,
                     {{"passes", ratio(counts.bank_conflicts, counts.shared_requests)}}});
  }
  if (2 * counts.colliding_atomics > counts.atomics && counts.atomics > 8 * kernel.blocks) {
    waste.push_back(
        {8 * counts.colliding_atomics, SpeedTopic::atomics, {{"atomics", counts.atomics}}});
  }
  const double active_lanes = ratio(kernel.counts.active_lanes, kernel.counts.instructions);
  if (4 * counts.divergent_branches > counts.branches && active_lanes < 24) {
    // The kernel's idle lanes are shared out among the lines whose branches diverge.
    const double idle = static_cast<double>(kernel.counts.instructions) * (1 - (active_lanes / 32));
    waste.push_back({static_cast<std::uint64_t>(
                         idle * ratio(counts.divergent_branches, kernel.counts.divergent_branches)),
                     SpeedTopic::divergence,
                     {{"split", ratio(counts.divergent_branches, counts.branches)},
                      {"kernel", kernel.name},
                      {"lanes", std::round(active_lanes)}}});
  }
  return waste;
}

class Adviser {
 public:
  // `seconds` is the estimated time of the whole call, if there is an estimate.
  explicit Adviser(std::optional<double> seconds) : seconds_(seconds) {}

  // `share` is the part of the call's time that this advice is about. Its words are the message
  // "speed.TOPIC".
  void add(double share, SpeedTopic topic, std::vector<Fact> facts,
           const std::optional<SourceLine>& line = {}) {
    if (share < least_share) return;
    if (line) facts.push_back({"line", line->line});
    if (seconds_)
      facts.push_back(
          {"cost", say("speed.cost", {{"time", share * *seconds_}, {"total", *seconds_}})});
    by_share_.emplace(share,
                      SpeedAdvice{topic, line, say("speed." + name_of(topic), std::move(facts))});
  }

  void add_lines(const protocol::KernelProfile& kernel, double kernel_share) {
    std::vector<std::pair<SourceLine, Waste>> all;
    std::uint64_t total = kernel.counts.instructions;
    for (const protocol::LineProfile& at : kernel.lines) {
      for (Waste& waste : waste_on_line(kernel, at.counts)) {
        total += waste.instructions;
        all.emplace_back(SourceLine{at.line.file, static_cast<int>(at.line.number)},
                         std::move(waste));
      }
    }
    for (auto& [line, waste] : all)
      add(kernel_share * ratio(waste.instructions, total), waste.topic, std::move(waste.facts),
          line);
  }

  // `launch_share` is the part of the call's time that goes on starting this kernel.
  void add_launches(const protocol::KernelProfile& kernel, double kernel_share,
                    double launch_share) {
    if (kernel.lines.empty()) return;  // It is a library's kernel.
    if (kernel.launches >= 50) {
      add(launch_share + (kernel_share / 2), SpeedTopic::launches,
          {{"kernel", kernel.name}, {"launches", kernel.launches}});
    }
    if (ratio(kernel.counts.instructions, kernel.launches) > 1e5 &&
        ratio(kernel.blocks, kernel.launches) <= 4) {
      add(kernel_share, SpeedTopic::occupancy,
          {{"kernel", kernel.name}, {"blocks", std::floor(ratio(kernel.blocks, kernel.launches))}});
    }
  }

  [[nodiscard]] std::vector<SpeedAdvice> best() const {
    std::vector<SpeedAdvice> best;
    std::set<std::pair<SpeedTopic, std::optional<SourceLine>>> given;
    for (const auto& [share, advice] : by_share_) {
      if (best.size() < most_advice && given.emplace(advice.topic, advice.line).second)
        best.push_back(advice);
    }
    return best;
  }

 private:
  std::optional<double> seconds_;
  std::multimap<double, SpeedAdvice, std::greater<>> by_share_;
};

// Names the files as the submission does, and drops the lines that are not the student's.
void keep_own_lines(const execution::Program& program, protocol::KernelProfile& kernel) {
  kernel.name = replace_all(printable(kernel.name.substr(0, 200)), "\n", " ");
  for (const protocol::LineProfile& at : std::exchange(kernel.lines, {})) {
    for (const SourceLine& line : execution::lines_in_kernel(program, {at.line}))
      kernel.lines.push_back({{line.file, at.line.number}, at.counts});
  }
}

}  // namespace

Counts study_profile(const execution::Program& program, protocol::Profile profile,
                     const std::optional<execution::TimeEstimate>& estimate) {
  std::uint64_t launches = 0;
  for (const protocol::KernelProfile& kernel : profile.kernels) launches += kernel.launches;

  Adviser adviser(estimate ? std::optional(estimate->seconds) : std::nullopt);
  for (std::size_t i = 0; i < profile.kernels.size(); ++i) {
    protocol::KernelProfile& kernel = profile.kernels[i];
    keep_own_lines(program, kernel);
    const double share = estimate ? estimate->seconds_by_kernel.at(i) / estimate->seconds
                                  : ratio(kernel.counts.instructions, profile.instructions);
    adviser.add_lines(kernel, share);
    adviser.add_launches(kernel, share,
                         estimate ? ratio(kernel.launches, launches) *
                                        estimate->launch_overhead_seconds / estimate->seconds
                                  : 0);
  }
  if (profile.copies >= 20) {
    adviser.add(estimate ? estimate->copy_overhead_seconds / estimate->seconds : 1,
                SpeedTopic::copies,
                {{"copies", profile.copies},
                 {"size", (profile.bytes_to_device + profile.bytes_to_host) / profile.copies}});
  }
  if (estimate)
    adviser.add(estimate->allocation_seconds / estimate->seconds, SpeedTopic::allocations,
                {{"allocations", profile.allocations}});

  std::ranges::stable_sort(
      profile.kernels, std::greater<>{},
      [](const protocol::KernelProfile& kernel) { return kernel.counts.instructions; });
  return {std::move(profile), adviser.best()};
}

}  // namespace gpulab::stages

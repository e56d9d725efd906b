#include "simulator/checkers/counters.hpp"

#include <algorithm>

#include "simulator/checkers/offsets.hpp"

namespace gpulab::checkers {
namespace {

// Each sector of a row belongs to a group of neighbouring lanes.
U32 sectors_of_row(const Access& access) {
  const auto size_bits = static_cast<unsigned>(std::countr_zero(access.size_bytes));
  U64 lanes = U64{access.lanes} << (access.row_start % sector_bytes >> size_bits);
  const U32 group = sector_bytes >> size_bits;
  for (U32 reach = 1; reach < group; reach *= 2) lanes |= lanes >> reach;
  constexpr std::array<U64, 6> first_of_each_group{0x0000000100000001, 0x0001000100010001,
                                                   0x0101010101010101, 0x1111111111111111,
                                                   0x5555555555555555, ~U64{0}};
  return static_cast<U32>(std::popcount(lanes & first_of_each_group[size_bits]));
}

U32 sectors_of(const Access& access) {
  if (access.uniform) return 1;
  if (access.is_row) return sectors_of_row(access);
  // The lanes' addresses are usually close together, and then a bit set is faster than sorting.
  U32 lowest = ~U32{0};
  U32 highest = 0;
  for (const U32 offset : access.offsets) {
    lowest = std::min(lowest, offset / sector_bytes);
    highest = std::max(highest, offset / sector_bytes);
  }
  if (highest - lowest >= 32) return Offsets(access).sectors();
  U32 touched = 0;
  for (const U32 offset : access.offsets) touched |= 1U << ((offset / sector_bytes) - lowest);
  return static_cast<U32>(std::popcount(touched));
}

}  // namespace

inline protocol::Counts& Counters::KernelCounts::at(U32 own_line) {
  if (own_line >= lines.size()) lines.resize(own_line + 1);
  return lines[own_line];
}

// A tie goes to the line that was seen first, so that the order of the blocks does not matter.
void Counters::KernelCounts::note_walk(U64 words, U32 line) {
  if (words < profile.longest_shared_walk ||
      (words == profile.longest_shared_walk && line >= walking_line))
    return;
  profile.longest_shared_walk = words;
  walking_line = line;
}

Counters::KernelCounts& Counters::tally_of(const Function& kernel) {
  const auto found = std::ranges::find(tallies_, &kernel, &KernelCounts::kernel);
  return found != tallies_.end() ? *found
                                 : tallies_.emplace_back(KernelCounts{&kernel, {kernel.name}});
}

void Counters::merge(const Observer& of_worker, bool is_kept) {
  if (!is_kept) return;
  const KernelCounts& theirs = *static_cast<const Counters&>(of_worker).tally_;
  KernelCounts& tally = tally_of(*theirs.kernel);
  for (U32 line = 0; line < theirs.lines.size(); ++line) tally.at(line) += theirs.lines[line];
  for (const BasicBlockCount& count : theirs.basic_blocks) {
    if (count.basic_block != nullptr) add_to_lines(count, tally);
  }
  tally.note_walk(theirs.profile.longest_shared_walk, theirs.walking_line);
}

void Counters::on_launch(const Launch& launch) {
  tally_ = &tally_of(*launch.kernel);
  ++tally_->profile.launches;
  tally_->profile.blocks += launch.grid.count();
  tally_->profile.threads += launch.grid.count() * launch.block.count();
}

void Counters::on_block_start(const Block& block) {
  if (block.resident_index >= walks_.size()) walks_.resize(block.resident_index + 1);
  walks_[block.resident_index].assign(block.warps.size(), {});
}

void Counters::extend_walk(const Access& access, U32 own_line) {
  SharedReads& walk = walks_[access.context.block.resident_index][access.context.warp.index];
  walk.words += (access.size_bytes + bank_bytes - 1) / bank_bytes;
  if (walk.lead == 0) walk.line = own_line;
  walk.lead = walk.line == own_line ? walk.lead + 1 : walk.lead - 1;
  tally_->note_walk(walk.words, walk.line);
}

// It stands apart so that the usual path saves no registers.
[[gnu::noinline]] void Counters::count_new_basic_block(const Context& context,
                                                       const BasicBlock& basic_block, Mask taken) {
  tally_->basic_blocks.resize(basic_block.id + 1);
  on_basic_block(context, basic_block, taken);
}

void Counters::on_basic_block(const Context& context, const BasicBlock& basic_block, Mask taken) {
  std::vector<BasicBlockCount>& counts = tally_->basic_blocks;
  if (basic_block.id >= counts.size()) [[unlikely]] {
    count_new_basic_block(context, basic_block, taken);
    return;
  }
  BasicBlockCount& count = counts[basic_block.id];
  count.basic_block = &basic_block;
  count.caller = context.frame->place;
  ++count.times;
  count.lanes += lane_count(context.active);
  count.divergent += static_cast<U64>(taken != 0 && taken != context.active);
}

void Counters::on_access(const Access& access) {
  const Space space = access.region.about.space;
  const Place place = access.context.place_of(access.instruction);
  const U32 own_line = place.own_line;
  if (space == Space::constant) {
    if (access.region.about.name != parameters_name) ++tally_->at(own_line).constant_requests;
    return;
  }
  // The student cannot change how a library or the hardware lays out its accesses. So those count
  // for the kernel, but for no line, and get no advice.
  protocol::Counts& counts = tally_->at(place.library || place.is_opaque ? 0 : own_line);

  const U32 lanes = lane_count(access.lanes);
  if (space == Space::shared) {
    ++counts.shared_requests;
    if (!access.uniform && (!access.is_row || access.size_bytes != bank_bytes))
      counts.bank_conflicts += bank_uses_.of(access).extra_passes;
    if (access.act == Act::update) counts.shared_atomics += lanes;
    if (access.act == Act::read) extend_walk(access, own_line);
    return;
  }
  ++counts.global_requests;
  const U32 sectors = sectors_of(access);
  counts.sectors += sectors;
  counts.least_sectors +=
      std::min(sectors, ((lanes * access.size_bytes) + sector_bytes - 1) / sector_bytes);
  if (access.act == Act::write) counts.global_writes += lanes;
  if (access.act != Act::update) return;
  const U64 address = access.region.base + access.offsets[0];
  counts.atomics += lanes;
  counts.colliding_atomics += lanes - Offsets(access).count() +
                              static_cast<U32>(std::exchange(last_atomic_, address) == address);
}

void Counters::add_to_lines(const BasicBlockCount& count, KernelCounts& tally) {
  const auto add = [&](const Instruction& instruction) -> protocol::Counts& {
    const U32 line = instruction.place.own_line;
    protocol::Counts& counts = tally.at(line != 0 ? line : count.caller.own_line);
    counts.instructions += instruction.cost * count.times;
    counts.active_lanes += instruction.cost * count.lanes;
    return counts;
  };
  const BasicBlock& basic_block = *count.basic_block;
  for (const Instruction& step : basic_block.steps) add(step);
  protocol::Counts& counts = add(basic_block.last);
  if (basic_block.exit == Exit::barrier) counts.barriers += count.times;
  if (basic_block.exit == Exit::collective) counts.warp_exchanges += count.times;
  if (basic_block.last.collective == Collective::shuffle) counts.shuffles += count.times;
  if (basic_block.last.collective == Collective::matrix_product)
    counts.matrix_products += count.times;
  if (basic_block.exit != Exit::branch || basic_block.last.cost == 0) return;
  protocol::Counts& branching =
      basic_block.last.place.within(count.caller).library ? tally.at(0) : counts;
  branching.branches += count.times;
  branching.divergent_branches += count.divergent;
}

std::vector<protocol::KernelProfile> Counters::take() {
  std::vector<protocol::KernelProfile> profiles;
  for (KernelCounts& tally : std::exchange(tallies_, {})) {
    for (const BasicBlockCount& count : tally.basic_blocks) {
      if (count.basic_block != nullptr) add_to_lines(count, tally);
    }
    protocol::KernelProfile& profile = profiles.emplace_back(std::move(tally.profile));
    for (U32 line = 0; line < tally.lines.size(); ++line) {
      const protocol::Counts& counts = tally.lines[line];
      profile.counts += counts;
      if (line != 0 && counts.instructions != 0) {
        profile.lines.push_back({sources_->own_line(line), counts});
      }
    }
    if (tally.walking_line != 0) profile.walking_line = sources_->own_line(tally.walking_line);
    std::ranges::sort(profile.lines, {}, &protocol::LineProfile::line);
  }
  return profiles;
}

}  // namespace gpulab::checkers

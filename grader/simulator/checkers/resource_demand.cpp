#include "simulator/checkers/resource_demand.hpp"

namespace gpulab::checkers {
namespace {

constexpr U32 line_bytes = 128;
constexpr std::size_t most_quads = 32;  // More would not fit in registers.
constexpr U32 first_cache_sectors = (128U << 10U) / sector_bytes;
constexpr U32 chunk_bytes = 64U << 10U;  // Managed memory moves in these.

// A rough length in cycles. It is used only to pick the slowest warp.
U64 length_of(const protocol::Path& path) {
  return path.ticks + (2 * path.passes) + (30 * path.hits) + (300 * path.misses);
}

// Even lanes that share an address get only eight bytes each in a pass.
U32 least_passes(U32 size_bytes, U32 address_count) {
  return std::max(size_bytes / 8, ((address_count * size_bytes) + line_bytes - 1) / line_bytes);
}

}  // namespace

void ResourceDemandMeter::on_launch(const Launch& launch) {
  const auto place =
      static_cast<std::size_t>(std::ranges::find(kernels_, launch.kernel) - kernels_.begin());
  if (place == kernels_.size()) {
    kernels_.push_back(launch.kernel);
    demands_.emplace_back();
  }
  demand_ = &demands_[place];
  loads_.clear();  // A kernel that faults leaves its basic block unfinished.
  sectors_.clear();
  clock_ = 0;
}

void ResourceDemandMeter::on_launch_end(const Launch& /*launch*/) {
  demand_->slowest_warp += std::exchange(slowest_, {});
  U64 busiest = 0;
  for (const auto& [address, count] : std::exchange(atomics_, {})) {
    busiest = std::max(busiest, count);
  }
  demand_->busiest_atomics += busiest;
  if (last_block_ == nullptr) return;
  U64 shared_bytes = 0;
  for (const Block::Shared& shared : std::exchange(last_block_, nullptr)->shared) {
    if (shared.in_use) shared_bytes += shared.region->size_bytes;
  }
  demand_->block_shared_bytes = std::max(demand_->block_shared_bytes, shared_bytes);
}

void ResourceDemandMeter::on_block_start(const Block& block) {
  if (block.resident_index >= paths_.size()) paths_.resize(block.resident_index + 1);
  paths_[block.resident_index].assign(block.warps.size(), {});
  block_start_ = ++clock_;
  last_block_ = &block;
}

// Gives each load from global memory a rank: the length of the longest chain of dependent loads
// that ends with it. Loads of equal rank can be in flight at the same time.
const std::vector<U8>& ResourceDemandMeter::ranks_in(const BasicBlock& basic_block) {
  if (basic_block.id >= ranks_.size()) ranks_.resize(basic_block.id + 1);
  std::vector<U8>& ranks = ranks_[basic_block.id];
  if (!ranks.empty()) return ranks;
  std::unordered_map<U32, U8> behind;  // By register.
  for (const Instruction& step : basic_block.steps) {
    U8 rank = 0;
    for (const Operand& source : step.sources) {
      if (source.is_register()) rank = std::max(rank, behind[source.slot]);
    }
    if (rank < 63 && std::ranges::count(loads_, &step, &Load::step) > 0) ++rank;
    for (const Operand& result : step.results) {
      if (result.is_register()) behind[result.slot] = rank;
    }
    ranks.push_back(rank);
  }
  return ranks;
}

void ResourceDemandMeter::add_waits(const BasicBlock& basic_block, protocol::Path& step) {
  const std::vector<U8>& ranks = ranks_in(basic_block);
  U64 waited = 0;  // A bit for each rank.
  U64 missed = 0;
  auto load = loads_.begin();
  for (std::size_t i = 0; i < basic_block.steps.size() && load != loads_.end(); ++i) {
    for (; load != loads_.end() && load->step == &basic_block.steps[i]; ++load) {
      waited |= U64{1} << ranks[i];
      if (load->missed) missed |= U64{1} << ranks[i];
    }
  }
  step.hits += static_cast<U64>(std::popcount(waited & ~missed));
  step.misses += static_cast<U64>(std::popcount(missed));
}

void ResourceDemandMeter::on_basic_block(const Context& context, const BasicBlock& basic_block,
                                         Mask /*taken*/) {
  protocol::Path step{.ticks = basic_block.issue_cost.ticks, .passes = std::exchange(passes_, 0)};
  if (!loads_.empty()) add_waits(basic_block, step);
  if (basic_block.exit == Exit::barrier || basic_block.exit == Exit::collective) ++step.hits;
  if (basic_block.exit == Exit::collective)
    ++step.passes;  // A shuffle goes by way of shared memory.
  loads_.clear();
  quads_.clear();

  demand_->all_warps += step;
  demand_->double_instructions += basic_block.issue_cost.doubles;
  demand_->special_instructions += basic_block.issue_cost.specials;
  protocol::Path& path = paths_[context.block.resident_index][context.warp.index] += step;
  if (length_of(path) > length_of(slowest_)) slowest_ = path;
}

// A GPU runs a block's warps side by side. So a sector that one warp has fetched counts as cached
// for the others, however much later the simulator runs them. Of the sectors that other blocks
// fetched, only the most recent count as cached.
bool ResourceDemandMeter::misses(Sector& sector, Act act) {
  const bool is_new = sector.touched == 0;
  const bool is_near =
      !is_new && (sector.touched >= block_start_ || clock_ - sector.touched < first_cache_sectors);
  demand_->touched_sectors += static_cast<U64>(is_new);
  if (!is_near) ++clock_;
  sector.touched = clock_;
  const bool writes = act != Act::read;  // The L1 cache is write-through.
  demand_->cache_sectors += static_cast<U64>(writes || !is_near);
  if (writes && !std::exchange(sector.written, true)) ++demand_->written_sectors;
  return !is_near;
}

// ptxas merges the loads of a basic block that read the same sixteen bytes into one wide load.
U32 ResourceDemandMeter::shared_passes(const Access& access) {
  const BankUse& use = bank_uses_.of(access);
  const U32 passes = least_passes(access.size_bytes, use.address_count) + use.extra_passes;
  if (access.act == Act::update && (use.address_count > 1 || access.instruction.on_reals))
    return passes + lane_count(access.lanes) - use.address_count;
  if (access.act != Act::read || access.instruction.order != Order::plain ||
      !use.extra_passes_of_quads)
    return passes;
  const SharedVector read{access.instruction.sources[0].slot,
                          (access.region.base + std::ranges::min(access.offsets)) / quad_bytes};
  const auto begun = std::ranges::find_if(quads_, [&](const SharedVector& quad) {
    return quad.number == read.number && quad.address_slot == read.address_slot;
  });
  if (begun == quads_.end()) {
    if (quads_.size() == most_quads) quads_.erase(quads_.begin());
    quads_.push_back(read);
    return passes;
  }
  if (std::exchange(begun->widened, true)) return 0;
  return std::max(least_passes(quad_bytes, use.address_count) + *use.extra_passes_of_quads,
                  passes) -
         passes;
}

void ResourceDemandMeter::count_atomics(const Access& access, const Offsets& offsets) {
  const auto count = [&](U32 offset) {
    ++demand_->atomics;
    ++atomics_[access.region.base + offset];
  };
  if (offsets.count() == 1 && !access.instruction.on_reals) {
    count(offsets.all()[0]);
    return;
  }
  for (const unsigned lane : Lanes{access.lanes}) count(access.offsets[lane]);
}

void ResourceDemandMeter::on_access(const Access& access) {
  const Space space = access.region.about.space;
  if (space == Space::constant) return;
  if (space == Space::shared) {
    passes_ += shared_passes(access);
    return;
  }
  const Offsets offsets(access);
  std::vector<Sector>& sectors = sectors_[access.region.base];
  sectors.resize(std::max<std::size_t>(sectors.size(), (offsets.all().back() / sector_bytes) + 1));
  bool missed = false;
  U32 lines = 0;
  U32 last = ~U32{0};
  for (const U32 offset : offsets.all()) {
    lines += static_cast<U32>((offset ^ last) >= line_bytes);
    if ((offset ^ last) >= sector_bytes)
      missed |= misses(sectors[offset / sector_bytes], access.act);
    if (space == Space::managed && (offset ^ last) >= chunk_bytes &&
        managed_.emplace(access.region.base, offset / chunk_bytes).second) {
      demand_->managed_bytes += std::min<U64>(chunk_bytes, access.region.size_bytes);
    }
    last = offset;
  }
  passes_ += std::max(lines, least_passes(access.size_bytes, offsets.count()));
  if (access.act == Act::read) loads_.push_back({&access.instruction, missed});
  if (access.act == Act::update) count_atomics(access, offsets);
}

std::vector<protocol::ResourceDemand> ResourceDemandMeter::take() {
  kernels_.clear();
  managed_.clear();
  return std::exchange(demands_, {});
}

}  // namespace gpulab::checkers

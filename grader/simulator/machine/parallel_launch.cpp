#include "simulator/machine/parallel_launch.hpp"

#include <algorithm>

#include "simulator/machine/default_arithmetic.hpp"

namespace gpulab::machine {
namespace {

constexpr U64 least_ticks = 5000;  // Less work than this is not worth sharing.
constexpr unsigned most_failures = 2;
// Each attempt but the last ends because some region must be prepared, usually in its first block.
constexpr unsigned most_attempts = 32;

U64 warp_count(const Launch& launch) {
  return launch.grid.count() * ((launch.block.count() + warp_size - 1) / warp_size);
}

}  // namespace

// A worker's first observer. It stops the worker before any access that is not safe.
class ParallelLaunch::Logger : public Observer {
 public:
  Logger(ParallelLaunch& launch, std::size_t member) : launch_(&launch), member_(member) {}

 private:
  [[nodiscard]] EventLevel event_level() const override { return EventLevel::every_access; }

  void on_access(const Access& access) override {
    Region& region = access.region;
    if (region.about.space == Space::shared) return;
    if (access.act == Act::update || access.instruction.order != Order::plain)
      throw NeedsMainThread{};
    // A read of memory that the host may have written can change its marks.
    const bool writes =
        access.act == Act::write || (region.host_can_write() && region.has_undefined_bytes());
    if (region.is_written_by_workers) {
      const auto is_its_log = [&](const AccessLog* log) { return &log->region() == &region; };
      (*std::ranges::find_if(launch_->in_use_, is_its_log))->add(member_, access, writes);
    } else if (writes) {
      throw NeedsMainThread{[kernel = launch_->kernel_, &region](Machine& /*main*/) {
        kernel->written.insert(region.base);
      }};
    }
  }

  ParallelLaunch* launch_;
  std::size_t member_;
};

ParallelLaunch::ParallelLaunch(Machine& main, unsigned threads)
    : main_(&main), threads_(std::min<unsigned>(threads, AccessLog::most_workers)) {}

bool ParallelLaunch::is_worth_trying(const Launch& launch) const {
  return launch.grid.count() > 1 && !launch.cooperative && kernel_->failures < most_failures &&
         warp_count(launch) * kernel_->ticks_for_each_warp >= least_ticks &&
         std::ranges::none_of(main_->observers_, &Observer::needs_blocks_in_order);
}

bool ParallelLaunch::run(const Launch& launch) {
  kernel_ = &kernels_[launch.kernel];
  if (!is_worth_trying(launch)) return false;
  if (!team_) team_ = std::make_unique<ThreadTeam>(threads_);
  if (team_->size() == 1) return false;
  while (workers_.size() < team_->size())
    workers_.push_back({std::make_unique<Machine>(*main_, is_called_off_)});

  for (unsigned attempts = 0; attempts < most_attempts; ++attempts) {
    if (attempt(launch)) return true;
    bool has_changed = false;
    for (const Worker& worker : workers_) {
      if (!worker.stopped || !worker.stopped->change) continue;
      worker.stopped->change(*main_);
      has_changed = true;
    }
    if (!has_changed) break;
  }
  ++kernel_->failures;
  return false;
}

void ParallelLaunch::start_logs() {
  Memory& memory = main_->memory();
  const auto is_gone = [&](U64 address) {
    const Region* region = memory.find(address);
    return region == nullptr || region->base != address;
  };
  // The address of pinned memory can be used again, so the log of such a region is never kept.
  std::erase_if(logs_, [&](const auto& log) {
    return is_gone(log.first) || !memory.is_device_address(log.first);
  });
  std::erase_if(kernel_->written, is_gone);
  in_use_.clear();
  for (const U64 address : kernel_->written) {
    AccessLog& log =
        logs_.try_emplace(address, *memory.find(address), workers_.size()).first->second;
    log.start();
    log.region().is_written_by_workers = true;
    in_use_.push_back(&log);
  }
}

void ParallelLaunch::prepare_worker(std::size_t member) {
  Worker& worker = workers_[member];
  Machine& machine = *worker.machine;
  machine.settings_ = main_->settings_;
  machine.clock_ = main_->clock_;
  machine.spent_ = main_->spent_;
  machine.budget_from_ = main_->budget_from_;
  machine.reported_.clear();
  machine.observers_.clear();
  machine.add(std::make_unique<Logger>(*this, member));
  worker.copies.clear();
  worker.stopped.reset();
  for (const auto& observer : main_->observers_) {
    if (std::unique_ptr<Observer> copy = observer->for_worker(machine)) {
      worker.copies.emplace_back(observer.get(), copy.get());
      machine.add(std::move(copy));
    }
  }
}

void ParallelLaunch::run_blocks(const Launch& launch, std::size_t member) {
  Machine& machine = *workers_[member].machine;
  machine.begin_launch(launch);
  const U64 count = launch.grid.count();
  const U64 share = std::clamp<U64>(count / (4 * workers_.size()), 1, 64);
  for (U64 first = 0; !is_called_off_ && (first = next_block_.fetch_add(share)) < count;) {
    for (U64 number = first; number < std::min(first + share, count); ++number) {
      // A block that does not finish is waiting for another.
      if (!machine.finishes(machine.start_block(launch, number))) throw NeedsMainThread{};
    }
  }
  machine.notify(&Observer::on_launch_end, launch);
}

bool ParallelLaunch::attempt(const Launch& launch) {
  start_logs();
  next_block_ = 0;
  is_called_off_ = false;
  team_->run([&](std::size_t member) {
    const DefaultArithmetic arithmetic;
    try {
      prepare_worker(member);
      run_blocks(launch, member);
      return;
    } catch (NeedsMainThread& need) {
      workers_[member].stopped = std::move(need);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the main machine will come to the same end.
    }
    is_called_off_ = true;
  });

  const bool is_kept = !is_called_off_ && std::ranges::none_of(in_use_, &AccessLog::has_conflict) &&
                       count_instructions(launch);
  for (const AccessLog* log : in_use_) {
    if (!is_kept) log->undo_writes();
    log->region().is_written_by_workers = false;
  }
  for (const Worker& worker : workers_) {
    for (const auto& [original, copy] : worker.copies) original->merge(*copy, is_kept);
  }
  return is_kept;
}

// Adds what the workers have spent to the main machine's count, unless that passes its budget.
bool ParallelLaunch::count_instructions(const Launch& launch) {
  U64 ticks = 0;
  U64 spent = 0;
  for (const Worker& worker : workers_) {
    ticks += worker.machine->clock_ - main_->clock_;
    spent += worker.machine->spent_ - main_->spent_;
  }
  if (main_->is_past_budget(main_->spent_ + spent, main_->clock_ + ticks)) return false;
  main_->clock_ += ticks;
  main_->spent_ += spent;
  kernel_->ticks_for_each_warp = (ticks / warp_count(launch)) + 1;
  return true;
}

}  // namespace gpulab::machine

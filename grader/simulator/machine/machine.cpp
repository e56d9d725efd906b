#include "simulator/machine/machine.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "simulator/machine/default_arithmetic.hpp"
#include "simulator/machine/device_size.hpp"
#include "simulator/machine/parallel_launch.hpp"
#include "simulator/machine/scheduler.hpp"
#include "simulator/ptx/lexer.hpp"

namespace gpulab::machine {
namespace {

constexpr std::size_t most_reports = 256;

// How often a worker looks whether the launch has been called off.
constexpr U64 worker_deadline = U64{1} << 14U;

void shape_warps(Block& block, const Dim& shape) {
  block.warps.resize((shape.count() + warp_size - 1) / warp_size);
  U32 thread = 0;
  for (Warp& warp : block.warps) {
    warp.index = thread / warp_size;
    for (unsigned lane = 0; lane < warp_size; ++lane, ++thread) {
      warp.thread_index[0][lane] = thread % shape.x;
      warp.thread_index[1][lane] = thread / shape.x % shape.y;
      warp.thread_index[2][lane] = thread / shape.x / shape.y;
    }
  }
  block.shape = shape;
}

}  // namespace

Machine::Device::Device(U8 poison, Translate translate)
    : memory(poison),
      program(memory, std::move(translate)),
      workspace(&memory.allocate({Space::global, "the grid's barrier", 8})) {
  memory.prepare(*workspace, false);
}

Machine::Machine(const protocol::Simulation& settings, Translate translate, Sink sink)
    : settings_(settings),
      sink_(std::move(sink)),
      device_(std::make_shared<Device>(settings.poison, std::move(translate))) {
  if (settings.threads > 1) parallel_ = std::make_unique<ParallelLaunch>(*this, settings.threads);
}

// The main thread finds the same defect again, and reports it.
Machine::Machine(const Machine& main, const std::atomic<bool>& is_called_off)
    : settings_(main.settings_),
      sink_([](const protocol::Defect&, const protocol::Stack&) { throw NeedsMainThread{}; }),
      device_(main.device_),
      is_called_off_(&is_called_off) {}

Machine::~Machine() = default;

void Machine::add(std::unique_ptr<Observer> observer) { observers_.push_back(std::move(observer)); }

std::optional<Abort> Machine::run(const Launch& launch) {
  const DefaultArithmetic arithmetic;
  std::ranges::copy(launch.parameters, program().parameters().bytes);
  std::memset(device_->workspace->bytes, 0, device_->workspace->size_bytes);
  const bool is_done = parallel_ && parallel_->run(launch);
  parallel_launch_count_ += is_done ? 1 : 0;
  begin_launch(launch);
  std::optional<Abort> aborted;
  try {
    if (!is_done) run_blocks(launch);
  } catch (const Aborted& stop) {
    aborted = stop.why;
  }
  notify(&Observer::on_launch_end, launch);
  return aborted;
}

void Machine::begin_launch(const Launch& launch) {
  launch_ = &launch;
  recent_regions_.fill(device_->workspace);
  spare_blocks_.clear();
  for (Block& block : blocks_ | std::views::reverse) spare_blocks_.push_back(&block);
  notify(&Observer::on_launch, launch);
  access_observers_.clear();
  basic_block_observers_.clear();
  for (const auto& observer : observers_) {
    if (observer->event_level() >= EventLevel::every_access)
      access_observers_.push_back(observer.get());
    if (observer->event_level() >= EventLevel::every_basic_block)
      basic_block_observers_.push_back(observer.get());
  }
  note_progress();
}

bool Machine::finishes(Block& block) {
  notify(&Observer::on_block_turn, block);
  if (!run_block(*this, *launch_, block)) return false;
  spare_blocks_.push_back(&block);
  note_progress();
  return true;
}

void Machine::run_blocks(const Launch& launch) {
  std::vector<Block*> resident;
  U64 started = 0;
  while (started < launch.grid.count() || !resident.empty()) {
    std::erase_if(resident, [&](Block* block) { return finishes(*block); });
    // If n blocks are waiting, n more are started before the waiting ones get another turn.
    const std::size_t room =
        (std::size_t{multiprocessors_in(settings_)} * blocks_per_multiprocessor) - resident.size();
    for (std::size_t more = std::min(resident.size() + 1, room);
         more > 0 && started < launch.grid.count(); --more) {
      Block& block = start_block(launch, started++);
      if (!finishes(block)) resident.push_back(&block);
    }
  }
}

Block& Machine::start_block(const Launch& launch, U64 number) {
  if (spare_blocks_.empty()) {
    spare_blocks_.push_back(&blocks_.emplace_back());
    blocks_.back().resident_index = static_cast<U32>(blocks_.size() - 1);
  }
  Block& block = *spare_blocks_.back();
  spare_blocks_.pop_back();
  block.number = number;
  block.index = launch.grid.place_of(number);
  if (block.warps.empty() || Dim::fields(block.shape) != Dim::fields(launch.block)) {
    shape_warps(block, launch.block);
  }
  for (Block::Shared& shared : block.shared) shared.in_use = false;
  start_threads(*this, launch, block);
  notify(&Observer::on_block_start, block);
  return block;
}

Region* Machine::look_up_region(U64 address) {
  Region* region = memory().find(address);
  if (region == nullptr) return nullptr;
  if (region->bytes == nullptr) {
    if (is_worker())
      throw NeedsMainThread{[region](Machine& main) { main.memory().prepare(*region); }};
    memory().prepare(*region);
  }
  return recent_regions_.at(oldest_region_++ % recent_regions_.size()) = region;
}

Region* Machine::open_shared_region(Block& block, U64 index) {
  const Buffer* variable = program().shared_variable(index);
  if (variable == nullptr) return nullptr;
  if (index >= block.shared.size()) block.shared.resize(index + 1);
  auto& [region, in_use] = block.shared[index];
  const U64 size =
      index == Program::dynamic_shared ? launch_->dynamic_shared_bytes : variable->size_bytes;
  if (!region || region->size_bytes != size || region->about.name != variable->name) {
    region = std::make_unique<Region>(
        Region{{Space::shared, variable->name, size},
               memory().shared_window() + (index << Memory::shared_stride_bits)});
    region->provide(size);
  }
  region->fill_with_poison(memory().poison());
  in_use = true;
  return region.get();
}

Frame& Machine::open_frame(const Function& function) {
  std::vector<Frame*>& spare = spare_frames_[&function];
  if (spare.empty()) return frames_.emplace_back();
  Frame& frame = *spare.back();
  spare.pop_back();
  return frame;
}

U64 Machine::grid_workspace() const { return launch_->cooperative ? device_->workspace->base : 0; }

U64 Machine::take_instructions() {
  budget_from_ = clock_;
  reported_.clear();
  return std::exchange(spent_, 0);
}

void Machine::note_progress() {
  last_progress_ = clock_;
  set_deadline();
}

// The clock runs ahead of the instruction count. So the deadline may come early, and is then set
// again.
void Machine::set_deadline() {
  deadline_ = UINT64_MAX;
  if (settings_.budget != 0) {
    deadline_ = clock_ + (settings_.budget - std::min(spent_, settings_.budget));
  }
  if (settings_.block_budget != 0) {
    deadline_ = std::min(deadline_, last_progress_ + settings_.block_budget);
  }
  if (is_worker()) deadline_ = std::min(deadline_, clock_ + worker_deadline);
}

bool Machine::is_past_budget(U64 spent, U64 clock) const {
  return settings_.budget != 0 &&
         (spent > settings_.budget || clock - budget_from_ > 4 * settings_.budget);
}

void Machine::check_budget(const Context& context, const BasicBlock& basic_block) {
  const bool stalled =
      settings_.block_budget != 0 && clock_ - last_progress_ > settings_.block_budget;
  const bool spent = is_past_budget(spent_, clock_);
  if (is_worker() && (stalled || spent || *is_called_off_)) throw NeedsMainThread{};
  if (!stalled && !spent) {
    set_deadline();
    return;
  }
  // The line that closes the loop is more useful than an arbitrary line inside the loop.
  const auto goes_back = [&](U32 next) {
    return &context.frame->function->basic_blocks[next] <= &basic_block;
  };
  if (std::ranges::none_of(basic_block.next, goes_back) && ++overtime_ < 100000) return;
  abort(context, basic_block.last, Abort::out_of_budget,
        {.kind = DefectKind::budget_exhausted,
         .offset = static_cast<S64>(stalled ? settings_.block_budget : settings_.budget)});
}

bool Machine::is_first_report(DefectKind kind, U32 own_line, U32 other_line) {
  return reported_.size() < most_reports && reported_.emplace(kind, own_line, other_line).second;
}

protocol::Actor Machine::actor(const Context& context, const Instruction& instruction,
                               unsigned lane, Act act) const {
  protocol::Actor actor{
      {}, context.block.index, launch_->block.place_of(context.thread(lane)), act};
  device_->program.sources().add_own_lines(instruction.place.position, actor.lines);
  for (const Frame* frame = context.frame; frame->caller != nullptr; frame = frame->caller) {
    device_->program.sources().add_own_lines(frame->call->last.place.position, actor.lines);
  }
  return actor;
}

void Machine::report(protocol::Defect defect) const {
  defect.kernel = launch_->kernel->name;
  sink_(defect, launch_->made_at);
}

void Machine::abort(const Context& context, const Instruction& instruction, Abort why,
                    protocol::Defect defect) const {
  defect.actor = actor(context, instruction, first_lane(context.active));
  report(std::move(defect));
  throw Aborted{why};
}

void Machine::lack(const Context& context, const Instruction& instruction,
                   const std::string& what) const {
  report({.kind = DefectKind::unsupported,
          .actor = actor(context, instruction, first_lane(context.active)),
          .detail = what});
  throw Aborted{Abort::unsupported};
}

}  // namespace gpulab::machine

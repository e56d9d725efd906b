// The simulator: a GPU in software, which is preloaded in front of the CUDA runtime.
//
//   cudart/     the runtime's calls, such as cudaMalloc and cudaLaunchKernel
//   ptx/        parses the PTX that nvcc embeds in the program
//   translate/  turns PTX into instructions for the machine
//   machine/    executes them, and tells observers what happens
//   checkers/   the observers, which find defects and count costs
//   libraries/  the calls of cuBLAS, cuFFT and cuRAND
//
// It runs one launch at a time, and in the same way every time. Blocks start in ascending order.
// Each runs to its end unless it waits for another block, and then more blocks are started, up to
// the number that the device can hold. Within a block, a warp runs until it waits. Several threads
// may share the blocks of a launch, if that gives the same result (parallel_launch.hpp).
//
// Start with Machine, below, and then read code.hpp and observer.hpp.
#pragma once

#include <set>
#include <unordered_map>

#include "simulator/machine/observer.hpp"
#include "simulator/machine/program.hpp"
#include "simulator/machine/texture.hpp"

namespace gpulab::machine {

// The device that programs see. It has few multiprocessors, so that a grid whose size comes from
// their number stays small.
constexpr U32 multiprocessors = 16;
constexpr U32 blocks_per_multiprocessor = 16;

// Why a kernel did not run to its end.
enum class Abort : U8 {
  illegal_address,
  misaligned_address,
  assertion,
  trap,
  out_of_budget,
  unsupported
};

// Handlers throw this.
struct Aborted {
  Abort why;
};

// A worker throws this when it needs something that the workers share to be changed. The main
// thread makes that change, and starts the launch again. If there is no change that would help, it
// runs the launch alone.
struct NeedsMainThread {
  std::function<void(Machine& main)> change;
};

class ParallelLaunch;

class Machine {
 public:
  using Sink = std::function<void(const protocol::Defect&, const protocol::Stack& host)>;

  // What malloc in device code takes from.
  struct Heap {
    U64 size_bytes = U64{8} << 20U;
    U64 used_bytes = 0;
  };

  Machine(const protocol::Simulation& settings, Translate translate, Sink sink);

  // A worker, which runs some of the blocks of `main`'s launches. It shares `main`'s device.
  explicit Machine(const Machine& main, const std::atomic<bool>& is_called_off);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  [[nodiscard]] Memory& memory() { return device_->memory; }
  [[nodiscard]] Program& program() { return device_->program; }
  [[nodiscard]] Heap& heap() { return device_->heap; }
  // A texture or surface object is an index into this, plus 1.
  [[nodiscard]] std::vector<Texture>& textures() { return device_->textures; }
  void add(std::unique_ptr<Observer> observer);

  // Throws Unsupported for a missing feature that belongs to no source line.
  std::optional<Abort> run(const Launch& launch);

  // Returns the number of warp instructions since the last call. It also renews the instruction
  // budget, and lets each defect be reported again.
  U64 take_instructions();
  void set_budget(U64 instructions) { settings_.budget = instructions; }

  [[nodiscard]] U64 parallel_launch_count() const { return parallel_launch_count_; }

  // The rest is for handlers and observers.

  [[nodiscard]] bool is_worker() const { return is_called_off_ != nullptr; }
  // Call this before anything whose effect depends on the order in which blocks run.
  void require_blocks_in_order() const {
    if (is_worker()) throw NeedsMainThread{};
  }
  // In a worker: whether it is certain that no block of this launch writes to the region.
  [[nodiscard]] bool is_read_only(const Region& region) const {
    return is_worker() && region.about.space != Space::shared && !region.is_written_by_workers;
  }

  // The live region that holds this address, with its bytes prepared. Null if there is none.
  Region* region_at(U64 address) {
    for (Region* region : recent_regions_) {
      if (address - region->base < region->size_bytes) return region;
    }
    return look_up_region(address);
  }

  template <typename... Parameters, typename... Arguments>
  void notify(void (Observer::*event)(Parameters...), Arguments&&... arguments) {
    for (const auto& observer : observers_) (observer.get()->*event)(arguments...);
  }

  void notify_access(const Access& access) {
    for (Observer* observer : access_observers_) observer->on_access(access);
  }
  void notify_basic_block(const Context& context, const BasicBlock& basic_block, Mask taken) {
    for (Observer* observer : basic_block_observers_)
      observer->on_basic_block(context, basic_block, taken);
  }

  // Whether nothing of this kind has been reported at these lines.
  bool is_first_report(DefectKind kind, U32 own_line, U32 other_line = 0);
  [[nodiscard]] protocol::Actor actor(const Context& context, const Instruction& instruction,
                                      unsigned lane, Act act = Act::read) const;
  // Call this during a launch. It adds the kernel's name to the defect.
  void report(protocol::Defect defect) const;
  [[noreturn]] void abort(const Context& context, const Instruction& instruction, Abort why,
                          protocol::Defect defect) const;
  [[noreturn]] void lack(const Context& context, const Instruction& instruction,
                         const std::string& what) const;

  void spend(const Context& context, const BasicBlock& basic_block) {
    clock_ += basic_block.cost + 1;
    spent_ += basic_block.cost;
    if (clock_ > deadline_) check_budget(context, basic_block);
  }

  [[nodiscard]] U64 clock() const { return clock_; }
  // Reading the clock moves it on, so that a loop that waits for it soon ends.
  U64 read_clock() {
    require_blocks_in_order();
    return clock_ + (clock_reads_ += 1000);
  }

  // For an instruction that has more operands than an Instruction holds. The values last until the
  // end of the basic block.
  [[nodiscard]] std::array<Row<U64>, 32>& staged_operands() { return staged_operands_; }

  Frame& open_frame(const Function& function);
  void close_frame(Frame& frame) { spare_frames_[frame.function].push_back(&frame); }
  Region* shared_region(Block& block, U64 index) {
    const bool is_open = index < block.shared.size() && block.shared[index].in_use;
    return is_open ? block.shared[index].region.get() : open_shared_region(block, index);
  }
  // Where cooperative groups keep the grid's barrier; 0 unless the launch is cooperative.
  [[nodiscard]] U64 grid_workspace() const;

 private:
  friend class ParallelLaunch;

  struct Device {
    Device(U8 poison, Translate translate);

    Memory memory;
    Program program;
    Region* workspace;
    Heap heap;
    std::vector<Texture> textures;
  };

  void begin_launch(const Launch& launch);
  void run_blocks(const Launch& launch);
  // Gives the block a turn, and says whether it is over.
  bool finishes(Block& block);
  Block& start_block(const Launch& launch, U64 number);
  Region* look_up_region(U64 address);
  Region* open_shared_region(Block& block, U64 index);
  void check_budget(const Context& context, const BasicBlock& basic_block);
  [[nodiscard]] bool is_past_budget(U64 spent, U64 clock) const;
  void note_progress();
  void set_deadline();

  protocol::Simulation settings_;
  Sink sink_;
  std::shared_ptr<Device> device_;
  const std::atomic<bool>* is_called_off_ = nullptr;  // Null unless this is a worker.
  std::unique_ptr<ParallelLaunch> parallel_;          // Null if there is only one thread.
  U64 parallel_launch_count_ = 0;
  std::array<Region*, 4> recent_regions_{};
  std::size_t oldest_region_ = 0;
  std::array<Row<U64>, 32> staged_operands_{};
  std::vector<std::unique_ptr<Observer>> observers_;
  std::vector<Observer*> access_observers_;
  std::vector<Observer*> basic_block_observers_;
  std::set<std::tuple<DefectKind, U32, U32>> reported_;

  const Launch* launch_ = nullptr;
  std::deque<Block> blocks_;
  std::vector<Block*> spare_blocks_;
  std::deque<Frame> frames_;
  std::unordered_map<const Function*, std::vector<Frame*>> spare_frames_;

  // The clock counts exits too, so that it advances even in a loop with an empty body.
  U64 clock_ = 0;
  U64 clock_reads_ = 0;
  U64 spent_ = 0;
  U64 budget_from_ = 0;
  U64 last_progress_ = 0;
  U64 deadline_ = 0;
  U64 overtime_ = 0;
};

}  // namespace gpulab::machine

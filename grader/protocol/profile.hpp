// What the simulator counted.
#pragma once

#include "protocol/defect.hpp"

namespace gpulab::protocol {

// A request is one warp's execution of one memory instruction.
struct Counts {
  std::uint64_t instructions = 0;  // Each for a whole warp.
  std::uint64_t active_lanes = 0;  // Summed over those instructions.
  std::uint64_t branches = 0;
  std::uint64_t divergent_branches = 0;
  std::uint64_t global_requests = 0;
  std::uint64_t sectors = 0;        // Of 32 bytes.
  std::uint64_t least_sectors = 0;  // If each request's data had been contiguous.
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;  // Passes beyond those that the amount of data needs.
  std::uint64_t atomics = 0;         // In global memory. Each thread's atomic counts.
  std::uint64_t shared_atomics = 0;
  std::uint64_t colliding_atomics = 0;  // Those on an address that another thread had just updated.
  std::uint64_t global_writes = 0;      // Each thread's write counts.
  std::uint64_t barriers = 0;           // Each warp's arrival counts.
  std::uint64_t warp_exchanges = 0;     // Shuffles, votes and __syncwarp, by warp.
  std::uint64_t shuffles = 0;
  std::uint64_t constant_requests = 0;  // Of __constant__ variables.
  std::uint64_t matrix_products = 0;    // On tensor cores.

  static auto fields(auto& self) {
    return std::tie(self.instructions, self.active_lanes, self.branches, self.divergent_branches,
                    self.global_requests, self.sectors, self.least_sectors, self.shared_requests,
                    self.bank_conflicts, self.atomics, self.shared_atomics, self.colliding_atomics,
                    self.global_writes, self.barriers, self.warp_exchanges, self.shuffles,
                    self.constant_requests, self.matrix_products);
  }

  Counts& operator+=(const Counts& more) {
    std::apply(
        [&](auto&... sum) {
          std::apply([&](const auto&... part) { ((sum += part), ...); }, fields(more));
        },
        fields(*this));
    return *this;
  }
};

struct LineProfile {
  Line line;
  Counts counts;

  static auto fields(auto& self) { return std::tie(self.line, self.counts); }
};

// What a warp spends its time on, if it has a multiprocessor to itself.
struct Path {
  static constexpr std::uint64_t ticks_per_instruction = 4;

  std::uint64_t ticks = 0;   // Its machine instructions, weighted by how slowly they issue.
  std::uint64_t hits = 0;    // Waits for loads that hit the L1 cache.
  std::uint64_t misses = 0;  // Waits for other loads. Loads that overlap are one wait.
  // Passes through the L1 cache, one for each line, or through shared memory.
  std::uint64_t passes = 0;

  static auto fields(auto& self) {
    return std::tie(self.ticks, self.hits, self.misses, self.passes);
  }

  Path& operator+=(const Path& more) {
    ticks += more.ticks;
    hits += more.hits;
    misses += more.misses;
    passes += more.passes;
    return *this;
  }
};

// What a kernel asks of each part of a GPU, summed over its launches.
struct ResourceDemand {
  Path all_warps;
  Path slowest_warp;
  std::uint64_t double_instructions = 0;
  std::uint64_t special_instructions = 0;  // Roots, reciprocals, sines and the like.
  std::uint64_t cache_sectors = 0;         // To and from the L2 cache.
  std::uint64_t touched_sectors = 0;       // Distinct sectors in each launch.
  std::uint64_t written_sectors = 0;       // Those of the touched sectors that were written.
  std::uint64_t managed_bytes = 0;         // Bytes that no earlier launch in the call had touched.
  std::uint64_t atomics = 0;  // As memory sees them: a warp adds up its integer atomics first.
  std::uint64_t busiest_atomics = 0;     // The most that one launch makes on one address.
  std::uint64_t block_shared_bytes = 0;  // The most that one block has; not a sum.

  static auto fields(auto& self) {
    return std::tie(self.all_warps, self.slowest_warp, self.double_instructions,
                    self.special_instructions, self.cache_sectors, self.touched_sectors,
                    self.written_sectors, self.managed_bytes, self.atomics, self.busiest_atomics,
                    self.block_shared_bytes);
  }
};

// All launches of one kernel.
struct KernelProfile {
  std::string name;
  std::uint64_t launches = 0;
  std::uint64_t blocks = 0;
  std::uint64_t threads = 0;
  Counts counts;                   // Libraries' lines included.
  std::vector<LineProfile> lines;  // The student's own.
  // The longest run of shared-memory words that one warp read one after another, and the line that
  // read most of them. This reveals a loop in which one thread works for its whole block.
  std::uint64_t longest_shared_walk = 0;
  Line walking_line;
  ResourceDemand demand;

  static auto fields(auto& self) {
    return std::tie(self.name, self.launches, self.blocks, self.threads, self.counts, self.lines,
                    self.longest_shared_walk, self.walking_line, self.demand);
  }
};

struct Profile {
  std::uint64_t instructions = 0;  // The only figure that is kept when counting is off.
  std::vector<KernelProfile> kernels;
  std::uint64_t allocations = 0;
  // How many allocations have a size of each bit width.
  std::vector<std::uint64_t> allocations_by_bits;
  std::uint64_t copies = 0;  // Between host and device.
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
  std::uint64_t bytes_within_device = 0;
  std::uint64_t copying_streams = 0;   // Those that have asynchronous copies.
  std::uint64_t waits = 0;             // Calls that waited for work which was not done yet.
  std::uint64_t host_nanoseconds = 0;  // Measured. See simulator/cudart/host_work.hpp.
  bool keeps_memory = false;           // The call ended with more device memory than it began with.
  bool work_left = false;              // Some work was queued, and never waited for.
  bool arrays_on_device = false;

  static auto fields(auto& self) {
    return std::tie(self.instructions, self.kernels, self.allocations, self.allocations_by_bits,
                    self.copies, self.bytes_to_device, self.bytes_to_host, self.bytes_within_device,
                    self.copying_streams, self.waits, self.host_nanoseconds, self.keeps_memory,
                    self.work_left, self.arrays_on_device);
  }
};

}  // namespace gpulab::protocol

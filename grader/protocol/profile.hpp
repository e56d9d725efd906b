// What the simulator counted.
#pragma once

#include "protocol/defect.hpp"

namespace gpulab::protocol {

// A request is one warp's execution of one memory instruction.
struct Counts {
  std::uint64_t instructions = 0;  // Each for a whole warp.
  std::uint64_t active_lanes = 0;  // Over those instructions.
  std::uint64_t branches = 0;
  std::uint64_t divergent_branches = 0;
  std::uint64_t global_requests = 0;
  std::uint64_t sectors = 0;        // Of 32 bytes.
  std::uint64_t least_sectors = 0;  // Had each request's data lain together.
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;  // Passes beyond those that the amount of data needs.
  std::uint64_t atomics = 0;         // By thread, in global memory.
  std::uint64_t shared_atomics = 0;
  std::uint64_t colliding_atomics = 0;  // In global memory, on an address just used by another.
  std::uint64_t global_writes = 0;      // By thread.
  std::uint64_t barriers = 0;           // By warp.
  std::uint64_t warp_exchanges = 0;     // Shuffles, votes and __syncwarp, by warp.

  static auto fields(auto& self) {
    return std::tie(self.instructions, self.active_lanes, self.branches, self.divergent_branches,
                    self.global_requests, self.sectors, self.least_sectors, self.shared_requests,
                    self.bank_conflicts, self.atomics, self.shared_atomics, self.colliding_atomics,
                    self.global_writes, self.barriers, self.warp_exchanges);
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

// All launches of one kernel.
struct KernelProfile {
  std::string name;
  std::uint64_t launches = 0;
  std::uint64_t blocks = 0;
  std::uint64_t threads = 0;
  Counts counts;                   // Libraries' lines included.
  std::vector<LineProfile> lines;  // The student's own.
  // The most words of shared memory that one warp read one after another, and the line that read
  // most of them. A loop that one thread runs for its whole block shows here.
  std::uint64_t longest_shared_walk = 0;
  Line walking_line;

  static auto fields(auto& self) {
    return std::tie(self.name, self.launches, self.blocks, self.threads, self.counts, self.lines,
                    self.longest_shared_walk, self.walking_line);
  }
};

struct Profile {
  std::uint64_t instructions = 0;  // The only figure that is kept when counting is off.
  std::vector<KernelProfile> kernels;
  std::uint64_t allocations = 0;
  std::uint64_t copies = 0;  // Between host and device.
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
  std::uint64_t bytes_within_device = 0;
  bool work_left = false;  // Queued, and not waited for.

  static auto fields(auto& self) {
    return std::tie(self.instructions, self.kernels, self.allocations, self.copies,
                    self.bytes_to_device, self.bytes_to_host, self.bytes_within_device,
                    self.work_left);
  }
};

}  // namespace gpulab::protocol

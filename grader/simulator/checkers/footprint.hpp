// The bytes that one launch, copy or host access touches, and whether two such sets conflict.
#pragma once

#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {

enum class Touch : U8 {
  read,
  write,
  rewrite,  // A write of the value that the byte already holds.
  atomic,
  signal,  // Volatile, or atomic for the whole system. It is meant to be concurrent.
};

class Footprint {
 public:
  struct Conflict {
    U64 address;
    Act earlier;
    Act later;
  };

  bool is_kernel = false;
  bool has_fence = false;

  void add(U64 address, U64 size_bytes, Touch touch);
  [[nodiscard]] std::size_t page_count() const { return pages_.size(); }

  // Finds a byte on which it matters whether this or `later` comes first. There is none if the two
  // signal to each other with a fence. Bytes that `later` rewrites count as rewritten here too.
  std::optional<Conflict> conflict_with(const Footprint& later);

 private:
  static constexpr U64 page_bytes = 4096;
  using Bits = std::array<U64, 5>;  // For each kind of touch, a bit for each of 64 bytes.

  struct Page {
    std::array<Bits, page_bytes / 64> bits{};
    bool is_only_read = true;
  };

  std::map<U64, Page> pages_;  // By number.
  U64 recent_number_ = 0;
  Page* recent_ = nullptr;
};

// Adds the accesses of kernels to a footprint, while it is given one.
class FootprintRecorder : public Observer {
 public:
  void record_into(Footprint* footprint) { footprint_ = footprint; }
  [[nodiscard]] Footprint* footprint() const { return footprint_; }

 private:
  [[nodiscard]] EventLevel event_level() const override {
    return footprint_ != nullptr ? EventLevel::every_access : EventLevel::rare_events;
  }
  [[nodiscard]] bool needs_blocks_in_order() const override { return footprint_ != nullptr; }
  void on_access(const Access& access) override;
  void on_fence(const Context& context, Scope scope) override;

  Footprint* footprint_ = nullptr;
};

}  // namespace gpulab::checkers

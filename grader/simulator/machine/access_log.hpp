// What the workers of a parallel launch do to one region: which words each of them reads and
// writes, and what the region held before.
#pragma once

#include <atomic>

#include "simulator/machine/observer.hpp"

namespace gpulab::machine {

class AccessLog {
 public:
  static constexpr std::size_t most_workers = 32;

  AccessLog(Region& region, std::size_t workers);

  [[nodiscard]] Region& region() const { return *region_; }

  // Forgets the last launch.
  void start();
  // Each worker calls this for itself, before it makes an access.
  void add(std::size_t worker, const Access& access, bool writes);

  // These two are for when the workers have stopped. A conflict is a word that one of them has
  // written, and another has read or written.
  [[nodiscard]] bool has_conflict() const;
  void undo_writes() const;

 private:
  static constexpr U32 word_bytes = 4;
  static constexpr U32 page_bytes = 4096;
  using Bits = std::array<U64, page_bytes / word_bytes / 64>;  // One for each word of a page.

  struct Touches {
    U64 launch = 0;  // The rest is valid only if this is the current one.
    bool has_written = false;
    Bits read{};
    Bits written{};
  };

  struct alignas(64) Worker {
    std::vector<U32> pages;  // Those that it has touched.
    Pages touches;           // By page.
  };

  struct Page {
    std::atomic<U32> workers = 0;  // A bit for each that has touched it.
    std::atomic<bool> is_being_saved = false;
    std::atomic<bool> is_saved = false;
  };

  [[nodiscard]] Touches& touches_of(std::size_t worker, U32 page) const {
    return reinterpret_cast<Touches*>(workers_[worker].touches.data())[page];
  }
  Bits& bits_for(std::size_t worker, U32 page, bool writes);
  void save(U32 page);
  void copy_page(U32 page, const Region& from, const Region& to) const;

  Region* region_;
  Region saved_;
  U64 launch_ = 0;
  std::vector<Worker> workers_;
  std::vector<Page> pages_;
};

}  // namespace gpulab::machine

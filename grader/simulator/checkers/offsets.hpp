// How one warp's access falls on the sectors of global memory and the banks of shared memory.
#pragma once

#include <algorithm>

#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {

constexpr U32 sector_bytes = 32;
constexpr U32 bank_count = 32;
constexpr U32 bank_bytes = 4;

// The different offsets of an access, in ascending order.
class Offsets {
 public:
  explicit Offsets(const Access& access) : values_(access.offsets) {
    if (access.uniform) return;
    U32 out_of_order = 0;
    for (unsigned lane = 1; lane < warp_size; ++lane) {
      out_of_order |= static_cast<U32>(values_[lane] <= values_[lane - 1]);
    }
    count_ = warp_size;
    if (out_of_order == 0) return;
    count_ = 0;
    for (const unsigned lane : Lanes{access.lanes}) values_[count_++] = access.offsets[lane];
    const auto used = std::span(values_).first(count_);
    if (!std::ranges::is_sorted(used)) std::ranges::sort(used);
    count_ -= static_cast<U32>(std::ranges::unique(used).size());
  }

  [[nodiscard]] U32 count() const { return count_; }
  [[nodiscard]] std::span<const U32> all() const { return std::span(values_).first(count_); }

  [[nodiscard]] U32 sectors() const {
    U32 sectors = 1;
    for (U32 i = 1; i < count_; ++i) {
      sectors += static_cast<U32>((values_[i] ^ values_[i - 1]) >= sector_bytes);
    }
    return sectors;
  }

  // A bank serves one word in each pass.
  [[nodiscard]] U32 extra_passes(U32 size_bytes) const {
    if (values_[count_ - 1] - values_[0] + size_bytes + (values_[0] % bank_bytes) <=
        bank_count * bank_bytes) {
      return 0;
    }
    std::array<U8, bank_count> words{};
    U32 total = 0;
    for (U32 i = 0; i < count_; ++i) {
      const U32 first = values_[i] / bank_bytes;
      if (i > 0 && first == values_[i - 1] / bank_bytes) continue;
      for (U32 word = 0; word * bank_bytes < size_bytes; ++word, ++total) {
        ++words[(first + word) % bank_count];
      }
    }
    return std::ranges::max(words) - ((total + bank_count - 1) / bank_count);
  }

 private:
  Row<U32> values_;
  U32 count_ = 1;
};

}  // namespace gpulab::checkers

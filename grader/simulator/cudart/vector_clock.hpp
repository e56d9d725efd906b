// A set of operations that includes everything that any of them has to wait for.
//
// Operations are numbered in the order in which the host queued them. Each lies on a timeline, such
// as a stream, whose operations run one after another. So the set is described by its latest
// operation on each timeline.
#pragma once

#include <algorithm>
#include <map>

#include "simulator/machine/lanes.hpp"

namespace gpulab::cudart {

using machine::U32;
using machine::U64;
using machine::U8;

enum class Timeline : U32 { host };  // NOLINT(performance-enum-size): there may be any number.

class VectorClock {
 public:
  [[nodiscard]] bool covers(Timeline timeline, U64 number) const {
    if (number <= all_up_to_) return true;
    const auto found = latest_.find(timeline);
    return found != latest_.end() && number <= found->second;
  }

  void add(Timeline timeline, U64 number) {
    latest_[timeline] = std::max(latest_[timeline], number);
  }

  // Adds every operation up to this number. That keeps the clock small when streams come and go.
  void add_all_up_to(U64 number) {
    all_up_to_ = std::max(all_up_to_, number);
    std::erase_if(latest_, [&](const auto& entry) { return entry.second <= all_up_to_; });
  }

  void join(const VectorClock& other) {
    for (const auto& [timeline, number] : other.latest_) add(timeline, number);
    add_all_up_to(other.all_up_to_);
  }

 private:
  U64 all_up_to_ = 0;
  std::map<Timeline, U64> latest_;
};

}  // namespace gpulab::cudart

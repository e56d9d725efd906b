// Holds launches and copies until the host waits for them, and finds the races between them.
//
// Each operation has a vector clock of what it waits for, and the host has one of what it has
// waited for. A wait does only the operations that its clock covers, in the order in which they
// were queued.
//
// Two operations race if neither's clock covers the other and their footprints conflict. The host's
// own accesses are treated as operations too. No verdict depends on which of the two ran first.
#pragma once

#include <deque>
#include <functional>

#include "simulator/checkers/footprint.hpp"
#include "simulator/cudart/host_watch.hpp"

namespace gpulab::cudart {

struct Operation {
  protocol::Work about;  // Its name is empty if it only marks a place in a stream.
  std::function<void()> perform;
  std::vector<Span> host_pages;  // Of the pinned and managed memory that it may use.
  bool is_host_function = false;
};

class WorkQueue {
 public:
  using Perform = std::function<void(const Operation&)>;
  // The defect has no buffer yet, and its `offset` is an address.
  using Report = std::function<void(protocol::Defect)>;

  // With no recorder, races are not looked for.
  WorkQueue(checkers::FootprintRecorder* recorder, Perform perform, Report report)
      : recorder_(recorder), perform_(std::move(perform)), report_(std::move(report)) {}

  Timeline new_timeline() { return static_cast<Timeline>(++timelines_); }
  [[nodiscard]] VectorClock everything() const;
  [[nodiscard]] std::size_t pending_count() const { return pending_count_; }
  [[nodiscard]] bool has_pending_work(const VectorClock& clock) const;

  // The operation also waits for all that the host has waited for. Returns a clock that covers it.
  VectorClock add(Operation operation, Timeline timeline, VectorClock after);
  // Does the operations early. The host cannot know that, so it must still wait for them.
  void start(const VectorClock& clock);
  // The host waits for the operations.
  void finish(const VectorClock& clock);

  // For an operation that is not a kernel, while it is performed.
  [[nodiscard]] bool is_recording() const {
    return recorder_ != nullptr && recorder_->footprint() != nullptr;
  }
  void note(U64 address, U64 size_bytes, checkers::Touch touch);

 private:
  struct Entry {
    Operation operation;
    Timeline timeline{};
    U64 number{};
    VectorClock after;
    bool is_done = false;
    checkers::Footprint footprint;

    [[nodiscard]] bool is_in(const VectorClock& clock) const {
      return clock.covers(timeline, number);
    }
    [[nodiscard]] bool is_concurrent_with(const Entry& other) const {
      return timeline != other.timeline && !is_in(other.after) && !other.is_in(after);
    }
  };

  void add_host_accesses();
  void run(const VectorClock& clock);
  [[nodiscard]] bool may_race(const Entry& entry) const;
  void compare_with_done(const Entry& entry);
  void forget_settled();

  checkers::FootprintRecorder* recorder_;
  Perform perform_;
  Report report_;
  std::deque<Entry> entries_;  // Those that are pending, or done and able to race with others.
  std::size_t pending_count_ = 0;
  VectorClock host_;
  U64 last_number_ = 0;
  U32 timelines_ = 0;
};

}  // namespace gpulab::cudart

#include "simulator/cudart/work_queue.hpp"

#include <ranges>

#include "simulator/cudart/host_faults.hpp"

namespace gpulab::cudart {
namespace {

// Past these limits the oldest footprints are dropped, and races with them are missed.
constexpr std::size_t most_footprints = 1024;
constexpr std::size_t most_footprint_pages = 100'000;

}  // namespace

VectorClock WorkQueue::everything() const {
  VectorClock clock;
  clock.add_all_up_to(last_number_);
  return clock;
}

bool WorkQueue::has_pending_work(const VectorClock& clock) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return !entry.is_done && !entry.operation.about.name.empty() && entry.is_in(clock);
  });
}

VectorClock WorkQueue::add(Operation operation, Timeline timeline, VectorClock after) {
  add_host_accesses();
  if (recorder_ == nullptr || (!operation.host_pages.empty() && !is_watching_host_faults()))
    operation.host_pages.clear();
  host_watch().protect(operation.host_pages);
  after.join(host_);
  entries_.push_back({std::move(operation), timeline, ++last_number_, after});
  ++pending_count_;
  after.add(timeline, last_number_);
  return after;
}

void WorkQueue::start(const VectorClock& clock) {
  add_host_accesses();
  run(clock);
}

void WorkQueue::finish(const VectorClock& clock) {
  add_host_accesses();
  host_.join(clock);
  run(clock);
}

void WorkQueue::note(U64 address, U64 size_bytes, checkers::Touch touch) {
  if (is_recording()) recorder_->footprint()->add(address, size_bytes, touch);
}

// The host's clock has not moved since these accesses, so those from one place make one entry.
void WorkQueue::add_host_accesses() {
  if (recorder_ == nullptr) return;
  std::map<protocol::Stack, checkers::Footprint> by_place;
  for (const HostWatch::Note& note : host_watch().take_notes()) {
    const auto* frames = note.frames.offsets.begin();
    by_place[{frames, frames + note.frames.count}].add(
        note.address, 1, note.writes ? checkers::Touch::write : checkers::Touch::read);
  }
  for (auto& [stack, footprint] : by_place) {
    compare_with_done(entries_.emplace_back(Entry{
        {{.stack = stack}}, Timeline::host, ++last_number_, host_, true, std::move(footprint)}));
    host_.add(Timeline::host, last_number_);
  }
}

void WorkQueue::run(const VectorClock& clock) {
  host_watch().lift();
  for (Entry& entry : entries_) {
    if (entry.is_done || !entry.is_in(clock)) continue;
    const bool records = may_race(entry);
    entry.footprint.is_kernel = entry.operation.about.is_kernel;
    if (records) recorder_->record_into(&entry.footprint);
    perform_(entry.operation);
    entry.operation.perform = nullptr;
    entry.is_done = true;
    --pending_count_;
    if (!records) continue;
    recorder_->record_into(nullptr);
    compare_with_done(entry);
  }
  forget_settled();
  for (const Entry& entry : entries_) {
    if (!entry.is_in(host_)) host_watch().protect(entry.operation.host_pages);
  }
}

// A program that uses one stream, and leaves pinned and managed memory alone until it has waited,
// pays nothing.
bool WorkQueue::may_race(const Entry& entry) const {
  if (recorder_ == nullptr || entry.operation.about.name.empty()) return false;
  if (!entry.is_in(host_) && (timelines_ > 1 || !entry.operation.host_pages.empty())) return true;
  return std::ranges::any_of(entries_,
                             [&](const Entry& other) { return other.is_concurrent_with(entry); });
}

void WorkQueue::compare_with_done(const Entry& entry) {
  for (Entry& other : entries_) {
    if (!other.is_done || !other.is_concurrent_with(entry)) continue;
    const auto conflict = other.footprint.conflict_with(entry.footprint);
    if (!conflict) continue;
    protocol::Defect race{.kind = protocol::DefectKind::stream_race,
                          .actor = {.act = conflict->later},
                          .other = {.act = conflict->earlier},
                          .offset = static_cast<std::int64_t>(conflict->address),
                          .work = entry.operation.about,
                          .other_work = other.operation.about};
    if (entry.number < other.number) {
      std::swap(race.actor, race.other);
      std::swap(race.work, race.other_work);
    }
    report_(std::move(race));
  }
}

void WorkQueue::forget_settled() {
  std::size_t footprints = 0;
  std::size_t pages = 0;
  std::set<U64> kept;
  for (const Entry& entry : entries_ | std::views::reverse) {
    const auto is_to_be_compared = [&](const Entry& other) {
      return !other.is_done && other.is_concurrent_with(entry);
    };
    if (entry.is_done) {
      if (entry.footprint.page_count() == 0 || footprints >= most_footprints ||
          pages >= most_footprint_pages ||
          (entry.is_in(host_) && std::ranges::none_of(entries_, is_to_be_compared))) {
        continue;
      }
      ++footprints;
      pages += entry.footprint.page_count();
    }
    kept.insert(entry.number);
  }
  std::erase_if(entries_, [&](const Entry& entry) { return !kept.contains(entry.number); });
  const auto unsettled =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return !entry.is_in(host_); });
  host_.add_all_up_to(unsettled != entries_.end() ? unsettled->number - 1 : last_number_);
}

}  // namespace gpulab::cudart

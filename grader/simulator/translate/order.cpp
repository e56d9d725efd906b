#include <algorithm>

#include "simulator/translate/flow.hpp"

namespace gpulab::translate {
namespace {

using machine::Exit;
using machine::Run;
using machine::U32;
using Nodes = std::vector<U32>;

constexpr U32 unplaced = ~U32{0};

// Sorts the strongly connected parts of the graph, then each loop in the same way without the edges
// into its head. The parts come from Kosaraju's two searches.
class Sorter {
 public:
  explicit Sorter(const std::vector<Run>& runs)
      : runs_(&runs), before_(runs.size()), stamps_(runs.size(), 1) {
    for (U32 node = 0; node < runs.size(); ++node) {
      for (const U32 next : runs[node].next) before_[next].push_back(node);
    }
    sort(0, 1);
  }

  [[nodiscard]] const Nodes& order() const { return order_; }

 private:
  // The nodes with this stamp that `head` leads to, itself first. They get a new stamp.
  Nodes reverse_postorder(U32 head, U32 stamp) {
    const U32 seen = ++last_stamp_;
    Nodes finished;
    stamps_[head] = seen;
    for (std::vector<std::pair<U32, std::size_t>> path{{head, 0}}; !path.empty();) {
      auto& [node, taken] = path.back();
      const Nodes& next = (*runs_)[node].next;
      if (taken == next.size()) {
        finished.push_back(node);
        path.pop_back();
      } else if (const U32 child = next[taken++]; stamps_[child] == stamp) {
        stamps_[child] = seen;
        path.emplace_back(child, 0);
      }
    }
    std::ranges::reverse(finished);
    return finished;
  }

  void sort(U32 head, U32 stamp) {
    const Nodes nodes = reverse_postorder(head, stamp);
    const U32 seen = stamps_[head];
    stamps_[head] = 0;
    order_.push_back(head);
    for (const U32 node : nodes) {
      if (stamps_[node] != seen) continue;
      const U32 part = ++last_stamp_;
      stamps_[node] = part;
      for (Nodes left{node}; !left.empty();) {
        const U32 member = left.back();
        left.pop_back();
        for (const U32 earlier : before_[member]) {
          if (stamps_[earlier] != seen) continue;
          stamps_[earlier] = part;
          left.push_back(earlier);
        }
      }
      sort(node, part);
    }
  }

  const std::vector<Run>* runs_;
  std::vector<Nodes> before_;
  std::vector<U32> stamps_;
  U32 last_stamp_ = 1;
  Nodes order_;
};

void skip_idle_runs(std::vector<Run>& runs) {
  const auto is_idle = [&](U32 index) {
    const Run& run = runs[index];
    return run.exit == Exit::jump && run.steps.empty() && run.last.cost == 0;
  };
  for (Run& run : runs) {
    for (U32& next : run.next) {
      // Every loop holds a jump that costs something, so this ends.
      while (is_idle(next)) next = runs[next].next[0];
    }
  }
}

}  // namespace

void order_runs(std::vector<Run>& runs) {
  skip_idle_runs(runs);
  const Nodes order = Sorter(runs).order();
  Nodes places(runs.size(), unplaced);
  for (U32 place = 0; place < order.size(); ++place) places[order[place]] = place;
  std::vector<Run> sorted;
  sorted.reserve(order.size());
  for (const U32 node : order) {
    for (U32& next : sorted.emplace_back(std::move(runs[node])).next) next = places[next];
  }
  runs = std::move(sorted);
}

}  // namespace gpulab::translate

#include <algorithm>

#include "simulator/translate/flow.hpp"

namespace gpulab::translate {
namespace {

using machine::BasicBlock;
using machine::Exit;
using machine::U32;
using Nodes = std::vector<U32>;

constexpr U32 unplaced = ~U32{0};

// Sorts the strongly connected components of the control-flow graph, which it finds with Kosaraju's
// algorithm. Then it sorts each loop in the same way, without the edges into the loop's head.
class BasicBlockSorter {
 public:
  explicit BasicBlockSorter(const std::vector<BasicBlock>& basic_blocks)
      : basic_blocks_(&basic_blocks),
        before_(basic_blocks.size()),
        stamps_(basic_blocks.size(), 1) {
    for (U32 node = 0; node < basic_blocks.size(); ++node) {
      for (const U32 next : basic_blocks[node].next) before_[next].push_back(node);
    }
    sort(0, 1);
  }

  [[nodiscard]] const Nodes& order() const { return order_; }

 private:
  // The nodes that `head` leads to and that have this stamp, with `head` first. They get a new
  // stamp.
  Nodes reverse_postorder(U32 head, U32 stamp) {
    const U32 seen = ++last_stamp_;
    Nodes finished;
    stamps_[head] = seen;
    for (std::vector<std::pair<U32, std::size_t>> path{{head, 0}}; !path.empty();) {
      auto& [node, taken] = path.back();
      const Nodes& next = (*basic_blocks_)[node].next;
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

  const std::vector<BasicBlock>* basic_blocks_;
  std::vector<Nodes> before_;
  std::vector<U32> stamps_;
  U32 last_stamp_ = 1;
  Nodes order_;
};

void skip_empty_basic_blocks(std::vector<BasicBlock>& basic_blocks) {
  const auto is_idle = [&](U32 index) {
    const BasicBlock& basic_block = basic_blocks[index];
    return basic_block.exit == Exit::jump && basic_block.steps.empty() &&
           basic_block.last.cost == 0;
  };
  for (BasicBlock& basic_block : basic_blocks) {
    for (U32& next : basic_block.next) {
      // This ends, because every loop has at least one block that is not empty.
      while (is_idle(next)) next = basic_blocks[next].next[0];
    }
  }
}

}  // namespace

void sort_basic_blocks(std::vector<BasicBlock>& basic_blocks) {
  skip_empty_basic_blocks(basic_blocks);
  const Nodes order = BasicBlockSorter(basic_blocks).order();
  Nodes places(basic_blocks.size(), unplaced);
  for (U32 place = 0; place < order.size(); ++place) places[order[place]] = place;
  std::vector<BasicBlock> sorted;
  sorted.reserve(order.size());
  for (const U32 node : order) {
    for (U32& next : sorted.emplace_back(std::move(basic_blocks[node])).next) next = places[next];
  }
  basic_blocks = std::move(sorted);
}

}  // namespace gpulab::translate

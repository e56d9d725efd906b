#include "simulator/machine/device_library.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/machine.hpp"

namespace gpulab::machine {
namespace {

std::string string_at(const Context& context, unsigned lane, U64 address) {
  if (address == 0) return "(null)";
  const std::span<const U8> bytes = bytes_from(context, lane, address);
  return {bytes.begin(), std::ranges::find(bytes, 0)};
}

// Formats as printf does, from arguments that are packed each at its own alignment.
class Formatter {
 public:
  Formatter(const Context& context, unsigned lane, U64 arguments)
      : context_(&context), lane_(lane), arguments_(bytes_from(context, lane, arguments)) {}

  [[nodiscard]] U32 count() const { return count_; }

  std::string format(std::string_view pattern) {
    std::string text;
    while (!pattern.empty()) {
      const std::size_t start = pattern.find('%');
      const std::size_t end = pattern.find_first_not_of("-+ #0123456789.*hlzjtL", start + 1);
      if (start == std::string_view::npos || end == std::string_view::npos) return text += pattern;
      text += pattern.substr(0, start);
      text += convert(pattern.substr(start, end - start), pattern[end]);
      pattern.remove_prefix(end + 1);
    }
    return text;
  }

 private:
  template <typename T>
  T next() {
    offset_ = (offset_ + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    T value{};
    if (offset_ + sizeof(T) <= arguments_.size()) {
      std::memcpy(&value, &arguments_[offset_], sizeof(T));
    }
    offset_ += sizeof(T);
    ++count_;
    return value;
  }

  template <typename T>
  static std::string print(const std::string& pattern, T value) {
    std::string text(
        static_cast<std::size_t>(std::max(std::snprintf(nullptr, 0, pattern.c_str(), value), 0)),
        ' ');
    std::snprintf(text.data(), text.size() + 1, pattern.c_str(), value);
    return text;
  }

  std::string convert(std::string_view flags, char letter) {
    if (letter == '%') return "%";
    const auto is_among = [](char c, std::string_view set) {
      return set.find(c) != std::string_view::npos;
    };
    std::string pattern;
    bool is_long = false;
    for (const char c : flags) {
      is_long |= is_among(c, "lzjt");
      if (!is_among(c, "lzjtL")) {
        pattern += c == '*' ? std::to_string(next<int>()) : std::string(1, c);
      }
    }
    if (is_among(letter, "diouxX") && is_long) {
      return print(pattern + "ll" + letter, next<long long>());
    }
    pattern += letter;
    if (is_among(letter, "diouxXc")) return print(pattern, next<int>());
    if (is_among(letter, "fFeEgGaA")) return print(pattern, next<double>());
    if (letter == 'p') return print(pattern, pointer_to<void>(next<U64>()));
    if (letter == 's') return print(pattern, string_at(*context_, lane_, next<U64>()).c_str());
    return std::string(flags) + letter;
  }

  const Context* context_;
  unsigned lane_;
  std::span<const U8> arguments_;
  std::size_t offset_ = 0;
  U32 count_ = 0;
};

void print_text(const Instruction& instruction, Context& context) {
  context.machine.require_blocks_in_order();
  for (const unsigned lane : Lanes{context.active}) {
    Formatter formatter(context, lane, context.value(instruction.sources[1], lane));
    const std::string text =
        formatter.format(string_at(context, lane, context.value(instruction.sources[0], lane)));
    std::fwrite(text.data(), 1, text.size(), stdout);
    context.set(instruction.results[0], lane, formatter.count());
  }
}

void fail_assertion(const Instruction& instruction, Context& context) {
  context.machine.require_blocks_in_order();
  const auto text = [&](std::size_t source, unsigned lane) {
    return string_at(context, lane, context.value(instruction.sources[source], lane));
  };
  const Dim& block = context.block.index;
  for (const unsigned lane : Lanes{context.active}) {
    const Dim thread = context.launch.block.place_of(context.thread(lane));
    std::fprintf(
        stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
        text(1, lane).c_str(), static_cast<U32>(context.value(instruction.sources[2], lane)),
        text(3, lane).c_str(), block.x, block.y, block.z, thread.x, thread.y, thread.z,
        text(0, lane).c_str());
  }
  context.machine.abort(
      context, instruction, Abort::assertion,
      {.kind = DefectKind::failed_assertion, .detail = text(0, first_lane(context.active))});
}

void allocate_on_heap(const Instruction& instruction, Context& context) {
  context.machine.require_blocks_in_order();
  for (const unsigned lane : Lanes{context.active}) {
    const U64 size = context.value(instruction.sources[0], lane);
    Machine::Heap& heap = context.machine.heap();
    const bool fits =
        size != 0 && size <= heap.size_bytes - std::min(heap.used_bytes, heap.size_bytes);
    if (fits) heap.used_bytes += size;
    context.set(instruction.results[0], lane,
                fits ? context.machine.memory().allocate({Space::heap, {}, size}).base : 0);
  }
}

void release_to_heap(const Instruction& instruction, Context& context) {
  context.machine.require_blocks_in_order();
  Memory& memory = context.machine.memory();
  for (const unsigned lane : Lanes{context.active}) {
    const U64 address = context.value(instruction.sources[0], lane);
    if (address == 0) continue;
    Region* region = memory.find(address);
    if (region == nullptr || region->base != address || region->about.space != Space::heap) {
      const Region* nearest = memory.nearest(address);
      context.active = lane_bit(lane);
      context.machine.abort(
          context, instruction, Abort::illegal_address,
          nearest != nullptr && nearest->released
              ? protocol::Defect{.kind = DefectKind::use_after_free, .buffer = nearest->about}
              : protocol::Defect{.kind = DefectKind::wild_pointer,
                                 .offset = static_cast<S64>(address)});
    }
    context.machine.heap().used_bytes -= region->size_bytes;
    memory.release(*region, {});
  }
}

}  // namespace

Handler library_function_named(std::string_view name) {
  if (name == "vprintf") return print_text;
  if (name == "__assertfail") return fail_assertion;
  if (name == "malloc") return allocate_on_heap;
  return name == "free" ? release_to_heap : nullptr;
}

}  // namespace gpulab::machine

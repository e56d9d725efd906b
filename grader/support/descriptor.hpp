// Owned file descriptors, and the two kinds that are handed to sandboxes.
#pragma once

#include <string_view>
#include <utility>

namespace gpulab {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_ = -1;
};

enum class Shrinks : bool { no, yes };

// A nameless file in memory, positioned at its start. A process that receives it cannot add seals
// to it.
Descriptor memory_file(std::string_view content = {}, Shrinks shrinks = Shrinks::yes);

// An empty memory file. Every write is appended, whichever process makes it.
Descriptor memory_log();

// Two connected sockets that keep message boundaries.
std::pair<Descriptor, Descriptor> socket_pair();

}  // namespace gpulab

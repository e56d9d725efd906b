// Detector strips, version 2: the serial parts made small, and the rest shared among threads.
//
// Before: one core read with streams, filled a table of little vectors, searched, and printed.
// Changes: the input is read in large pieces and parsed with from_chars. The table is two flat
//   arrays, filled by counting. Threads then take runs of strips, and each searches and writes the
//   text for its run. Those texts are printed in order.
// Barrier: the end of the parallel loop.
// Remaining cost: parsing and filling the table are still serial, so by Amdahl's law they limit the
//   speed-up, however many threads there are.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Strip {
  std::int32_t left;
  std::int32_t bottom;
  std::int32_t right;
  std::int32_t top;
};

class Input {
 public:
  Input() {
    std::array<char, 1U << 16U> piece{};
    while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), stdin))
      text_.append(piece.data(), size);
    at_ = text_.c_str();
  }

  std::int32_t number() {
    while (*at_ > '\0' && *at_ <= ' ') ++at_;
    std::int32_t value = 0;
    const auto [end, error] = std::from_chars(at_, text_.data() + text_.size(), value);
    if (error != std::errc{})
      throw std::runtime_error(
          "the input must be STRIPS DISTANCE, then four whole numbers for each strip");
    at_ = end;
    return value;
  }

 private:
  std::string text_;
  const char* at_ = nullptr;
};

// The plane's cells wrap around a square table, so a detector may be mostly empty space. Strips
// that are far apart may then share a bucket, which costs only a test.
class Grid {
 public:
  struct Entry {
    Strip strip;  // A copy, so that a search reads one stretch of memory.
    std::uint32_t index;
  };

  explicit Grid(const std::vector<Strip>& strips)
      : side_(std::int64_t{1} << (std::bit_width(strips.size()) / 2)),
        starts_(static_cast<std::size_t>(side_ * side_) + 1) {
    for (const Strip& strip : strips)
      for_each_bucket(strip, 0, [&](std::size_t bucket) { ++starts_[bucket]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    for (std::uint32_t i = 0; i < strips.size(); ++i) {
      for_each_bucket(strips[i], 0,
                      [&](std::size_t bucket) { entries_[--starts_[bucket]] = {strips[i], i}; });
    }
  }

  template <typename Visit>
  void for_each_near(const Strip& strip, std::int64_t reach, const Visit& visit) const {
    for_each_bucket(strip, reach, [&](std::size_t bucket) {
      for (std::uint32_t e = starts_[bucket]; e < starts_[bucket + 1]; ++e) visit(entries_[e]);
    });
  }

 private:
  static constexpr int cell_bits = 11;  // A cell is about as long as a strip.

  template <typename Visit>
  void for_each_bucket(const Strip& strip, std::int64_t reach, const Visit& visit) const {
    for (auto y = (strip.bottom - reach) >> cell_bits; y <= (strip.top + reach) >> cell_bits; ++y) {
      for (auto x = (strip.left - reach) >> cell_bits; x <= (strip.right + reach) >> cell_bits;
           ++x) {
        visit(static_cast<std::size_t>(((y & (side_ - 1)) * side_) + (x & (side_ - 1))));
      }
    }
  }

  std::int64_t side_;
  std::vector<std::uint32_t> starts_;
  std::vector<Entry> entries_;
};

bool are_near(const Strip& a, const Strip& b, std::int64_t distance) {
  const std::int64_t x = std::max({0, a.left - b.right, b.left - a.right});
  const std::int64_t y = std::max({0, a.bottom - b.top, b.bottom - a.top});
  return (x * x) + (y * y) <= distance * distance;
}

void append_number(std::string& text, std::size_t number) {
  std::array<char, 24> digits{};
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  text += ' ';
}

std::string lines_for(const std::vector<Strip>& strips, const Grid& grid, std::int64_t distance,
                      std::size_t first, std::size_t end) {
  std::string text;
  std::vector<std::uint32_t> found;
  for (std::size_t i = first; i < end; ++i) {
    found.clear();
    grid.for_each_near(strips[i], distance, [&](const Grid::Entry& other) {
      if (other.index != i && are_near(strips[i], other.strip, distance))
        found.push_back(other.index);
    });
    // Two strips may share several cells.
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    append_number(text, found.size());
    for (const std::uint32_t j : found) append_number(text, j);
    text.back() = '\n';
  }
  return text;
}

}  // namespace

// In a parallel region too, a std::bad_alloc that escapes ends the program and says why.
int main() try {
  Input input;
  std::vector<Strip> strips(static_cast<std::size_t>(input.number()));
  const std::int64_t distance = input.number();
  for (Strip& strip : strips)
    strip = {input.number(), input.number(), input.number(), input.number()};
  const Grid grid(strips);

  constexpr std::size_t run_strips = 1024;
  std::vector<std::string> texts((strips.size() + run_strips - 1) / run_strips);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t run = 0; run < texts.size(); ++run) {
    texts[run] = lines_for(strips, grid, distance, run * run_strips,
                           std::min((run + 1) * run_strips, strips.size()));
  }
  for (const std::string& text : texts) std::fwrite(text.data(), 1, text.size(), stdout);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Detector strips, version 1: a better algorithm, on one core.
//
// Before: the profile had nearly all the time in the gap between every pair of strips.
// Change: each strip is entered in the square cells that it covers. Its neighbours can only be in
//   the cells within the distance of it, so the work grows with N and not with its square. The
//   cells are in a hash table, since a detector may be mostly empty space.
// Remaining cost: profile again, and it is reading, printing and the table's allocations.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <unordered_map>
#include <vector>

namespace {

struct Strip {
  std::int64_t left;
  std::int64_t bottom;
  std::int64_t right;
  std::int64_t top;
};

constexpr int cell_bits = 11;  // A cell is about as long as a strip.

// Visits each cell within `reach` of the strip. A shift rounds down even below 0; a division does
// not.
template <typename Visit>
void for_each_cell(const Strip& strip, std::int64_t reach, const Visit& visit) {
  for (auto y = (strip.bottom - reach) >> cell_bits; y <= (strip.top + reach) >> cell_bits; ++y) {
    for (auto x = (strip.left - reach) >> cell_bits; x <= (strip.right + reach) >> cell_bits; ++x) {
      visit((y << 32) + x);
    }
  }
}

bool are_near(const Strip& a, const Strip& b, std::int64_t distance) {
  const auto x = std::max({0L, a.left - b.right, b.left - a.right});
  const auto y = std::max({0L, a.bottom - b.top, b.bottom - a.top});
  return (x * x) + (y * y) <= distance * distance;
}

}  // namespace

int main() try {
  std::ios::sync_with_stdio(false);
  std::size_t count = 0;
  std::int64_t distance = 0;
  std::cin >> count >> distance;
  std::vector<Strip> strips(count);
  for (Strip& strip : strips) std::cin >> strip.left >> strip.bottom >> strip.right >> strip.top;
  if (!std::cin)
    throw std::runtime_error(
        "the input must be STRIPS DISTANCE, then four whole numbers for each strip");

  std::unordered_map<std::int64_t, std::vector<std::size_t>> cells;
  for (std::size_t i = 0; i < count; ++i)
    for_each_cell(strips[i], 0, [&](std::int64_t cell) { cells[cell].push_back(i); });

  for (std::size_t i = 0; i < count; ++i) {
    std::vector<std::size_t> found;
    for_each_cell(strips[i], distance, [&](std::int64_t cell) {
      for (const std::size_t j : cells[cell]) {
        if (j != i && are_near(strips[i], strips[j], distance)) found.push_back(j);
      }
    });
    // Two strips may share several cells.
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    std::cout << found.size();
    for (const std::size_t j : found) std::cout << ' ' << j;
    std::cout << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

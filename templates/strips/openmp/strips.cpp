// Finds each strip's neighbours. It is right, and far too slow. README.md has the milestones.
//
//   ./strips < detector.txt > neighbours.txt
#include <algorithm>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <vector>

struct Strip {
  long left;
  long bottom;
  long right;
  long top;
};

struct Detector {
  long distance = 0;
  std::vector<Strip> strips;
};

Detector read_detector() {
  Detector detector;
  long count = 0;
  if (!(std::cin >> count >> detector.distance))
    throw std::runtime_error("the first line must be: STRIPS DISTANCE");
  for (long i = 0; i < count; ++i) {
    Strip strip{};
    if (!(std::cin >> strip.left >> strip.bottom >> strip.right >> strip.top)) {
      throw std::runtime_error("strip " + std::to_string(i) +
                               " must be four whole numbers, parted by spaces");
    }
    detector.strips.push_back(strip);
  }
  return detector;
}

// Between the nearest points of the two. It is 0 if they touch or overlap.
double gap(const Strip& a, const Strip& b) {
  const long x = std::max({0L, a.left - b.right, b.left - a.right});
  const long y = std::max({0L, a.bottom - b.top, b.bottom - a.top});
  return std::sqrt(std::pow(x, 2) + std::pow(y, 2));
}

std::vector<std::size_t> neighbours_of(const Detector& detector, std::size_t i) {
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < detector.strips.size(); ++j) {
    if (j != i && gap(detector.strips[i], detector.strips[j]) <= detector.distance)
      found.push_back(j);
  }
  return found;
}

void print_list(std::vector<std::size_t> list) {
  std::sort(list.begin(), list.end());
  std::cout << list.size();
  for (const std::size_t j : list) std::cout << " " << j;
  std::cout << std::endl;
}

int main() try {
  const Detector detector = read_detector();
  for (std::size_t i = 0; i < detector.strips.size(); ++i) print_list(neighbours_of(detector, i));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Makes a detector's file, and the text that a right program prints for it.
#include <array>

#include "plugin/random.hpp"
#include "plugin/text.hpp"

namespace detector {
namespace {

using namespace gpulab::plugin;  // NOLINT(google-build-using-namespace)

struct Strip {
  std::int64_t left;
  std::int64_t bottom;
  std::int64_t right;
  std::int64_t top;
};

// Strips of 100 by 1,000 to 2,000 micrometres, lying either way, with a few neighbours each.
Strip make_strip(const std::string& layout, std::uint32_t index, std::uint32_t n, Random& random) {
  const auto side = static_cast<std::uint32_t>(900 * std::sqrt(n));
  std::int64_t x = random.below(side);
  std::int64_t y = random.below(side);
  std::int64_t length = 1000 + random.below(1001);
  if (layout == "lattice") {  // Many gaps are then just the distance, some of them across a corner.
    x -= x % 100;
    y -= y % 100;
    length -= length % 100;
  } else if (layout == "crowded") {
    if (index % 4 == 0) x /= 8;
  } else if (layout == "long") {
    if (index % 50 == 0) length = side;
  } else if (layout ==
             "far") {  // Two halves, whose gap in x is nothing in 32 bits once it is squared.
    x = (x / 2) + (index % 2 == 0 ? -(1 << 29) : 1 << 29);
    y -= side / 2;
  } else if (layout != "even") {
    throw std::invalid_argument("layout cannot be " + layout +
                                ": use even, lattice, crowded, long or far");
  }
  return random.below(2) == 0 ? Strip{x, y, x + length, y + 100} : Strip{x, y, x + 100, y + length};
}

std::int64_t squared_gap(const Strip& a, const Strip& b) {
  const auto x = std::max({0L, a.left - b.right, b.left - a.right});
  const auto y = std::max({0L, a.bottom - b.top, b.bottom - a.top});
  return (x * x) + (y * y);
}

// Cuts the plane into bands, and sweeps each from left to right. A pair is taken in the lowest band
// that both reach.
std::vector<std::vector<std::uint32_t>> neighbours_of(const std::vector<Strip>& strips,
                                                      std::int64_t distance) {
  const std::int64_t height = 4000 + distance;
  const auto band_of = [&](std::int64_t y) { return (y + (std::int64_t{1} << 31U)) / height; };
  std::vector<std::tuple<std::int64_t, std::int64_t, std::uint32_t>> entries;
  for (std::uint32_t i = 0; i < strips.size(); ++i) {
    for (std::int64_t band = band_of(strips[i].bottom); band <= band_of(strips[i].top + distance);
         ++band) {
      entries.emplace_back(band, strips[i].left, i);
    }
  }
  std::ranges::sort(entries);
  std::vector<std::vector<std::uint32_t>> neighbours(strips.size());
  for (auto one = entries.begin(); one != entries.end(); ++one) {
    const auto [band, left, i] = *one;
    const auto last = std::tuple(band, strips[i].right + distance, UINT32_MAX);
    for (auto other = one + 1; other != entries.end() && *other <= last; ++other) {
      const std::uint32_t j = std::get<2>(*other);
      if (squared_gap(strips[i], strips[j]) > distance * distance ||
          band_of(std::max(strips[i].bottom, strips[j].bottom)) != band) {
        continue;
      }
      neighbours[i].push_back(j);
      neighbours[j].push_back(i);
    }
  }
  return neighbours;
}

std::string answer_text(const std::vector<Strip>& strips, std::int64_t distance) {
  std::string text;
  for (std::vector<std::uint32_t>& list : neighbours_of(strips, distance)) {
    std::ranges::sort(list);
    text += std::to_string(list.size());
    for (const std::uint32_t j : list) text.append(" ").append(std::to_string(j));
    text += '\n';
  }
  return text;
}

std::set<std::size_t> listed_in(const std::vector<std::string_view>& words) {
  std::set<std::size_t> listed;
  for (std::size_t i = 1; i < words.size(); ++i)
    listed.insert(number_in<std::size_t>(words[i]).value_or(SIZE_MAX));
  return listed;
}

class StripsProblem : public TextProblem {
 public:
  StripsProblem(std::vector<Strip> strips, std::int64_t distance)
      : TextProblem("stdout", answer_text(strips, distance)),
        strips_(std::move(strips)),
        distance_(distance) {
    std::string text = std::to_string(strips_.size()) + " " + std::to_string(distance) + "\n";
    for (const Strip& strip : strips_) {
      for (const std::int64_t edge : {strip.left, strip.bottom, strip.right, strip.top})
        text.append(std::to_string(edge)).append(" ");
      text.back() = '\n';
    }
    inputs["stdin"] = array_of_text(text);
    work = {static_cast<double>(strips_.size()), "strips"};
  }

  Diagnosis diagnose(const Arrays& outputs, const Rerun& /*rerun*/) override {
    WordReader got(text_of(outputs.at("stdout")));
    WordReader wanted(expected());
    std::size_t i = 0;
    for (; wanted.next_line(); ++i) {
      if (!got.next_line())
        return {"short", "", "Print a line for every strip, even for one with no neighbours."};
      if (got.words() != wanted.words()) break;
    }
    if (i == strips_.size() || !number_in<std::size_t>(got.words()[0])) {
      return {"other text", "",
              "Print nothing but the answer on stdout. Times and messages belong on stderr."};
    }
    return diagnose_strip(i, listed_in(got.words()), listed_in(wanted.words()));
  }

 private:
  [[nodiscard]] Diagnosis diagnose_strip(std::size_t i, const std::set<std::size_t>& got,
                                         const std::set<std::size_t>& wanted) const {
    const auto gap_to = [&](std::size_t j) {
      return "Strip " + std::to_string(j) + " is " +
             number_text(static_cast<float>(std::sqrt(squared_gap(strips_[i], strips_[j])))) +
             " from strip " + std::to_string(i) + ", and the distance is " +
             std::to_string(distance_) + ".";
    };
    if (got.contains(i))
      return {"itself", "Strip " + std::to_string(i) + " lists itself.",
              "A strip is not its own neighbour."};
    for (const std::size_t j : wanted) {
      if (got.contains(j)) continue;
      if (squared_gap(strips_[i], strips_[j]) == distance_ * distance_) {
        return {"boundary", gap_to(j), "A gap of exactly the distance counts."};
      }
      return {"missed", gap_to(j),
              "A strip may cover many cells, and its neighbour may lie in any cell that is within "
              "the distance of it."};
    }
    for (const std::size_t j : got) {
      if (wanted.contains(j) || j >= strips_.size()) continue;
      return {"too far", gap_to(j),
              "Across a corner, the gap is the diagonal. Square it in 64 bits."};
    }
    if (got != wanted) return {};
    return {"order", "It has the right neighbours.",
            "Print their number, then each of them once, in rising order."};
  }

  std::vector<Strip> strips_;
  std::int64_t distance_;
};

}  // namespace
}  // namespace detector

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  const auto n = parameters.number<std::uint32_t>("n");
  const auto distance = parameters.number<std::uint32_t>("distance", 500);
  const std::string layout = parameters.text("layout", "even");
  if (n > 1000000 || distance > 5000 || (layout == "long" && n > 20000)) {
    throw std::invalid_argument(
        "use at most 1000000 strips, or 20000 if they are long, and a distance of at most 5000");
  }
  gpulab::plugin::Random random(seed);
  std::vector<detector::Strip> strips(n);
  for (std::uint32_t i = 0; i < n; ++i) strips[i] = detector::make_strip(layout, i, n, random);
  problem = std::make_unique<detector::StripsProblem>(std::move(strips), distance);
}

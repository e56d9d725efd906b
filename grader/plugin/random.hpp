// Random numbers that are the same on every machine, as the library's distributions are not.
#pragma once

#include <cmath>

#include "plugin/assignment.hpp"

namespace gpulab::plugin {

// SplitMix64. It is quick enough to make a timed case's input anew for every round.
class Random {
 public:
  explicit Random(Seed seed) : state_(static_cast<std::uint64_t>(seed)) { state_ = next(); }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31U);
  }

  // From 0 to count - 1.
  std::uint32_t below(std::uint32_t count) {
    return static_cast<std::uint32_t>(((next() >> 32U) * count) >> 32U);
  }

  float between(float from, float to) {
    return from + ((to - from) *
                   (static_cast<float>(static_cast<std::int32_t>(next() >> 40U)) * 0x1p-24F));
  }

  std::vector<float> many_between(std::size_t count, float from, float to) {
    std::vector<float> values(count);
    for (float& value : values) value = between(from, to);
    return values;
  }

  // A number of either sign, whose size is from `least` to `most`. If a sum of such numbers, or of
  // their products, loses a term, it cannot stay within its tolerance by luck.
  float away_from_zero(float least, float most) {
    const float draw = between(least - most, most - least);
    return draw + std::copysign(least, draw);
  }

  std::vector<float> many_away_from_zero(std::size_t count, float least, float most) {
    std::vector<float> values(count);
    for (float& value : values) value = away_from_zero(least, most);
    return values;
  }

 private:
  std::uint64_t state_;
};

}  // namespace gpulab::plugin

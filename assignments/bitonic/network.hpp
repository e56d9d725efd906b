// The serial oracle: what the keys must be after any number of steps.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bitonic {

using Keys = std::vector<std::int32_t>;

// Textbooks draw the network in two ways, which differ only part of the way through.
enum class Form : std::uint8_t { alternating, flip };

struct Step {
  std::size_t k = 2;
  std::size_t j = 1;
};

// Counted from 1.
Step step_number(int number);

void run_step(Keys& keys, Step step, Form form);

Keys sorted(std::span<const std::int32_t> input);

}  // namespace bitonic

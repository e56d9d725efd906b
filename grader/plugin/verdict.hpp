// What became of one element of an output, for a check and for the picture that must agree with it.
#pragma once

#include "plugin/compare.hpp"

namespace gpulab::plugin {

// A picture reads these as a Uint8Array.
enum class Verdict : std::uint8_t { right, wrong, unwritten };

// A NaN is never right.
template <std::floating_point T>
Verdict verdict_on(T actual, double expected, double allowed_error) {
  if (std::abs(actual - expected) <= allowed_error) return Verdict::right;
  return is_unwritten(actual) ? Verdict::unwritten : Verdict::wrong;
}

}  // namespace gpulab::plugin

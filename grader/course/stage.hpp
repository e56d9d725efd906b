// The stages of a grading, and the ways in which a grading can end. Manifests name both.
#pragma once

#include "support/enum_names.hpp"

namespace gpulab::course {

// Every stage except `build` and `technique` is also a section of the marks.
enum class Stage : std::uint8_t {
  build,
  correctness,
  technique,
  error_handling,
  safety,
  performance
};
constexpr auto names_of(Stage /*tag*/) {
  return std::array{"build", "correctness", "technique", "error_handling", "safety", "performance"};
}

enum class Status : std::uint8_t { graded, not_built, needs_review, grader_error };
constexpr auto names_of(Status /*tag*/) {
  return std::array{"graded", "not_built", "needs_review", "grader_error"};
}

}  // namespace gpulab::course

// Predicts what the simulator would count on the GPU's timed case, which is too large to simulate.
//
// A program is counted on the simulator's timed case, and on half of that. How each count changes
// between the two shows how it grows: whether a kernel gets more blocks or more work for each
// thread, and whether a call makes more copies or larger ones.
#pragma once

#include "course/assignment.hpp"
#include "protocol/profile.hpp"

namespace gpulab::execution {

// How the GPU's timed case relates to the simulator's.
struct Enlargement {
  double scale = 1;   // It is this many times the work,
  double growth = 1;  // on this many times the data.
  // The simulator's shape, with each number halved that is larger on the GPU. Nothing if none is.
  std::optional<course::Shape> half;
  double doublings = 0;  // How often those numbers double on the way to the GPU's, on average.
};

// `real` is the GPU's shape, if the lab has one.
Enlargement enlargement_of(const course::TimedCase& simulated, const course::Shape* real);

// With no counts at half the size, everything grows as the manifest says that the problem does.
protocol::Profile extrapolate(protocol::Profile counted,
                              const std::optional<protocol::Profile>& at_half,
                              const Enlargement& enlargement);

}  // namespace gpulab::execution

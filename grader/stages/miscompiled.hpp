// Tells a wrong kernel from a correct one that the device's own compiler has got wrong.
//
// PoCL, for one, loses the additions of a textbook reduction. A back end says how to turn such a
// compiler's optimiser off. If that cures a failure, the whole submission is graded that way, so
// that no program gets to pick the better of two runs for each case.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// One case for each way of failing. Time-outs are left out: unoptimised kernels get more time, and
// a program that is only slow must not gain by that.
std::vector<course::Case> suspects_among(const std::vector<CaseOutcome>& outcomes);

// Whether one of these cases is passed with unoptimised kernels, and only with those.
bool is_miscompiled(const StageContext& context, const std::vector<course::Case>& suspects);

}  // namespace gpulab::stages

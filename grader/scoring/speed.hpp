// The marks for speed. Every time in this file is a multiple of the hand-out reference's time.
#pragma once

#include "scoring/scoring.hpp"

namespace gpulab::scoring {

// The naive reference must be at least this many times as slow as the hand-out reference.
// Otherwise a little noise would move the mark a long way.
constexpr double least_reference_gap = 1.5;

// The share of the speed marks that a time earns, from 0 to 1.
double speed_share(double time, double naive_time, const course::Rubric& rubric);
double speed_share(const Speed& speed, const course::Rubric& rubric);
// The same, but noisy times get the largest share that their intervals allow.
double best_speed_share(const Speed& speed, const course::Rubric& rubric);

// How uncertain a time is, as a share of that time. The naive reference's time is a point of the
// curve, so its noise counts too, as far as it moves the mark.
double speed_noise(const MedianInterval& time, const MedianInterval& naive_time,
                   const course::Rubric& rubric);

// The submission's time and the points of the curve, in seconds, for messages.
std::vector<Fact> facts_of(const Speed& speed, const course::Rubric& rubric);
Message summary_of(const Speed& speed, const course::Rubric& rubric);

// The one thing most likely to make the submission faster. Empty if it earns all the marks.
Message most_helpful_advice(const Speed& speed, const std::optional<Counts>& counts,
                            const course::Rubric& rubric);

}  // namespace gpulab::scoring

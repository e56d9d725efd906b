// The parts that mark() puts together.
#pragma once

#include "scoring/scoring.hpp"

namespace gpulab::scoring {

// The lines of the mark sheet for one section. Their marks are not yet rounded.
std::vector<Item> items_of(const Observations& observed, const course::Rubric& rubric,
                           const Section& section);

// The marks of one section, worth `marks` in all, that this machine does not examine.
std::vector<Unexamined> unexamined_in(const Observations& observed, const course::Rubric& rubric,
                                      Stage stage, double marks);

// `marks` must have its sections already.
std::vector<MilestoneProgress> progress_of(const Observations& observed,
                                           const course::Rubric& rubric, const Marks& marks);

}  // namespace gpulab::scoring

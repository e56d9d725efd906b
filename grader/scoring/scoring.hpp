// The `scoring` module: turns observations and a rubric into marks.
//
// It runs nothing and reads no file, so a stored result can be marked again under a new rubric.
// Which marks are examined depends only on the machine's gaps and skipped cases, never on what the
// submission did.
//
// Start with mark(). sections.cpp is where marks are earned and deducted, speed.cpp has the curve
// for speed, and milestones.cpp works out a student's progress.
#pragma once

#include "model/marks.hpp"

namespace gpulab::scoring {

using namespace model;

Marks mark(const Observations& observed, const course::Rubric& rubric);

}  // namespace gpulab::scoring

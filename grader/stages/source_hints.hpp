// Looks at the source around a defect, to choose the advice that fits its likely cause.
//
// It reads the text and parses nothing, so it can be wrong. No finding or mark depends on it.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// For a race between two lines of one loop that already have a barrier between them: the later of
// the two lines. The barrier that is missing then lies between one iteration and the next.
std::optional<SourceLine> race_across_iterations(const FileSet& files, const SourceLine& one,
                                                 const SourceLine& other);

// A `return` that lets threads leave the kernel before a barrier that comes before this line.
std::optional<SourceLine> return_before_barrier(const FileSet& files, const SourceLine& line);

}  // namespace gpulab::stages

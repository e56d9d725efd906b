// How much writing it took to get from one version of a program to another.
#pragma once

#include "support/files.hpp"

namespace gpulab::submission {

// The lines of code in `to` that `from` does not have, in whatever file. Comments, layout and
// lines of nothing but brackets do not count.
std::size_t lines_changed(const FileSet& from, const FileSet& to);

}  // namespace gpulab::submission

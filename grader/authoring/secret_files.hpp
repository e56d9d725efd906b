// Which of a lab's data files belong to its secret cases.
//
// A manifest does not say which files a case reads. So each case is made in a private copy of the
// lab's files, and the kernel reports which of them the plug-in opens.
#pragma once

#include <set>

#include "course/assignment.hpp"
#include "execution/host_context.hpp"

namespace gpulab::authoring {

// `files` are named by their paths in the course. Returns those that only secret cases read, with
// the rest of any folder of data that only secret cases read from. No other thread may be at work,
// since this changes the working directory for a while.
std::set<std::string> secret_files(const execution::HostContext& host,
                                   const course::Assignment& assignment, const FileSet& files);

}  // namespace gpulab::authoring

// The problem of a case that is a folder of input files and expected files.
#pragma once

#include "course/assignment.hpp"
#include "plugin/assignment.hpp"

namespace gpulab::execution {

// The expected files stay in the problem's check: they are never among its inputs. Throws
// std::invalid_argument, with the file's name, if a file is missing or is not what the manifest
// says.
std::unique_ptr<plugin::Problem> problem_from_files(
    const course::WholeProgram& program, const fs::path& folder,
    const std::map<std::string, double>& tolerances);

}  // namespace gpulab::execution

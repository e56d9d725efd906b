// Works out what a course's folder of test data means: which files are inputs, which are expected
// outputs, and how a program meets them.
#pragma once

#include "course/assignment.hpp"

namespace gpulab::authoring {

struct DataFolder {
  struct Case {
    std::string name;  // With no character that a manifest cannot list.
    FileSet files;
    course::SizeClass size = course::SizeClass::small;
    bool secret = false;
  };

  std::vector<Case> cases;
  course::WholeProgram program;
  std::map<std::string, double> tolerances;
  bool uses_libwb = false;
};

// `solution` shows whether the program uses libwb. Throws a UsageError if a file is missing.
DataFolder read_data_folder(const fs::path& folder, const FileSet& solution);

}  // namespace gpulab::authoring

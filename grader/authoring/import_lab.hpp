// `gpulab new --data`: makes a whole-program lab from a course's test data and its solution.
#pragma once

#include "course/course.hpp"

namespace gpulab::authoring {

struct LabSources {
  fs::path data;
  fs::path solution;
  std::optional<fs::path> starter;  // What students start from.
};

struct ImportedLab {
  FileSet files;           // Named from the course's folder.
  std::string understood;  // What was made of the sources, for staff to check.
};

ImportedLab import_lab(const std::string& id, const LabSources& sources,
                       const Installation& installation);

}  // namespace gpulab::authoring

// Works out from the source which variable a racing write is to, and what the code meant to do with
// it.
//
// ThreadSanitizer gives only an address. This reads the text of the line, so it can be unsure, and
// then it names nothing. No mark depends on it.
#pragma once

#include "model/finding.hpp"
#include "support/files.hpp"

namespace gpulab::stages {

struct AssignedVariable {
  std::string name;         // Empty if it is not known.
  bool is_element = false;  // It is reached through an index or a pointer.
  // "update" as in `x += y`, "assignment" as in `x = y`, "container" as in `x.push_back(y)`, or
  // "unknown".
  std::string kind = "unknown";
  std::string
      operation;  // Of an update, as a reduction clause spells it. Empty if there is none for it.
};

// `other` is the line of the other access. Memory on the heap is nearly always reached through a
// pointer.
AssignedVariable assigned_variable(const FileSet& files, const model::SourceLine& write,
                                   const model::SourceLine& other, bool is_on_heap);

}  // namespace gpulab::stages

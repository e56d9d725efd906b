// When a lab's files change under the server, the class is graded again, but the new marks wait in
// the class's folder until the lecturer has seen them and agreed.
#pragma once

#include "classroom/changes.hpp"

namespace gpulab::classroom {

struct Proposal {
  std::string version;  // Of the lab, its rubric and the device that would give these marks.
  std::vector<Change> changes;
};

std::optional<Proposal> read_proposal(const fs::path& class_folder);
void write_proposal(const fs::path& class_folder, const Proposal& proposal);
void forget_proposal(const fs::path& class_folder);

void confirm_proposal(const fs::path& class_folder, const std::string& version,
                      const std::string& who);
// Who has confirmed this version, if anybody has.
std::optional<std::string> confirmer_of(const fs::path& class_folder, const std::string& version);

}  // namespace gpulab::classroom

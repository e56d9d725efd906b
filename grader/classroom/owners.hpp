// Finds whose work each entry of a download or a folder is. An entry that matches nobody exactly is
// given to a new person who is not on the roster. So a guess never gives one student another's
// mark.
#pragma once

#include "classroom/intake.hpp"
#include "classroom/roster.hpp"

namespace gpulab::classroom {

// For each entry, one person or the members of a team. It adds people to the roster, and doubts to
// the entries.
std::vector<std::vector<Person*>> find_owners(std::vector<Entry>& entries, Roster& roster);

// "ana or bo"
std::string ids_of(const std::vector<Person*>& people);

}  // namespace gpulab::classroom

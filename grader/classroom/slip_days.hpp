// Slip days are spent lab by lab, in order of deadline. Each lab's folder records what its students
// have spent there, so that the later labs know what is left. make_row() decides how many to spend.
#pragma once

#include "classroom/policy.hpp"

namespace gpulab::classroom {

using SlipDays = std::map<std::string, int>;  // By as_alias(). Students with none are left out.

// The class folders of a term, in order of deadline and then of name. Those with no deadline are
// last.
std::vector<fs::path> labs_in_order(const fs::path& term, const SheetFiles& files = {});

fs::path slip_days_file_of(const fs::path& class_folder);
SlipDays slip_days_spent_in(const fs::path& class_folder);
void record_slip_days(const fs::path& class_folder, const SlipDays& spent);

// What was spent on the labs before the one that has this folder of sheets.
SlipDays slip_days_spent_before(const fs::path& sheets, const SheetFiles& files = {});

}  // namespace gpulab::classroom

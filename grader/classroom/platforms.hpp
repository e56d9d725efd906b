// The names that Canvas, Moodle, Blackboard and Brightspace give to the files of a download.
#pragma once

#include "classroom/intake.hpp"

namespace gpulab::classroom {

// Nothing unless most of the files have one platform's names.
std::optional<Intake> read_download(const std::vector<fs::path>& files, const Calendar& calendar);

}  // namespace gpulab::classroom

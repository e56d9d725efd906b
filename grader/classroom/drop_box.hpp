// A folder on a shared file system into which students deliver, and which only staff can list.
//
// A student owns the file that they deliver, and so can change its name, content and modification
// time. They cannot set its owner or its change time, so those say who and when. Collecting copies
// each delivery with both, after which nothing that is done in the box can alter it.
#pragma once

#include "classroom/intake.hpp"

namespace gpulab::classroom {

std::string own_login();

struct Receipt {
  fs::path file;
  Time time;
};

// It appears whole or not at all, and replaces nothing. Throws UsageError for a box that will not
// do.
Receipt deliver(const fs::path& box, const std::string& assignment, std::string_view archive);

bool is_drop_box(const fs::path& folder);

// All that has ever been collected into `kept`.
Intake collect(const fs::path& box, const fs::path& kept, const std::string& assignment);

}  // namespace gpulab::classroom

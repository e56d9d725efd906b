// A folder on a shared file system into which students deliver their work, and which only staff can
// list.
//
// A student owns the file that they deliver, so they can change its name, its content and its
// modification time. They cannot set its owner or its change time, so those two say who delivered
// it and when. Collecting copies each delivery, with those two facts. After that, nothing that is
// done in the box can alter it.
#pragma once

#include "classroom/intake.hpp"

namespace gpulab::classroom {

std::string own_login();
std::string owner_of_file(const fs::path& file);

struct Receipt {
  fs::path file;
  Time time;
};

// The delivery appears whole or not at all, and replaces nothing. Throws UsageError if the box is
// not set up safely.
Receipt deliver(const fs::path& box, const std::string& assignment, std::string_view archive);

bool is_drop_box(const fs::path& folder);

// Copies new deliveries into the class's folder, and returns all that have ever been collected
// there.
Intake collect(const fs::path& box, const fs::path& class_folder, const std::string& assignment);

}  // namespace gpulab::classroom

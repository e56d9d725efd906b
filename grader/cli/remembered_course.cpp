#include "cli/remembered_course.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::cli {
namespace {

constexpr std::uintmax_t longest_path = 4096;

// The work may be a single file of the folder.
fs::path marker_of(const fs::path& work) {
  return (fs::is_directory(work) ? work : work.parent_path()) / ".gpulab-course";
}

bool has_marker(const fs::path& work) {
  return fs::is_regular_file(fs::symlink_status(marker_of(work))) &&
         fs::file_size(marker_of(work)) <= longest_path;
}

// It exists if this user has named the course.
fs::path record_of(const std::string& course) {
  return user_folder("XDG_STATE_HOME", ".local/state") / "courses" / digest(course);
}

}  // namespace

void remember_course(const fs::path& folder, const fs::path& course) {
  const std::string path = fs::canonical(course);
  replace_private_file(record_of(path), path + "\n");
  replace_file(marker_of(folder), path + "\n");
}

void update_remembered_course(const fs::path& folder, const fs::path& course) {
  if (!has_marker(folder) || ::access((marker_of(folder).parent_path() / ".").c_str(), W_OK) != 0)
    return;
  const std::string before(trim(read_file(marker_of(folder))));
  // A course that is named for one check does not replace a remembered course that works.
  if (!fs::exists(record_of(before)) || !fs::is_directory(before)) remember_course(folder, course);
}

std::string remembered_course(const fs::path& folder) {
  if (!has_marker(folder)) return {};
  std::string course(trim(read_file(marker_of(folder))));
  if (fs::exists(record_of(course)) && fs::is_directory(course)) return course;
  throw UsageError(fmt::format(
      "This folder was started from the course {}, which has moved, or which you have not used on "
      "this machine. Add --course DIR once, and the folder will remember it.",
      printable(course)));
}

}  // namespace gpulab::cli

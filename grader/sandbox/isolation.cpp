#include "sandbox/isolation.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/landlock.hpp"

namespace gpulab::sandbox {
namespace {

std::vector<fs::path> real_folders(const std::vector<fs::path>& paths) {
  std::vector<fs::path> folders;
  for (const fs::path& path : paths) {
    std::error_code missing;
    if (fs::is_directory(path, missing)) folders.push_back(fs::canonical(path));
  }
  return folders;
}

bool is_open_to_others(fs::path folder) {
  for (; folder != folder.root_path(); folder = folder.parent_path()) {
    if ((fs::status(folder).permissions() & fs::perms::others_exec) == fs::perms::none)
      return false;
  }
  return true;
}

// Landlock rules can only allow. So for a folder that holds a hidden one, its other contents are
// allowed one by one.
void allow_around(const fs::path& shown, const std::vector<fs::path>& hidden,
                  std::vector<std::string>& allowed) {
  if (std::ranges::none_of(
          hidden, [&](const fs::path& one) { return one != shown && is_within(one, shown); })) {
    allowed.push_back(shown);
    return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(shown)) {
    if (!entry.is_symlink() && std::ranges::count(hidden, entry.path()) == 0) {
      allow_around(entry.path(), hidden, allowed);
    }
  }
}

}  // namespace

Isolation container_isolation() {
  if (::geteuid() == 0)
    return landlock_version() > 0 ? Isolation::user_and_landlock : Isolation::own_user;
  // Before that version, a command of the grader's own user could still empty the grader's files.
  if (landlock_version() >= 3) return Isolation::landlock;
  throw GraderError(
      "Container mode needs root, or the Landlock of Linux 6.2 or later, and there is neither.\n"
      "  To fix it: run gpulab as root in the container.");
}

std::optional<std::string> exposure(Isolation isolation, const std::vector<fs::path>& hidden) {
  if (isolation != Isolation::own_user) return std::nullopt;
  for (const fs::path& folder : real_folders(hidden)) {
    if (!is_open_to_others(folder)) continue;
    return fmt::format(
        "This kernel has no Landlock, and a submission could enter {0}.\n"
        "  To fix it: chmod o-rwx {0}, or move it into a folder that is closed so.",
        shell_quote(folder));
  }
  return std::nullopt;
}

protocol::Confinement confinement_for(Isolation isolation, const View& view,
                                      const std::vector<fs::path>& hidden) {
  // CUDA does not start unless it can name its threads in /proc.
  protocol::Confinement confinement{
      .own_user = isolation != Isolation::landlock,
      .landlock = isolation != Isolation::own_user,
      .writable = split("/proc /dev/null /dev/zero /dev/random /dev/urandom"),
      .sockets = view.sockets};
  if (!confinement.landlock) return confinement;
  const std::vector<fs::path> folders = real_folders(hidden);
  for (const fs::path& path : view.paths())
    allow_around(fs::canonical(path), folders, confinement.readable);
  // CUPTI does without this where it is absent, as under bubblewrap, but aborts if it is refused.
  confinement.readable.emplace_back("/sys/devices/system/clocksource");
  for (const fs::path& node : view.device_nodes()) confinement.writable.push_back(node);
  return confinement;
}

}  // namespace gpulab::sandbox

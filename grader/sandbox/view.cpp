#include "sandbox/view.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace gpulab::sandbox {
namespace {

constexpr std::string_view system_paths =
    "/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/include /usr/share "
    "/usr/local/bin /usr/local/lib /usr/local/libexec /usr/local/include /bin /sbin /lib /lib64 "
    "/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d "
    "/sys/devices/system/cpu /sys/devices/system/node";

constexpr std::uint64_t shared_memory_bytes = 64U << 20U;

// Where the hidden folders would appear, given that a mount's path may be or cross a link.
std::set<fs::path> places_to_blank(const std::vector<fs::path>& mounts,
                                   const std::vector<fs::path>& hidden) {
  std::set<fs::path> places;
  for (const fs::path& folder : hidden) {
    std::error_code missing;
    const fs::path real = fs::canonical(folder, missing);
    if (missing || !fs::is_directory(real)) continue;
    for (const fs::path& mount : mounts) {
      const fs::path shown = fs::canonical(mount);
      if (real != shown && is_within(real, shown)) {
        places.insert(mount / real.lexically_relative(shown));
      }
    }
  }
  // Blanking a folder takes care of those below it, which sort after it.
  std::set<fs::path> outermost;
  for (const fs::path& place : places) {
    if (outermost.empty() || !is_within(place, *outermost.rbegin())) outermost.insert(place);
  }
  return outermost;
}

}  // namespace

std::vector<fs::path> View::paths() const {
  std::vector<fs::path> all;
  for (const std::string& path : split(system_paths)) all.emplace_back(path);
  all.insert(all.end(), mounts.begin(), mounts.end());
  std::erase_if(all, [](const fs::path& path) {
    std::error_code unreachable;
    return !fs::exists(path, unreachable);
  });
  return all;
}

std::vector<fs::path> View::device_nodes() const {
  std::vector<fs::path> nodes;
  for (const fs::path& pattern : devices) {
    for (const fs::path& node : fs::directory_iterator(pattern.parent_path())) {
      if (::fnmatch(pattern.c_str(), node.c_str(), 0) == 0) nodes.push_back(node);
    }
  }
  return nodes;
}

std::vector<std::string> view_arguments(const View& view, const std::vector<fs::path>& hidden,
                                        std::uint64_t disk_bytes) {
  std::vector<std::string> arguments;
  const auto add = [&](std::initializer_list<std::string> words) {
    arguments.insert(arguments.end(), words);
  };

  add({"--proc", "/proc", "--dev", "/dev"});
  add({"--size", std::to_string(shared_memory_bytes), "--tmpfs", "/dev/shm"});
  add({"--size", std::to_string(disk_bytes), "--tmpfs", "/tmp"});

  std::vector<fs::path> mounts;
  const auto is_shown = [&](const fs::path& path) {
    return std::ranges::any_of(mounts,
                               [&](const fs::path& mount) { return is_within(path, mount); });
  };
  for (const fs::path& path : view.paths()) {
    if (is_shown(path)) continue;
    // /lib must stay a link into /usr: libraries look for their files at "../../share".
    if (path.parent_path() == "/" && fs::is_symlink(path) && is_shown(fs::canonical(path))) {
      add({"--symlink", fs::canonical(path), path});
      continue;
    }
    mounts.push_back(path);
    add({"--ro-bind", path, path});
  }
  for (const fs::path& place : places_to_blank(mounts, hidden)) {
    add({"--tmpfs", place, "--remount-ro", place});
  }

  for (const fs::path& node : view.device_nodes()) add({"--dev-bind", node, node});
  add({"--remount-ro", "/dev"});
  return arguments;
}

}  // namespace gpulab::sandbox

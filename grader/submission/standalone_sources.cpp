#include "submission/standalone_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "submission/submission.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::submission {
namespace {

constexpr std::uintmax_t most_loose_bytes = 64U << 20U;

fs::path in_full(const fs::path& path) {
  return (fs::absolute(path) / "").lexically_normal().parent_path();
}

std::map<fs::path, std::string> follow_includes(std::vector<fs::path> left,
                                                std::vector<fs::path> folders) {
  std::map<fs::path, std::string> found;
  std::uintmax_t size_bytes = 0;
  folders.emplace(folders.begin());
  while (!left.empty()) {
    const fs::path file = left.back();
    left.pop_back();
    if (found.contains(file)) continue;
    size_bytes += fs::file_size(file);
    if (size_bytes > most_loose_bytes) {
      throw UsageError("The sources and their headers come to more than 64 MiB.");
    }
    folders.front() = file.parent_path();
    for (const std::string& name :
         included_paths(found[file] = without_byte_order_mark(read_file(file)))) {
      const auto folder = std::ranges::find_if(
          folders, [&](const fs::path& one) { return is_readable_file(one / name); });
      if (folder != folders.end() && fs::path(name).is_relative()) {
        left.push_back(in_full(*folder / name));
      }
    }
  }
  return found;
}

}  // namespace

StandaloneSources gather_sources(const std::vector<std::string>& sources,
                                 const std::vector<std::string>& include_folders) {
  std::vector<fs::path> units;
  for (const std::string& source : sources) {
    if (!is_readable_file(source)) {
      throw UsageError(fmt::format(
          "There is no file \"{}\" to read. The program's own arguments go after --.", source));
    }
    if (std::ranges::count(units, in_full(source)) == 0) units.push_back(in_full(source));
  }
  std::vector<fs::path> folders;
  for (const std::string& folder : include_folders) {
    if (!fs::is_directory(folder)) {
      throw UsageError(fmt::format("There is no folder \"{}\" to include from.", folder));
    }
    folders.push_back(in_full(folder));
  }
  for (const fs::path& unit : units) {
    if (std::ranges::count(folders, unit.parent_path()) == 0) folders.push_back(unit.parent_path());
  }

  std::map<fs::path, std::string> found = follow_includes(units, folders);
  fs::path root = units.front().parent_path();
  for (const auto& [file, content] : found) {
    while (!is_within(file, root)) root = root.parent_path();
  }
  StandaloneSources standalone;
  for (auto& [file, content] : found) {
    standalone.files[file.lexically_relative(root)] = std::move(content);
  }
  for (const fs::path& unit : units) standalone.units.push_back(unit.lexically_relative(root));
  for (const fs::path& path : folders) {
    if (is_within(path, root)) standalone.include_folders.push_back(path.lexically_relative(root));
  }
  return standalone;
}

}  // namespace gpulab::submission

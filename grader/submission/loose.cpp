#include "submission/loose.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <set>

#include "submission/submission.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::submission {
namespace {

constexpr std::uintmax_t most_loose_bytes = 64U << 20U;
constexpr std::uintmax_t largest_named_bytes = 512U << 20U;

bool is_readable_file(const fs::path& path) {
  std::error_code unreachable;
  return fs::is_regular_file(path, unreachable) && ::access(path.c_str(), R_OK) == 0;
}

fs::path in_full(const fs::path& path) {
  return (fs::absolute(path) / "").lexically_normal().parent_path();
}

bool is_hidden_part(const fs::path& part) { return part.string().starts_with('.'); }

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

Loose gather_sources(const std::vector<std::string>& sources,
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
  Loose loose;
  for (auto& [file, content] : found) {
    loose.files[file.lexically_relative(root)] = std::move(content);
  }
  for (const fs::path& unit : units) loose.units.push_back(unit.lexically_relative(root));
  for (const fs::path& path : folders) {
    if (is_within(path, root)) loose.include_folders.push_back(path.lexically_relative(root));
  }
  return loose;
}

Surroundings::Surroundings(std::vector<std::string> arguments, Neighbours neighbours)
    : arguments_(std::move(arguments)) {
  for (std::string& argument : arguments_) take_argument(argument);
  if (neighbours == Neighbours::taken) take_neighbours();
}

void Surroundings::take_argument(std::string& argument) {
  const std::size_t start = argument.starts_with('-') ? argument.find('=') + 1 : 0;
  const fs::path path = fs::path(argument.substr(start)).lexically_normal();
  std::error_code unreachable;
  const bool exists = is_readable_file(path);
  const bool could_be_written =
      !fs::exists(path, unreachable) && fs::is_directory(path.parent_path(), unreachable);
  if (!exists && !could_be_written) return;

  std::string name = path;
  if (path.is_absolute() || std::ranges::any_of(path, is_hidden_part)) {
    name = fmt::format(".outside/{}/{}", outside_.size(), path.filename().string());
    outside_[name] = path;
    argument = argument.substr(0, start) + name;
  }
  if (!exists) {
    files_[fs::path(name).parent_path() / ".keep"];
  } else if (fs::file_size(path) <= largest_named_bytes) {
    files_[name] = read_file(path);
  } else {
    throw UsageError(
        fmt::format("\"{}\" is larger than 512 MiB, which is the most that a program can be given.",
                    path.string()));
  }
}

void Surroundings::take_neighbours() {
  std::uintmax_t room = most_bytes;
  std::size_t seen = 0;
  for (std::deque<fs::path> folders{"."}; !folders.empty() && seen < most_files;
       folders.pop_front()) {
    std::set<fs::path> entries;
    std::error_code unreachable;
    for (fs::directory_iterator entry(folders.front(), unreachable), end;
         !unreachable && entry != end && seen < most_files; entry.increment(unreachable), ++seen) {
      if (!is_hidden_part(entry->path().filename())) {
        entries.insert(entry->path().lexically_normal());
      }
    }
    for (const fs::path& path : entries) {
      if (fs::is_directory(fs::symlink_status(path, unreachable))) {
        folders.push_back(path);
        files_[path / ".keep"];
      } else if (is_readable_file(path) && !files_.contains(path) && fs::file_size(path) <= room) {
        room -= (files_[path] = read_file(path)).size();
      }
    }
  }
}

void Surroundings::keep(const FileSet& written) const {
  for (const auto& [name, content] : written) {
    const fs::path path(name);
    if (const auto named = outside_.find(name); named != outside_.end()) {
      write_file(named->second, content);
    } else if (path.is_relative() && std::ranges::none_of(path, is_hidden_part) &&
               fs::weakly_canonical(fs::absolute(path)) == fs::current_path() / path &&
               !fs::is_symlink(path)) {
      write_file(path, content);
    }
  }
}

}  // namespace gpulab::submission

#include "submission/working_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "submission/tokens.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::submission {
namespace {

constexpr std::uintmax_t largest_named_bytes = 512U << 20U;

bool is_hidden_part(const fs::path& part) { return part.string().starts_with('.'); }

bool is_plainly_inside(const fs::path& path) {
  return !path.empty() && path.is_relative() && std::ranges::none_of(path, is_hidden_part);
}

fs::path unused_name_beside(const fs::path& path) {
  fs::path name = path.string() + ".new";
  for (int number = 2; fs::exists(fs::symlink_status(name)); ++number)
    name = fmt::format("{}.new{}", path.string(), number);
  return name;
}

}  // namespace

WorkingFolder::WorkingFolder(std::vector<std::string> arguments, const FileSet& sources,
                             Neighbours neighbours)
    : arguments_(std::move(arguments)) {
  for (std::string& argument : arguments_) take_argument(argument);
  take_files_named_in(sources);
  if (neighbours == Neighbours::taken) take_neighbours();
}

void WorkingFolder::take_argument(std::string& argument) {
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

void WorkingFolder::take_files_named_in(const FileSet& sources) {
  std::uintmax_t room = largest_named_bytes;
  for (const auto& [name, source] : sources) {
    for (const Token& token : tokens_of(source)) {
      if (token.kind != Token::Kind::text || token.spelling.size() < 3) continue;
      const fs::path path =
          fs::path(token.spelling.substr(1, token.spelling.size() - 2)).lexically_normal();
      std::error_code unreachable;
      if (!is_plainly_inside(path) || files_.contains(path)) continue;
      if (is_readable_file(path) && fs::file_size(path) <= room) {
        room -= (files_[path] = read_file(path)).size();
      } else if (fs::is_directory(path.parent_path(), unreachable)) {
        files_[path.parent_path() / ".keep"];
      }
    }
  }
}

void WorkingFolder::take_neighbours() {
  std::set<std::pair<std::uintmax_t, fs::path>> by_size;
  std::size_t seen = 0;
  for (std::deque<fs::path> folders{"."}; !folders.empty() && seen < most_files;
       folders.pop_front()) {
    std::error_code unreachable;
    for (fs::directory_iterator entry(folders.front(), unreachable), end;
         !unreachable && entry != end && seen < most_files; entry.increment(unreachable), ++seen) {
      const fs::path path = entry->path().lexically_normal();
      if (is_hidden_part(path.filename())) continue;
      if (std::error_code ignored; fs::is_directory(fs::symlink_status(path, ignored))) {
        folders.push_back(path);
        files_[path / ".keep"];
      } else if (is_readable_file(path) && !files_.contains(path)) {
        by_size.emplace(fs::file_size(path), path);
      }
    }
  }
  std::uintmax_t taken_bytes = 0;
  for (const auto& [size, path] : by_size) {
    taken_bytes += size;
    if (taken_bytes <= most_bytes) files_[path] = read_file(path);
  }
}

std::vector<std::string> WorkingFolder::keep(const FileSet& written) const {
  std::vector<std::string> notes;
  for (const auto& [name, content] : written) {
    const auto named = outside_.find(name);
    const fs::path path = named != outside_.end() ? named->second : fs::path(name);
    if (named == outside_.end() &&
        (!is_plainly_inside(path) || fs::is_symlink(path) ||
         fs::weakly_canonical(fs::absolute(path)) != fs::current_path() / path)) {
      continue;
    }
    const auto given = files_.find(name);
    const bool was_given = given != files_.end();
    if (!fs::exists(path) ||
        (was_given && is_readable_file(path) && read_file(path) == given->second)) {
      write_file(path, content);
      continue;
    }
    const fs::path beside = unused_name_beside(path);
    write_file(beside, content);
    notes.push_back(printable(
        fmt::format("{} is left as it is, and what the program wrote to it is in {}. {}",
                    path.string(), beside.string(),
                    was_given ? "The file changed while the program ran."
                              : "The folder is too large to copy whole, so the program did not see "
                                "that file. Name the file after -- to give it to the program.")));
  }
  return notes;
}

}  // namespace gpulab::submission

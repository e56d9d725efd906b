#include "submission/standalone_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "submission/names.hpp"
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

// The files below a folder, the nearest first, without hidden ones or CMake's products.
std::vector<fs::path> files_below(const fs::path& top) {
  std::vector<fs::path> files;
  std::size_t seen = 0;
  for (std::deque<fs::path> folders{top}; !folders.empty() && seen < most_entries;
       folders.pop_front()) {
    std::error_code unreachable;
    if (folders.front() != top && fs::exists(folders.front() / "CMakeCache.txt", unreachable))
      continue;
    std::set<fs::path> entries;
    for (fs::directory_iterator entry(folders.front(), unreachable), end;
         !unreachable && entry != end && seen < most_entries;
         entry.increment(unreachable), ++seen) {
      if (!entry->path().filename().string().starts_with('.')) entries.insert(entry->path());
    }
    for (const fs::path& path : entries) {
      if (fs::is_directory(fs::symlink_status(path, unreachable))) folders.push_back(path);
      if (is_readable_file(path)) files.push_back(path);
    }
  }
  return files;
}

bool is_build_file(const fs::path& file) {
  return is_makefile(file) || file.filename() == "CMakeLists.txt" ||
         has_extension(file, {".mk", ".cmake"});
}

// What is to be built, before it is read.
struct Project {
  std::vector<fs::path> units;
  std::vector<fs::path> others;  // Taken as they are. A build may need any small file.
  std::vector<fs::path> folders;
  fs::path build_file;

  // A build file may reach outside its folder, as in -I../common.
  void follow_paths_in(const fs::path& file) {
    for (const std::string& word : split(read_file(file), " \t\r\n()\"'=;:")) {
      const std::size_t start = word.find("../");
      if (start == std::string::npos) continue;
      const fs::path path = in_full(file.parent_path() / word.substr(start));
      std::error_code unreachable;
      if (fs::is_directory(path, unreachable)) folders.push_back(path);
      if (is_readable_file(path)) (is_source(path) ? units : others).push_back(path);
    }
  }
};

Project project_in(const fs::path& folder) {
  constexpr std::uintmax_t largest_other_bytes = 1U << 20U;
  Project project;
  for (const fs::path& file : files_below(folder)) {
    if (is_source(file)) {
      project.units.push_back(file);
    } else if (fs::file_size(file) <= largest_other_bytes) {
      project.others.push_back(file);
    }
    if (is_build_file(file)) project.follow_paths_in(file);
  }
  // A Makefile beside a CMakeCache.txt is CMake's, and has the folder's own path in it.
  for (const char* name : {"CMakeLists.txt", "Makefile", "makefile", "GNUmakefile"}) {
    const bool is_generated = is_makefile(name) && fs::exists(folder / "CMakeCache.txt");
    if (is_readable_file(folder / name) && !is_generated) project.build_file = folder / name;
  }
  if (project.units.empty())
    throw UsageError(
        fmt::format("There is no source file in \"{}\".", fs::proximate(folder).string()));
  return project;
}

Project project_of(const std::vector<std::string>& sources) {
  if (sources.size() == 1 && fs::is_directory(sources[0])) return project_in(in_full(sources[0]));
  Project project;
  for (const std::string& source : sources) {
    if (fs::is_directory(source))
      throw UsageError(
          fmt::format("\"{}\" is a folder. Name either one folder, or source files.", source));
    if (!is_readable_file(source)) {
      throw UsageError(fmt::format(
          "There is no file \"{}\" to read. The program's own arguments go after --.", source));
    }
    if (std::ranges::count(project.units, in_full(source)) == 0)
      project.units.push_back(in_full(source));
  }
  return project;
}

// An earlier build's products are left out, or make would take them to be up to date.
void add_others(const Project& project, std::map<fs::path, std::string>& found) {
  std::uintmax_t size_bytes = 0;
  for (const fs::path& file : project.others) {
    if (size_bytes > most_loose_bytes && !is_build_file(file)) continue;
    std::string content = read_file(file);
    if (content.starts_with("\177ELF") || content.starts_with("!<arch>") ||
        file.extension() == ".d")
      continue;
    size_bytes += content.size();
    found[file] = std::move(content);
  }
}

}  // namespace

StandaloneSources gather_sources(const std::vector<std::string>& sources,
                                 const std::vector<std::string>& include_folders) {
  const Project project = project_of(sources);
  const bool is_folder = fs::is_directory(sources.front());
  std::vector<fs::path> folders;
  for (const std::string& folder : include_folders) {
    if (!fs::is_directory(folder)) {
      throw UsageError(fmt::format("There is no folder \"{}\" to include from.", folder));
    }
    folders.push_back(in_full(folder));
  }
  folders.insert(folders.end(), project.folders.begin(), project.folders.end());
  for (const fs::path& unit : project.units) {
    if (std::ranges::count(folders, unit.parent_path()) == 0) folders.push_back(unit.parent_path());
  }

  std::map<fs::path, std::string> found = follow_includes(project.units, folders);
  add_others(project, found);
  fs::path root = is_folder ? in_full(sources.front()) : project.units.front().parent_path();
  for (const auto& [file, content] : found) {
    while (!is_within(file, root)) root = root.parent_path();
  }
  StandaloneSources standalone{root};
  for (auto& [file, content] : found) {
    standalone.files[file.lexically_relative(root)] = std::move(content);
  }
  for (const fs::path& unit : project.units)
    standalone.units.push_back(unit.lexically_relative(root));
  if (is_folder)
    standalone.units =
        translation_units(standalone.files, {".cu", ".hip", ".cpp", ".cc", ".cxx", ".c"});
  for (const fs::path& path : folders) {
    if (is_within(path, root)) standalone.include_folders.push_back(path.lexically_relative(root));
  }
  if (!project.build_file.empty())
    standalone.build_file = project.build_file.lexically_relative(root);
  return standalone;
}

std::optional<fs::path> find_nearby(const StandaloneSources& standalone,
                                    const std::function<bool(const fs::path&)>& test) {
  for (const fs::path& top : {standalone.root, standalone.root.parent_path()}) {
    for (const fs::path& file : files_below(top)) {
      if (is_source(file) && !standalone.files.contains(file.lexically_relative(standalone.root)) &&
          test(file))
        return file;
    }
  }
  return std::nullopt;
}

}  // namespace gpulab::submission

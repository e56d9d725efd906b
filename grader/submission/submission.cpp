#include "submission/submission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "protocol/wire.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::submission {
namespace {

constexpr std::string_view program_extensions = ".cu .cpp .cc .cxx .c";
constexpr std::string_view other_extensions = ".cl .clh .cuh .h .hh .hpp .hxx .inc .inl .ipp .tpp";
constexpr std::string_view archive_extensions = ".zip .tar .gz .tgz .bz2 .xz .7z .rar .zst";

std::string extension_of(const fs::path& file) { return lower_case(file.extension()); }

bool has_extension(const fs::path& file, const std::vector<std::string>& extensions) {
  return std::ranges::count(extensions, extension_of(file)) > 0;
}

bool is_program(const fs::path& file) { return has_extension(file, split(program_extensions)); }
bool is_source(const fs::path& file) {
  return is_program(file) || has_extension(file, split(other_extensions));
}

bool is_among(const fs::path& file, const std::vector<std::string>& names) {
  return std::ranges::count(names, file.filename().string()) > 0;
}

bool is_litter(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "__MACOSX" || name == "CMakeFiles";
}

// The student's doing: it becomes the submission's problem.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Gatherer {
 public:
  explicit Gatherer(fs::path root) : root_(std::move(root)) {}

  void take(const fs::path& file) {
    bytes_ += fs::file_size(file);
    if (bytes_ > most_source_bytes) {
      throw Refused(fmt::format("The source files are larger than {} together.",
                                in_bytes(most_source_bytes)));
    }
    if (files.size() == most_source_files) {
      throw Refused(fmt::format("There are more than {} source files.", most_source_files));
    }
    files[file.lexically_relative(root_)] = read_file(file);
  }

  void take_all() {
    std::size_t entries = 0;
    for (fs::recursive_directory_iterator entry(root_), end; entry != end; ++entry) {
      if (++entries > most_entries) {
        throw Refused(fmt::format("The folder holds more than {} files.", most_entries));
      }
      const fs::path& path = entry->path();
      if (is_litter(path) || entry.depth() == deepest_folder) {
        entry.disable_recursion_pending();
      } else if (is_source(path) && fs::is_regular_file(entry->symlink_status())) {
        take(path);
      } else if (!fs::is_directory(entry->symlink_status()) && passed_over.size() < 5) {
        passed_over.push_back(path.filename().string() + (entry->is_symlink() ? " (a link)" : ""));
      }
    }
  }

  FileSet files;
  std::vector<std::string> passed_over;

 private:
  fs::path root_;
  std::uintmax_t bytes_ = 0;
};

FileSet without_wrapping_folders(FileSet files) {
  while (!files.empty()) {
    const std::string& first = files.begin()->first;
    const std::string folder = first.substr(0, first.find('/') + 1);
    if (folder.empty() || !files.rbegin()->first.starts_with(folder)) break;
    FileSet inner;
    for (auto& [name, content] : files) inner[name.substr(folder.size())] = std::move(content);
    files = std::move(inner);
  }
  return files;
}

}  // namespace

std::string Submission::hash() const { return digest(protocol::encode(files)); }

Submission clean_submission(const fs::path& path, FileSet files,
                            const std::vector<fs::path>& provided) {
  const auto is_provided = [&](const fs::path& file) {
    return std::ranges::any_of(provided, [&](const fs::path& ours) {
      return lower_case(ours.filename()) == lower_case(file.filename());
    });
  };
  // A lone main.cpp is the student's work under the name of our program.
  const bool has_own_program = std::ranges::any_of(
      files, [&](const auto& file) { return is_program(file.first) && !is_provided(file.first); });
  std::erase_if(files, [&](const auto& file) {
    return !is_source(file.first) ||
           (is_provided(file.first) && (has_own_program || !is_program(file.first)));
  });

  Submission submission{path, without_wrapping_folders(std::move(files))};
  if (std::ranges::none_of(submission.files,
                           [](const auto& file) { return is_program(file.first); })) {
    submission.problem = "There is no .cu or .cpp file to build.";
  }
  for (const auto& [name, content] : submission.files) {
    if (!is_program(name) || !contains(content, std::string_view("\0", 1))) continue;
    submission.problem = fmt::format(
        "{} is not UTF-8 text: it is a binary file, or was saved as UTF-16.", printable(name));
  }
  return submission;
}

Submission read_submission(const fs::path& path, const std::vector<fs::path>& provided) {
  const std::string shown = printable(path.string());
  if (!fs::exists(path)) return {path, {}, shown + " does not exist."};
  const bool is_folder = fs::is_directory(path);
  if (!is_folder && has_extension(path, split(archive_extensions))) {
    throw UsageError(shown + " is an archive. Unpack it, and give the folder.");
  }
  if (is_folder && fs::is_empty(path)) return {path, {}, "The folder " + shown + " is empty."};

  Gatherer gatherer(is_folder ? path : path.parent_path());
  try {
    if (is_folder) {
      gatherer.take_all();
    } else if (is_source(path) && fs::is_regular_file(path)) {
      gatherer.take(path);
    }
  } catch (const Refused& refusal) {
    return {path, {}, refusal.what()};
  }
  Submission submission = clean_submission(path, std::move(gatherer.files), provided);
  if (submission.problem && submission.files.empty() && !gatherer.passed_over.empty()) {
    *submission.problem += printable(
        fmt::format(" These are not source files: {}.", fmt::join(gatherer.passed_over, ", ")));
  }
  return submission;
}

std::vector<const course::Backend*> detect_backends(const FileSet& files,
                                                    const std::vector<course::Backend>& backends) {
  // A header or kernel file that nothing includes may be left over from another back end.
  FileSet used = files;
  std::erase_if(used, [included = included_names(files)](const auto& file) {
    return !is_program(file.first) && !is_among(file.first, included);
  });
  std::set<std::string> solution_extensions;
  for (const auto& [name, content] : used) {
    if (is_program(name) && lower_case(fs::path(name).stem()) == "solution") {
      solution_extensions.insert(extension_of(name));
    }
  }

  std::vector<const course::Backend*> detected;
  for (const course::Backend& backend : backends) {
    const auto gives_it_away = [&](const auto& file) {
      const auto holds = [&](const std::string& text) { return contains(file.second, text); };
      return has_extension(file.first, backend.detect_extensions) ||
             std::ranges::any_of(backend.detect_texts, holds);
    };
    if (std::ranges::any_of(used, gives_it_away)) detected.push_back(&backend);
  }
  // Beside a solution.cu, a solution.cpp is a second solution.
  if (detected.size() >= std::max<std::size_t>(solution_extensions.size(), 1)) return detected;
  for (const course::Backend& backend : backends) {
    if (backend.fallback) detected.push_back(&backend);
  }
  return detected;
}

std::vector<std::string> included_paths(const std::string& source) {
  std::vector<std::string> paths;
  for (const std::string& line : lines_of(source)) {
    const std::string_view rest =
        trim(std::string_view(line).substr(line.starts_with("\uFEFF") ? 3 : 0));
    if (!rest.starts_with('#') || !trim(rest.substr(1)).starts_with("include")) continue;
    if (const auto parts = split(rest, "\"<>"); parts.size() > 1) paths.push_back(parts[1]);
  }
  return paths;
}

std::vector<std::string> included_names(const FileSet& files) {
  std::vector<std::string> names;
  for (const auto& [name, content] : files) {
    for (const fs::path path : included_paths(content)) names.push_back(path.filename());
  }
  return names;
}

std::vector<std::string> translation_units(const FileSet& files,
                                           const std::vector<std::string>& extensions) {
  const std::vector<std::string> included = included_names(files);
  std::vector<std::string> units;
  for (const auto& [name, content] : files) {
    if (has_extension(name, extensions) && !is_among(name, included)) units.push_back(name);
  }
  return units;
}

}  // namespace gpulab::submission

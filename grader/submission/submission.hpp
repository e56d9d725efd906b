// The `submission` module: turns a student's folder, archive or file into a clean set of source
// files.
//
// Only source files are taken, and for a whole program its Makefiles. Build products, data, hidden
// files and links are not. The course's own files are dropped, because the grader builds with its
// own copies. Folders that only wrap the work are skipped. A file that is not taken but may hold
// the work is listed, so that a person decides before the student gets a zero.
//
// Start with read_submission(), below.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "course/known_mistake.hpp"

namespace gpulab::submission {

constexpr std::size_t most_entries = 20000;  // The most entries, of any kind, that are looked at.
constexpr std::size_t most_source_files = 200;
constexpr std::uintmax_t most_source_bytes = 4U << 20U;
constexpr int deepest_folder = 8;
// Each of these two is for all of a submission's archives together.
constexpr std::uint64_t most_archive_bytes = 64U << 20U;
constexpr std::uint64_t most_unpacked_bytes = 512U << 20U;
constexpr int deepest_archive = 3;

struct Submission {
  fs::path path;
  FileSet files;
  std::optional<std::string> problem;  // Why there is nothing to build.
  bool unreadable = false;  // The work may well be there all the same, so a person should look.
  std::vector<std::string> unread;  // Files that are not graded, and may hold some of the work.

  [[nodiscard]] std::string hash() const;
};

Submission read_submission(const fs::path& path, const course::FileRules& rules);
// The files and folders that make up one submission, each with its name in the submission. A
// folder's name may be empty.
using Parts = std::vector<std::pair<fs::path, fs::path>>;
Submission read_parts(const fs::path& path, const Parts& parts, const course::FileRules& rules);

Submission clean_submission(const fs::path& path, FileSet files, const course::FileRules& rules);

Submission read_reference(const course::Reference& reference, const course::Assignment& assignment);

// Throws UsageError if the mistake is a patch that does not apply.
Submission read_mistake(const course::KnownMistake& mistake, const course::FileRules& rules);

// Whether every source file in `files` is in `others` too, but for comments and white space.
bool has_same_code(const FileSet& files, const FileSet& others);

// More than one if the files fit several equally well.
std::vector<const course::Backend*> detect_backends(const FileSet& files,
                                                    const std::vector<course::Backend>& backends);

// What the #include lines of one source name.
std::vector<std::string> included_paths(const std::string& source);

// The names in the #include lines of any file, without their folders.
std::vector<std::string> included_names(const FileSet& files);

// What to hand to the compiler: files of these extensions that no other file includes.
std::vector<std::string> translation_units(const FileSet& files,
                                           const std::vector<std::string>& extensions);

// The translation units that define setup(), if more than one does.
std::vector<std::string> rival_solutions(const FileSet& files,
                                         const std::vector<std::string>& extensions);

}  // namespace gpulab::submission

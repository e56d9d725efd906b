// What a file's name says about the file, and how to undo the changes that uploading and copying
// make to names.
#pragma once

#include "course/assignment.hpp"

namespace gpulab::submission {

bool has_extension(const fs::path& file, const std::vector<std::string>& extensions);
bool is_program(const fs::path& file);  // It is compiled, unless another file includes it.
bool is_source(const fs::path& file);
// In any letter case, and with what an upload or an editor adds: "Makefile-1", "makefile.txt".
bool is_makefile(const fs::path& file);
bool is_taken(const fs::path& file, const course::FileRules& rules);

// Hidden files, and what tools leave behind. Nothing below such a folder counts either.
bool is_junk(const fs::path& path);

// `provided` are the course's files.
bool is_provided(const fs::path& file, const FileSet& provided);

// The name without the "-1", "-UUID" or " (1)" that a platform or a browser adds when a name is
// taken.
std::string without_copy_mark(const std::string& name);

// Removes those suffixes where the code or the course uses the plain name. Also replaces the few
// characters that a compiler cannot be given.
FileSet with_names_restored(const FileSet& files, const FileSet& provided);

// Windows and macOS find "draw.h" when the file is Draw.h, and Windows takes a backslash for a
// slash. This respells each such quoted name in the code. Lines keep their numbers.
FileSet with_quoted_names_respelled(FileSet files, const FileSet& provided);

// Removes the labs of any course that is among the files. A student's repository may hold a release
// of the course.
FileSet without_courses(const FileSet& files, const std::vector<fs::path>& courses);

// Of two identical programs, drops one, with the files beside it that are copies too.
FileSet without_copies(FileSet files);

FileSet without_wrapping_folders(FileSet files);

}  // namespace gpulab::submission

// Whole files in and out, and the few places on a machine that gpulab needs to find.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/supervision.hpp"
#include "support/descriptor.hpp"

namespace gpulab {

namespace fs = std::filesystem;
using protocol::FileSet;

std::string read_file(const fs::path& path);
// Empty if there is no such file.
std::string read_file_if_any(const fs::path& path);

// Creates the folders above it.
void write_file(const fs::path& path, std::string_view content);

// Replaces a file atomically: readers see the old content or the new, even after a crash. The
// temporary file is a hidden one beside it. A file that already has this content is left alone. By
// default, the permissions come from the umask.
void replace_file(const fs::path& path, std::string_view content,
                  std::optional<fs::perms> permissions = {});

// Like replace_file(), but only the owner can read the file, and the folders that this creates.
void replace_private_file(const fs::path& path, std::string_view content);

// Adds to the end of a file, which only its owner can read if it is new. When this returns, the
// text is on the disk. If it throws, the file is as it was.
void append_to_file(const fs::path& path, std::string_view text);

// Returns when the folder's list of names is on the disk.
void sync_folder(const fs::path& path);

// Creates it and the folders above it. Those that it creates are closed to other users.
void make_private_folder(const fs::path& path);
void close_to_others(const fs::path& path);

// Every file below a folder that staff wrote, named `prefix` plus its path there.
FileSet read_folder(const fs::path& folder, const std::string& prefix = {});

// The folders in `parent` that hold a file called `marker`, by name.
std::vector<fs::path> folders_with(const fs::path& parent, const std::string& marker);

bool is_readable_file(const fs::path& path);
bool is_within(const fs::path& path, const fs::path& folder);

// Empty if it is not set.
std::string environment_variable(const std::string& name);

// Looks on PATH, then in `more`. The answer has its links resolved, unless the program must be
// started under its own name.
std::optional<fs::path> find_program(const std::string& name, std::vector<std::string> more = {},
                                     bool keep_name = false);

// gpulab's folder under an XDG base: user_folder("XDG_CACHE_HOME", ".cache").
fs::path user_folder(const std::string& variable, const std::string& below_home);

// An exclusive lock. The constructor waits until no other thread or process holds it. It is
// released however the process ends.
class FileLock {
 public:
  explicit FileLock(const fs::path& path, const std::function<void()>& before_waiting = [] {});

 private:
  Descriptor file_;
};

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace gpulab

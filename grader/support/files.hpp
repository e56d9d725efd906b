// Whole files in and out, and the few places on a machine that gpulab needs to find.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/supervision.hpp"

namespace gpulab {

namespace fs = std::filesystem;
using protocol::FileSet;

std::string read_file(const fs::path& path);

// Creates the folders above it.
void write_file(const fs::path& path, std::string_view content);

// Readers see the old content or the new, never a part. Only the owner can read it.
void replace_private_file(const fs::path& path, std::string_view content);

// Every file below a folder that staff wrote, named `prefix` plus its path there.
FileSet read_folder(const fs::path& folder, const std::string& prefix = {});

// The folders in `parent` that hold a file called `marker`, by name.
std::vector<fs::path> folders_with(const fs::path& parent, const std::string& marker);

bool is_within(const fs::path& path, const fs::path& folder);

// Empty if it is not set.
std::string environment_variable(const std::string& name);

// Looks on PATH, then in `more`. The answer has its links resolved.
std::optional<fs::path> find_program(const std::string& name, std::vector<std::string> more = {});

// gpulab's folder under an XDG base: user_folder("XDG_CACHE_HOME", ".cache").
fs::path user_folder(const std::string& variable, const std::string& below_home);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace gpulab

// Writes the files of a class's folder so that nothing that a person put there is lost.
//
// People edit feedback pages and gradebooks, and keep notes beside them. So a log, `.written`, has
// a digest of every file that gpulab has written. Only a file that is in the log is replaced or
// deleted. Any other that is in the way is moved below history/edited.
#pragma once

#include <set>

#include "support/files.hpp"

namespace gpulab::classroom {

// Creates the folder of `--out` if need be, and closes all that gpulab keeps in it to other users.
// Throws UsageError if the folder has somebody else's files under gpulab's names.
fs::path open_class_folder(const fs::path& folder);

// Keeps other runs of gpulab out of the folder.
FileLock lock_class_folder(const fs::path& folder,
                           const std::function<void(std::string_view)>& say_waiting);

// Paths are relative to the class's folder, whose lock the caller must hold.
class OwnFiles {
 public:
  explicit OwnFiles(fs::path folder);

  void write(const fs::path& file, std::string_view content);
  // Deletes the files in `subfolder` that an earlier run wrote, and this one has not.
  void delete_stale(const fs::path& subfolder) const;
  // Moves a file or a folder below history/edited.
  void set_aside(const fs::path& path);

  // What was set aside, and where it is now.
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

 private:
  [[nodiscard]] bool is_as_written(const fs::path& file) const;

  fs::path folder_;
  std::set<std::string> log_;
  // False for a folder of format 1, which kept no log of the files that gpulab wrote.
  bool knows_own_files_;
  std::set<fs::path> written_now_;
  fs::path aside_;
  std::vector<std::string> notices_;
};

}  // namespace gpulab::classroom

#include "classroom/own_files.hpp"

#include <fmt/format.h>

#include <fstream>

#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

constexpr const char* log_name = ".written";

std::string log_line(const fs::path& file, std::string_view content) {
  return digest(file.string() + "\n" + digest(content)).substr(0, 32);
}

}  // namespace

fs::path open_class_folder(const fs::path& folder) {
  if (fs::exists(folder) && !fs::is_directory(folder))
    throw UsageError(folder.string() + " is a file. Name a folder.");
  if (fs::create_directories(folder)) close_to_others(folder);
  const bool is_ours = fs::exists(folder / ".lock") || fs::exists(folder / "class.json");
  for (const char* name : {"submissions", "feedback", "results", "gradebook.csv", ".unpacked"}) {
    if (is_ours || !fs::exists(folder / name)) continue;
    throw UsageError(
        fmt::format("{} is not gpulab's, and would be written over. Give --out a new folder.",
                    (folder / name).string()));
  }
  // The folder itself may be somebody's home, or shared on purpose, so it stays as it is.
  for (const std::string& name : split("submissions results errors feedback history collected "
                                       "slurm export gradebook.csv class.json class.html "
                                       "similar.html audit.csv .slip-days .proposed")) {
    if (fs::exists(folder / name)) close_to_others(folder / name);
  }
  return folder;
}

FileLock lock_class_folder(const fs::path& folder,
                           const std::function<void(std::string_view)>& say_waiting) {
  return FileLock(folder / ".lock", [&] { say_waiting("Waiting for another run on this folder"); });
}

OwnFiles::OwnFiles(fs::path folder)
    : folder_(std::move(folder)),
      knows_own_files_(fs::exists(folder_ / log_name) || !fs::exists(folder_ / "class.json")) {
  if (!fs::exists(folder_ / log_name)) return;
  for (std::string& line : split(read_file(folder_ / log_name))) log_.insert(std::move(line));
}

bool OwnFiles::is_as_written(const fs::path& file) const {
  return fs::is_regular_file(fs::symlink_status(folder_ / file)) &&
         log_.contains(log_line(file, read_file(folder_ / file)));
}

void OwnFiles::write(const fs::path& file, std::string_view content) {
  // The log comes first, so that a run that is killed leaves no file that is not in it.
  if (const auto [line, is_new] = log_.insert(log_line(file, content)); is_new) {
    std::ofstream log(folder_ / log_name, std::ios::app);
    log << *line << '\n' << std::flush;
    checked(log ? 0 : -1, ("writing " + (folder_ / log_name).string()).c_str());
  }
  if (fs::exists(folder_ / file) && !is_as_written(file)) set_aside(file);
  replace_private_file(folder_ / file, content);
  written_now_.insert(file);
}

void OwnFiles::delete_stale(const fs::path& subfolder) const {
  if (!fs::is_directory(folder_ / subfolder)) return;
  for (const fs::path& found : fs::directory_iterator(folder_ / subfolder)) {
    const fs::path file = subfolder / found.filename();
    if (!written_now_.contains(file) && is_as_written(file)) fs::remove(found);
  }
}

void OwnFiles::set_aside(const fs::path& path) {
  for (int number = 1; aside_.empty(); ++number) {
    const fs::path place = folder_ / "history/edited" / std::to_string(number);
    if (!fs::exists(place)) aside_ = place;
  }
  make_private_folder((aside_ / path).parent_path());
  fs::rename(folder_ / path, aside_ / path);
  if (!knows_own_files_) return;
  notices_.push_back(fmt::format(
      "{} was changed by hand, and gpulab has written it again. The changed one is now {}.",
      path.string(), (aside_ / path).lexically_relative(folder_).string()));
}

}  // namespace gpulab::classroom

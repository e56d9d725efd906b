#include "support/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "protocol/channel.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab {

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  checked(file ? 0 : -1, ("reading " + path.string()).c_str());
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

std::string read_file_if_any(const fs::path& path) {
  return fs::exists(path) ? read_file(path) : "";
}

void write_file(const fs::path& path, std::string_view content) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << content << std::flush;
  checked(file ? 0 : -1, ("writing " + path.string()).c_str());
}

void replace_file(const fs::path& path, std::string_view content,
                  std::optional<fs::perms> permissions) {
  std::error_code missing;
  if (fs::file_size(path, missing) == content.size() && read_file(path) == content) return;
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  const std::string doing = "writing " + path.string();
  const fs::path draft = path.parent_path() / (".draft-" + std::to_string(random_number()));
  const Descriptor file(checked(
      ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions ? 0600 : 0666),
      doing.c_str()));
  if (!protocol::write_all(file.get(), content) ||
      (permissions && ::fchmod(file.get(), static_cast<mode_t>(*permissions)) != 0) ||
      ::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    checked(-1, doing.c_str());
  }
}

void replace_private_file(const fs::path& path, std::string_view content) {
  make_private_folder(path.parent_path());
  replace_file(path, content, fs::perms::owner_read | fs::perms::owner_write);
}

void append_to_file(const fs::path& path, std::string_view text) {
  const std::string doing = "writing " + path.string();
  const Descriptor file(checked(
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), doing.c_str()));
  const std::uintmax_t size = fs::file_size(path);
  if (protocol::write_all(file.get(), text) && ::fsync(file.get()) == 0) return;
  const int cause = errno;
  fs::resize_file(path, size);
  errno = cause;
  checked(-1, doing.c_str());
}

void sync_folder(const fs::path& path) {
  const std::string doing = "writing " + path.string();
  const Descriptor folder(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), doing.c_str()));
  // Some file systems have no such operation.
  if (::fsync(folder.get()) != 0 && errno != EINVAL) checked(-1, doing.c_str());
}

void make_private_folder(const fs::path& path) {
  if (path.empty() || fs::is_directory(path)) return;
  make_private_folder(path.parent_path());
  if (::mkdir(path.c_str(), S_IRWXU) != 0 && !fs::is_directory(path))
    checked(-1, ("creating " + path.string()).c_str());
}

void close_to_others(const fs::path& path) {
  constexpr fs::perms others = fs::perms::group_all | fs::perms::others_all;
  if ((fs::status(path).permissions() & others) != fs::perms::none)
    fs::permissions(path, others, fs::perm_options::remove);
}

FileSet read_folder(const fs::path& folder, const std::string& prefix) {
  FileSet files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    files[prefix + entry.path().lexically_relative(folder).string()] = read_file(entry.path());
  }
  return files;
}

std::vector<fs::path> folders_with(const fs::path& parent, const std::string& marker) {
  std::vector<fs::path> folders;
  if (!fs::is_directory(parent)) return folders;
  for (const auto& entry : fs::directory_iterator(parent)) {
    if (fs::exists(entry.path() / marker)) folders.push_back(entry.path());
  }
  std::ranges::sort(folders);
  return folders;
}

bool is_readable_file(const fs::path& path) {
  std::error_code unreachable;
  return fs::is_regular_file(path, unreachable) && ::access(path.c_str(), R_OK) == 0;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::optional<fs::path> find_program(const std::string& name, std::vector<std::string> more,
                                     bool keep_name) {
  const std::vector<std::string> path = split(environment_variable("PATH"), ":");
  more.insert(more.begin(), path.begin(), path.end());
  for (const fs::path folder : more) {
    std::error_code error;
    fs::path program = fs::canonical(folder / name, error);
    // ccache's stand-ins for compilers need a home folder, which a sandbox does not have.
    if (!error && ::access(program.c_str(), X_OK) == 0 && program.filename() != "ccache") {
      return keep_name ? fs::canonical(folder) / name : program;
    }
  }
  return std::nullopt;
}

fs::path user_folder(const std::string& variable, const std::string& below_home) {
  if (const fs::path base = environment_variable(variable); !base.empty()) return base / "gpulab";
  const fs::path home = environment_variable("HOME");
  if (home.empty()) {
    throw GraderError("Neither HOME nor " + variable +
                      " is set. Set one of them to a folder that you can write.");
  }
  return home / below_home / "gpulab";
}

FileLock::FileLock(const fs::path& path, const std::function<void()>& before_waiting)
    : file_(checked(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666),
                    ("opening " + path.string()).c_str())) {
  // Some network file systems have no locks. Every write is atomic, so that only wastes work.
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  before_waiting();
  while (::flock(file_.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = parent / "gpulab-XXXXXX";
  checked(::mkdtemp(name.data()) != nullptr ? 0 : -1, "creating a temporary folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gpulab

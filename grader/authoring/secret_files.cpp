#include "authoring/secret_files.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "execution/problem_maker.hpp"
#include "support/errors.hpp"

namespace gpulab::authoring {
namespace {

using Paths = std::set<std::string>;

class WatchedCopy {
 public:
  explicit WatchedCopy(const FileSet& files)
      : events_(checked(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "watching a lab's files")) {
    std::set<fs::path> folders;
    for (const auto& [name, content] : files) {
      write_file(root_.path() / name, content);
      folders.insert(fs::path(name).parent_path());
    }
    for (const fs::path& folder : folders) {
      const int watch =
          ::inotify_add_watch(events_.get(), (root_.path() / folder).c_str(), IN_OPEN);
      folders_[checked(watch, "watching a lab's files")] = folder;
    }
  }

  [[nodiscard]] const fs::path& root() const { return root_.path(); }

  // Adds the files that have been opened since the last call.
  void add_opened(Paths& opened) const {
    std::vector<char> buffer(1U << 16U);
    for (ssize_t size = 0; (size = ::read(events_.get(), buffer.data(), buffer.size())) > 0;) {
      for (const char* next = buffer.data(); next < buffer.data() + size;) {
        inotify_event event{};
        std::memcpy(&event, next, sizeof event);
        if ((event.mask & IN_Q_OVERFLOW) != 0)
          throw GraderError("A case opens too many files to tell which of them are secret.");
        if (event.len > 0 && (event.mask & IN_ISDIR) == 0)
          opened.insert(folders_.at(event.wd) / (next + sizeof event));
        next += sizeof event + event.len;
      }
    }
  }

 private:
  TemporaryFolder root_;
  Descriptor events_;
  std::map<int, fs::path> folders_;  // By watch.
};

class WorkingFolder {
 public:
  explicit WorkingFolder(const fs::path& folder) { fs::current_path(folder); }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;
  ~WorkingFolder() {
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }

 private:
  fs::path before_ = fs::current_path();
};

Paths files_read_by(const std::vector<course::Case>& cases, const execution::ProblemMaker& maker,
                    const WatchedCopy& copy) {
  // A container may not let the plug-in's thread enter the copy by itself.
  const WorkingFolder in_copy(copy.root());
  Paths opened;
  for (const course::Case& test_case : cases) {
    try {
      (void)maker.make_in(copy.root(), test_case, execution::public_seed);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The case also needs a file from elsewhere in the course, which is not given out anyway.
    }
    copy.add_opened(opened);
  }
  return opened;
}

bool has_any_within(const Paths& files, const fs::path& folder) {
  return std::ranges::any_of(files, [&](const fs::path& file) { return is_within(file, folder); });
}

}  // namespace

std::set<std::string> secret_files(const execution::HostContext& host,
                                   const course::Assignment& assignment, const FileSet& files) {
  std::vector<course::Case> hidden;
  std::vector<course::Case> shown;
  for (const course::Case& test_case : assignment.cases)
    (test_case.secret ? hidden : shown).push_back(test_case);
  if (hidden.empty()) return {};
  // A student's own check runs these too.
  for (const course::TimedCase& timed : assignment.timed_cases) shown.push_back(timed.timed);

  const execution::ProblemMaker maker(host, assignment);
  const WatchedCopy copy(files);
  const Paths read_in_secret = files_read_by(hidden, maker, copy);
  if (read_in_secret.empty()) return {};
  const Paths read_in_public = files_read_by(shown, maker, copy);

  Paths secret;
  for (const auto& [name, content] : files) {
    // datasets/ID and assignments/ID themselves hold other things too.
    const fs::path folder = fs::path(name).parent_path();
    const bool in_secret_folder = std::distance(folder.begin(), folder.end()) > 2 &&
                                  has_any_within(read_in_secret, folder) &&
                                  !has_any_within(read_in_public, folder);
    if (in_secret_folder || (read_in_secret.contains(name) && !read_in_public.contains(name)))
      secret.insert(name);
  }
  return secret;
}

}  // namespace gpulab::authoring

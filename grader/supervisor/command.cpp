#include "supervisor/command.hpp"

#include <fcntl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

#include "protocol/channel.hpp"
#include "supervisor/confine.hpp"
#include "support/affinity.hpp"
#include "support/descriptor.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpulab::supervisor {
namespace {

void lower_limit(int resource, rlim_t value) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_max);
  ::setrlimit(resource, &limit);
}

// Returns only if the command could not be run.
void exec_command(const protocol::Job& job, const fs::path& work, bool alone, uid_t user) {
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_FSIZE, job.limits.disk_bytes);
  lower_limit(RLIMIT_NOFILE, 1024);
  // The kernel's limit is a little above the job's, so that the supervisor sees the job's limit
  // passed, and can say so.
  if (alone || job.confinement.own_user) lower_limit(RLIMIT_NPROC, job.limits.threads + 8);
  if (job.limits.pinned_cores > 0) keep_to(first_allowed_cores(job.limits.pinned_cores));
  if (job.limits.has_fixed_addresses) ::personality(ADDR_NO_RANDOMIZE);
  if (!confine(job.confinement, work, user)) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // A change of user clears it.

  ::clearenv();
  for (const auto& [name, value] : job.environment) {
    ::setenv(name.c_str(), replace_all(value, protocol::work_placeholder, work.string()).c_str(),
             1);
  }
  std::vector<std::string> words = job.arguments;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  ::execvp(arguments[0], arguments.data());
}

}  // namespace

void place_files(const protocol::Job& job, const fs::path& work) {
  fs::create_directories(work);
  fs::current_path(work);
  for (const auto& [name, content] : job.files) {
    write_file(name, content);
    fs::permissions(name, fs::perms::owner_all);
  }
  if (job.confinement.own_user) change_owner(work.parent_path(), command_user(job.confinement));
}

pid_t start_command(const protocol::Job& job, const fs::path& work, bool alone) {
  const uid_t user = command_user(job.confinement);
  // The child's end closes when the command starts; if it does not start, errno comes through.
  auto [ours, theirs] = socket_pair();
  const pid_t child = checked(::fork(), "starting a process");
  if (child == 0) {
    exec_command(job, work, alone, user);
    protocol::send_message(theirs.get(), errno);
    ::_exit(127);
  }
  theirs = {};
  if (const auto error = protocol::receive_message<int>(ours.get())) {
    throw std::system_error(*error, std::generic_category(), "running " + job.arguments.at(0));
  }
  return child;
}

protocol::FileSet collect_files(const protocol::Job& job, const fs::path& work) {
  protocol::FileSet files;
  std::uint64_t room = job.limits.disk_bytes;
  std::error_code error;  // The command may have left anything behind; take what can be read.
  for (fs::recursive_directory_iterator entry(work, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().lexically_relative(work);
    const auto wanted = [&](const std::string& start) { return name.starts_with(start); };
    if (std::ranges::none_of(job.collect, wanted) ||
        !fs::is_regular_file(entry->symlink_status(error))) {
      continue;
    }
    const Descriptor file(::open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    // A file that the command does not own is a hard link to something that it could not read.
    struct stat status{};
    if (file.get() < 0 || ::fstat(file.get(), &status) != 0 ||
        status.st_uid != command_user(job.confinement) || protocol::size_of(file.get()) > room) {
      continue;
    }
    room -= (files[name] = protocol::read_from(file.get())).size();
  }
  return files;
}

}  // namespace gpulab::supervisor

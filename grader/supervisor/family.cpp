#include "supervisor/family.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

namespace gpulab::supervisor {
namespace {

struct CloseFolder {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

// Tasks end while they are being listed; those are left out.
std::vector<Task> tasks_in(const std::string& folder) {
  std::vector<Task> tasks;
  const std::unique_ptr<DIR, CloseFolder> listing(::opendir(folder.c_str()));
  if (!listing) return tasks;
  while (const dirent* entry = ::readdir(listing.get())) {
    if (entry->d_name[0] < '1' || entry->d_name[0] > '9') continue;
    std::string line;
    std::getline(std::ifstream(folder + "/" + entry->d_name + "/stat"), line, '\0');
    // The name, in parentheses, may hold anything. What follows it starts with field 3 of proc(5).
    std::istringstream rest(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
    if (fields.size() < 22) continue;
    const auto field = [&](std::size_t number) { return std::stoull(fields[number - 3]); };
    tasks.push_back({
        .id = std::stoi(entry->d_name),
        .parent = static_cast<pid_t>(field(4)),
        .state = fields[0][0],
        .cpu_seconds = static_cast<double>(field(14) + field(15)) /
                       static_cast<double>(::sysconf(_SC_CLK_TCK)),
        .threads = static_cast<std::uint32_t>(field(20)),
        .resident_bytes = field(24) * static_cast<std::uint64_t>(::getpagesize()),
    });
  }
  return tasks;
}

}  // namespace

std::vector<Task> descendants() {
  std::multimap<pid_t, Task> by_parent;
  for (const Task& task : tasks_in("/proc")) by_parent.emplace(task.parent, task);

  std::vector<Task> family;
  const auto adopt_children_of = [&](pid_t parent) {
    while (auto child = by_parent.extract(parent)) family.push_back(child.mapped());
  };
  adopt_children_of(::getpid());
  // NOLINTNEXTLINE(modernize-loop-convert): the family grows as it is walked.
  for (std::size_t i = 0; i < family.size(); ++i) adopt_children_of(family[i].id);
  return family;
}

std::vector<Task> threads_of(const std::vector<Task>& processes) {
  std::vector<Task> threads;
  for (const Task& process : processes) {
    for (Task thread : tasks_in("/proc/" + std::to_string(process.id) + "/task")) {
      thread.parent = process.id;
      threads.push_back(thread);
    }
  }
  return threads;
}

std::chrono::nanoseconds cpu_time_of(const std::vector<Task>& processes) {
  std::chrono::nanoseconds sum{};
  for (const Task& process : processes) {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(process.id, &clock) == 0) ::clock_gettime(clock, &used);
    sum += std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
  }
  return sum;
}

std::uint64_t bytes_in_memory_files(const std::vector<Task>& processes) {
  constexpr std::uint64_t block_bytes = 512;
  std::set<ino_t> seen;
  std::uint64_t sum = 0;
  for (const Task& process : processes) {
    std::error_code gone;
    for (std::filesystem::directory_iterator
             open("/proc/" + std::to_string(process.id) + "/fd", gone),
         end;
         !gone && open != end; open.increment(gone)) {
      struct stat file{};
      if (std::filesystem::read_symlink(*open, gone).native().starts_with("/memfd:") &&
          ::stat(open->path().c_str(), &file) == 0 && seen.insert(file.st_ino).second) {
        sum += static_cast<std::uint64_t>(file.st_blocks) * block_bytes;
      }
    }
  }
  return sum;
}

void signal_all(const std::vector<Task>& processes, int signal) {
  for (const Task& process : processes) ::kill(process.id, signal);
}

bool stop_all(const std::vector<Task>& processes) {
  const bool stopped = std::ranges::all_of(threads_of(processes), [](const Task& thread) {
    return std::string_view("TtZX").find(thread.state) != std::string_view::npos;
  });
  signal_all(processes, SIGSTOP);
  return stopped;
}

void kill_descendants() {
  while (true) {
    signal_all(descendants(), SIGKILL);
    pid_t reaped = 0;
    while ((reaped = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    if (reaped < 0 && errno == ECHILD) return;
    ::usleep(1000);
  }
}

}  // namespace gpulab::supervisor

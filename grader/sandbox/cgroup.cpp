#include "sandbox/cgroup.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "support/affinity.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::sandbox {
namespace {

constexpr const char* cgroup_root = "/sys/fs/cgroup";
constexpr const char* graders_cgroup = "gpulab-grader";

bool write_setting(const fs::path& file, std::string_view value) {
  const Descriptor setting(::open(file.c_str(), O_WRONLY | O_CLOEXEC));
  return ::write(setting.get(), value.data(), value.size()) >= 0;
}

// Empty unless only version 2 is in use. The root of a container's cgroups is not gpulab's.
fs::path own_cgroup() {
  const std::string text = read_file_if_any("/proc/self/cgroup");
  constexpr std::string_view prefix = "0::/";
  if (!text.starts_with(prefix) || trim(text) == prefix) return {};
  return fs::path(cgroup_root) / trim(text).substr(prefix.size());
}

// systemd has set this attribute since version 251.
bool is_marked_as_delegated(const fs::path& cgroup) {
  char value = 0;
  return ::getxattr(cgroup.c_str(), "user.delegate", &value, 1) == 1 && value == '1';
}

// The supervisor allows the limit for resident memory, and again for memory files. The working
// folder is in memory too, and so is the copy of it that is returned.
std::uint64_t most_memory_bytes(const protocol::Limits& limits) {
  constexpr std::uint64_t spare_bytes = 256U << 20U;
  return (2 * limits.memory_bytes) + (2 * limits.disk_bytes) + spare_bytes;
}

}  // namespace

std::optional<fs::path> delegated_cgroup() {
  fs::path own = own_cgroup();
  if (own.filename() == graders_cgroup) return own.parent_path();
  // If another process is there, then the cgroup may have been delegated to that one.
  if (own.empty() || !is_marked_as_delegated(own) ||
      trim(read_file_if_any(own / "cgroup.procs")) != std::to_string(::getpid()))
    return std::nullopt;

  // Before Linux 6.2, a change of cpuset undoes a choice of cores, such as taskset's.
  const Cores cores = allowed_cores();
  std::error_code refused;
  fs::create_directory(own / graders_cgroup, refused);
  if (!write_setting(own / graders_cgroup / "cgroup.procs", "0")) return std::nullopt;
  for (const char* controller : {"+cpuset", "+memory", "+pids"})
    write_setting(own / "cgroup.subtree_control", controller);  // Not all may be delegated.
  keep_to(cores);
  return own;
}

std::vector<std::string> controllers_below(const fs::path& cgroup) {
  return split(read_file_if_any(cgroup / "cgroup.subtree_control"));
}

Cgroup::Cgroup(const fs::path& delegated, const protocol::Limits& limits)
    : folder_(delegated / fmt::format("gpulab-job-{:016x}", random_number())) {
  // More than the supervisor allows, so that it sees the limit passed, and can say so.
  constexpr std::uint32_t spare_threads = 16;
  const Cores cores =
      limits.pinned_cores == 0 ? allowed_cores() : first_allowed_cores(limits.pinned_cores);
  const std::map<std::string, std::string> settings{
      {"memory.max", std::to_string(most_memory_bytes(limits))},
      {"memory.swap.max", "0"},
      {"pids.max", std::to_string(limits.threads + spare_threads)},
      {"cpuset.cpus", fmt::format("{}", fmt::join(cores, ","))}};
  checked(::mkdir(folder_.c_str(), 0755), "making a cgroup");
  for (const auto& [name, value] : settings) write_setting(folder_ / name, value);
  entrance_ = Descriptor(::open((folder_ / "cgroup.procs").c_str(), O_WRONLY | O_CLOEXEC));
}

Cgroup::~Cgroup() {
  constexpr int most_tries = 2000;
  for (int tries = 0; ::rmdir(folder_.c_str()) != 0 && errno == EBUSY && tries < most_tries;
       ++tries) {
    write_setting(folder_ / "cgroup.kill", "1");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool Cgroup::ran_out_of_memory() const {
  return std::ranges::any_of(
      lines_of(read_file_if_any(folder_ / "memory.events")),
      [](const std::string& line) { return line.starts_with("oom ") && line != "oom 0"; });
}

}  // namespace gpulab::sandbox

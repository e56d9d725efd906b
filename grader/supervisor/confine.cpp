#include "supervisor/confine.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/landlock.hpp"

namespace gpulab::supervisor {
namespace {

// The kernel's landlock_ruleset_attr. Older headers have only its first members.
struct Ruleset {
  std::uint64_t files = 0;
  std::uint64_t network = 0;
  std::uint64_t scopes = 0;
};

constexpr std::uint64_t to_read =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr std::uint64_t to_truncate = 1U << 14U;
constexpr std::uint64_t to_write = to_read | LANDLOCK_ACCESS_FS_WRITE_FILE | to_truncate;
constexpr std::uint64_t to_bind_and_connect = 3;
constexpr std::uint64_t to_signal_and_use_abstract_sockets = 3;

// Every right that this kernel's Landlock can refuse. Versions 2 and 3 each added one to the first
// 13.
Ruleset refusable_rights(bool sockets) {
  const long version = landlock_version();
  return {(std::uint64_t{1} << (12 + std::clamp(version, 1L, 3L))) - 1,
          version >= 4 && !sockets ? to_bind_and_connect : 0,
          version >= 6 ? to_signal_and_use_abstract_sockets : 0};
}

bool apply_landlock(const protocol::Confinement& confinement, const fs::path& work) {
  const Ruleset all = refusable_rights(confinement.sockets);
  const Descriptor rules(
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, &all, sizeof all, 0)));
  bool done = rules.get() >= 0;
  const auto allow = [&](const fs::path& path, std::uint64_t access) {
    const Descriptor place(::open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!done || place.get() < 0) return;
    if (!fs::is_directory(path)) access &= ~std::uint64_t{LANDLOCK_ACCESS_FS_READ_DIR};
    const landlock_path_beneath_attr rule{access & all.files, place.get()};
    done = ::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
  };
  for (const std::string& path : confinement.readable) allow(path, to_read);
  for (const std::string& path : confinement.writable) allow(path, to_write);
  allow(work, all.files);
  return done && ::syscall(SYS_landlock_restrict_self, rules.get(), 0) == 0;
}

// Any process may change the resource limits of another process of the same user. With no
// descriptors left, the supervisor could not even list the processes that it must stop. So a
// seccomp filter refuses that call. A kernel without seccomp goes unprotected.
void refuse_others_limits() {
#ifdef __x86_64__
  constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#else
  constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#endif
  constexpr std::uint32_t first_x32_call = 1U << 30U;
  constexpr std::uint16_t load = BPF_LD | BPF_W | BPF_ABS;
  constexpr std::uint16_t if_equal = BPF_JMP | BPF_JEQ;
  // A jump's two numbers are how many steps to skip if it holds, and if it does not.
  std::array<sock_filter, 9> steps{{
      {load, 0, 0, offsetof(seccomp_data, arch)},
      {if_equal, 0, 6, architecture},
      {load, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JGE, 4, 0, first_x32_call},
      {if_equal, 0, 2, SYS_prlimit64},
      {load, 0, 0, offsetof(seccomp_data, args)},
      {if_equal, 0, 1, 0},  // Process 0 is the caller.
      {BPF_RET, 0, 0, SECCOMP_RET_ALLOW},
      {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | EPERM},
  }};
  const sock_fprog filter{steps.size(), steps.data()};
  // Without that flag, older kernels slow a filtered program down.
  ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}

}  // namespace

// From a range that systems leave unused, and that a container's 65,536 ids include. Jobs that run
// at once have different supervisors, so they cannot reach one another's processes or folders.
uid_t command_user(const protocol::Confinement& confinement) {
  return confinement.own_user ? 40000 + (static_cast<uid_t>(::getpid()) % 20000) : ::geteuid();
}

void change_owner(const fs::path& folder, uid_t user) {
  const auto give = [&](const fs::path& path) {
    checked(::lchown(path.c_str(), user, user), "giving a job's files to its user");
  };
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) give(path);
  give(folder);
}

bool confine(const protocol::Confinement& confinement, const fs::path& work, uid_t user) {
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return false;
  refuse_others_limits();
  if (confinement.landlock && !apply_landlock(confinement, work)) return false;
  return !confinement.own_user ||
         (::setgroups(0, nullptr) == 0 && ::setgid(user) == 0 && ::setuid(user) == 0);
}

}  // namespace gpulab::supervisor

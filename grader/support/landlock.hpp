// Whether the kernel has Landlock, with which a process can give up its own access to files.
#pragma once

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gpulab {

// Below 1 if the kernel has none, or a container's system-call filter hides it.
inline long landlock_version() {
  return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

}  // namespace gpulab

// Keeps a command away from the supervisor. Where there are no namespaces, it also confines the
// command with a separate user, Landlock, or both.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "protocol/supervision.hpp"

namespace gpulab::supervisor {

// Whom the command runs as. Call it in the supervisor's own process.
uid_t command_user(const protocol::Confinement& confinement);

// Makes a folder, and all in it, that user's.
void change_owner(const std::filesystem::path& folder, uid_t user);

// In the command's process, just before it starts. False, with errno set, if any part failed.
bool confine(const protocol::Confinement& confinement, const std::filesystem::path& work,
             uid_t user);

}  // namespace gpulab::supervisor

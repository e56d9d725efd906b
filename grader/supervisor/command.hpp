// Prepares a job's folder, starts its command, and collects the files that the job asks for.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "protocol/supervision.hpp"

namespace gpulab::supervisor {

// Writes the job's files into `work`, and goes there.
void place_files(const protocol::Job& job, const std::filesystem::path& work);

// Throws if it cannot.
// `alone` says that the user id has no other processes, so that the kernel can count them.
pid_t start_command(const protocol::Job& job, const std::filesystem::path& work, bool alone);

// Plain files only, and no more than the job's disk limit.
protocol::FileSet collect_files(const protocol::Job& job, const std::filesystem::path& work);

}  // namespace gpulab::supervisor

// Runs one worker process. A course's plug-in is loaded only there, never in the server.
#pragma once

#include <chrono>

#include "support/files.hpp"

namespace gpulab::server {

enum class WorkerEnd : std::uint8_t {
  succeeded,
  refused,  // It exited with the status for bad usage. Its log has the reason.
  failed,
  crashed,
  timed_out,
  stopped,
};

// Returns when the process has ended. It is killed at the time limit, as soon as `should_stop`
// says so, and when the server dies.
WorkerEnd run_worker(std::vector<std::string> words, const fs::path& log,
                     std::chrono::seconds limit, const std::function<bool()>& should_stop);

}  // namespace gpulab::server

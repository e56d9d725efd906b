// The `execution` module: builds a program, runs it on a test case, and times it.
//
// Every compiler and every program runs in the sandbox. This module reports what happened, and
// leaves it to `stages` to decide whose fault that was. It never takes the machine lock itself: it
// asks the scheduler for a turn, through HostContext::wait_for_turn.
//
// Start with LabBuilder (lab_builder.hpp), which compiles, and Runner (runner.hpp), which runs.
#pragma once

#include <functional>
#include <stop_token>

#include "model/finding.hpp"
#include "model/measurements.hpp"
#include "sandbox/machine_lock.hpp"
#include "sandbox/sandbox.hpp"
#include "support/installation.hpp"

namespace gpulab::execution {

using model::Device;
using model::DeviceTime;
using model::Lines;
using model::MedianInterval;
using model::SourceLine;

// Permission to use the machine, for as long as it lives. A thread must not wait for a second turn
// while it holds one. So do not compile anything, or start a Runner, while a Runner is alive.
using Turn = sandbox::MachineLock;

// What every build and run on this machine shares.
struct HostContext {
  Installation installation;
  sandbox::Sandbox sandbox;
  fs::path cache;  // Holds only the course's own code, compiled. It can be deleted at any time.
  unsigned jobs = 1;
  std::size_t device_number = 0;  // Which device to use, if the host has several of one kind.
  std::size_t problem_cache_bytes = 32U << 20U;  // For each lab and device.
  std::function<void(std::string_view doing)> progress = [](std::string_view) {};
  // Called with the reason whenever the work has to wait, even if no progress is shown.
  std::function<void(std::string_view reason)> waiting = [](std::string_view) {};
  // Called with a grading's first finding, while its other stages are still to run.
  std::function<void(const model::Finding&)> found = [](const model::Finding&) {};

  // jobs::Scheduler sets these two. Waiting throws Cancelled if the scheduler is told to stop.
  std::function<Turn(sandbox::Use)> wait_for_turn;
  std::stop_token stop;

  // A copy for one of several gradings that run at once. It has a share of the jobs, and shows no
  // progress.
  [[nodiscard]] HostContext for_one_of(std::size_t gradings) const;

  // Returns the files that `make` returns, and keeps them under `key` for the next time. Nothing
  // is kept if `make` throws. Others who want the same key wait, so call this without a turn.
  FileSet cached(std::string_view key, const std::function<FileSet()>& make) const;
};

// The sandbox hides the course, gpulab's own labs, the cache, the user's home and `also_hidden`.
HostContext open_host(const Installation& installation, const fs::path& course,
                      sandbox::Isolation isolation, std::vector<fs::path> also_hidden = {});

}  // namespace gpulab::execution

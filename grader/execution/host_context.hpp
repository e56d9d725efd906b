// What every build and run on this machine shares.
#pragma once

#include <functional>
#include <string_view>

#include "sandbox/machine_lock.hpp"
#include "sandbox/sandbox.hpp"
#include "support/installation.hpp"

namespace gpulab::execution {

struct HostContext {
  Installation installation;
  sandbox::Sandbox sandbox;
  fs::path cache;  // Holds only the course's own code, compiled. It can be deleted at any time.
  unsigned jobs = 1;
  std::size_t device_number = 0;  // Which to use, where the host has several of a kind.
  std::function<void(std::string_view doing)> progress = [](std::string_view) {};
  // Told what is being waited for, even where no progress is shown.
  std::function<void(std::string_view reason)> waiting = [](std::string_view) {};

  [[nodiscard]] sandbox::MachineLock lock_machine(sandbox::Use use) const;

  // For one of so many gradings that run at once. It has its share of the jobs, and shows no
  // progress.
  [[nodiscard]] HostContext for_one_of(std::size_t gradings) const;

  // The files that `make` gave for this key, now or earlier. If it throws, nothing is kept. Whoever
  // wants them meanwhile waits, so call it without the machine lock.
  FileSet cached(std::string_view key, const std::function<FileSet()>& make) const;
};

// Its sandbox hides the course, the kit, the cache, the user's home and `also_hidden`.
HostContext open_host(const Installation& installation, const fs::path& course,
                      sandbox::Isolation isolation, std::vector<fs::path> also_hidden = {});

}  // namespace gpulab::execution

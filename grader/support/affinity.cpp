#include "support/affinity.hpp"

#include <sched.h>

#include <algorithm>

namespace gpulab {

Cores allowed_cores() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  Cores cores;
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

unsigned available_cores() { return std::max(static_cast<unsigned>(allowed_cores().size()), 1U); }

Cores first_allowed_cores(std::size_t count) {
  Cores cores = allowed_cores();
  cores.resize(std::min(cores.size(), count));
  return cores;
}

void keep_to(const Cores& cores) {
  cpu_set_t chosen{};
  for (const std::size_t core : cores) CPU_SET(core, &chosen);
  ::sched_setaffinity(0, sizeof chosen, &chosen);
}

void keep_to_share_of_cores(std::size_t share, std::size_t shares) {
  const Cores all = allowed_cores();
  Cores chosen;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i * shares / all.size() == share) chosen.push_back(all[i]);
  }
  keep_to(chosen);
}

}  // namespace gpulab

// The levels of isolation, and how a command is isolated where there are no namespaces.
//
// In a container, bubblewrap cannot start, but there are two other protections. A separate user
// keeps the command from the grader's process, and from folders that are closed to other users.
// Landlock keeps it from every path that bubblewrap would not show.
#pragma once

#include "sandbox/view.hpp"
#include "support/enum_names.hpp"

namespace gpulab::sandbox {

enum class Isolation : std::uint8_t {
  bubblewrap,
  limits_only,
  user_and_landlock,
  own_user,
  landlock,
};

constexpr auto names_of(Isolation /*tag*/) {
  return std::array{"bubblewrap", "limits-only", "container-user-landlock", "container-user",
                    "container-landlock"};
}

inline bool is_container(Isolation isolation) { return isolation > Isolation::limits_only; }

// The strongest of the three container levels that this process can have. Throws GraderError if it
// can have none.
Isolation container_isolation();

// If a command at this level could read a hidden folder: says which folder, and how to close it.
std::optional<std::string> exposure(Isolation isolation, const std::vector<fs::path>& hidden);

protocol::Confinement confinement_for(Isolation isolation, const View& view,
                                      const std::vector<fs::path>& hidden);

}  // namespace gpulab::sandbox

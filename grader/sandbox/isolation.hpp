// How well a command is shut in, and what that takes where there are no namespaces.
//
// In a container, bubblewrap cannot start, but there are two other fences. A user of the command's
// own keeps it from the grader's process, and from folders that are closed to others. Landlock
// keeps it from every path that bubblewrap would not show.
#pragma once

#include "sandbox/view.hpp"

namespace gpulab::sandbox {

enum class Isolation : std::uint8_t {
  bubblewrap,
  limits_only,
  user_and_landlock,
  own_user,
  landlock,
};

constexpr std::string_view isolation_names =
    "bubblewrap limits-only container-user-landlock container-user container-landlock";
std::string name_of(Isolation isolation);

inline bool is_container(Isolation isolation) { return isolation > Isolation::limits_only; }

// The best of those three that this process can have. Throws GraderError if it can have none.
Isolation container_isolation();

// If a hidden folder is open to a command at this level: which, and how to close it.
std::optional<std::string> exposure(Isolation isolation, const std::vector<fs::path>& hidden);

protocol::Confinement confinement_for(Isolation isolation, const View& view,
                                      const std::vector<fs::path>& hidden);

}  // namespace gpulab::sandbox

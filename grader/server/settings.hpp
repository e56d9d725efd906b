// What `gpulab serve` and `gpulab invite` tell the server's program, which they become.
//
// That is a program of its own, so that gpulab and its packages need no library for HTTP or SQL.
#pragma once

#include <nlohmann/json.hpp>

#include "support/json_optional.hpp"

namespace gpulab::server {

struct ServeSettings {
  std::string term;
  std::string course;
  std::string listen;
  std::string url;           // Where students reach the server, if that is not `listen`.
  std::string proxy_secret;  // The file that holds it. Empty if no proxy signs users in.
  std::optional<std::string> backend;
  std::vector<std::string> worker_options;  // Passed on to `gpulab job`.
  unsigned workers = 1;
  unsigned gradings_at_a_time = 1;
  std::uint64_t job_seconds = 0;  // A worker is stopped after this long.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ServeSettings, term, course, listen, url, proxy_secret, backend,
                                   worker_options, workers, gradings_at_a_time, job_seconds)

struct InviteSettings {
  std::string term;
  std::vector<std::string> names;
  bool as_staff = false;
  bool as_marker = false;
  bool revokes = false;
  std::string url;
  std::string json_file;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InviteSettings, term, names, as_staff, as_marker, revokes, url,
                                   json_file)

// These return when the server is told to stop, or when the invitations are written.
void run_server(const ServeSettings& settings);
void run_invite(const InviteSettings& settings);

}  // namespace gpulab::server

// The `server` module: the course's web pages and API, its accounts and its queue.
//
// It adds no second grader. Its workers are gpulab processes that submit the usual requests, and
// write the usual class folders. No course's plug-in and no student's code runs in this process.
//
// Start with routes.cpp, which lists every route and who may use it. site.cpp applies that table to
// each request. grading_service.hpp follows a job from its upload to its result, and
// live_class.hpp an edit from a marker's page to the staff's sheets.
#pragma once

#include "server/accounts.hpp"
#include "server/grading_service.hpp"
#include "server/limiter.hpp"
#include "server/live_class.hpp"
#include "server/pages.hpp"
#include "server/pending_change.hpp"

namespace gpulab::server {

// What all requests share.
struct Site {
  explicit Site(const ServeSettings& given);

  ServeSettings settings;
  std::string proxy_secret;
  Pages pages;
  Database database;
  Accounts accounts;
  Labs labs;
  Limiter limiter;
  GradingService grading;
  LiveClasses classes;
  PendingChanges pending;

  // Throws HttpError unless the caller may use the route.
  Admission admit(const Request& request);
  [[nodiscard]] Response refuse(const Request& request, const std::exception_ptr& error) const;
  [[nodiscard]] std::string url();  // As students reach the server.
};

// One request that has been let in, with what its path names.
class Visit {
 public:
  Site& site;
  const Request* request = nullptr;
  Account account;         // It has no name on a route that needs no sign-in.
  std::string form_token;  // Proves that a request comes from one of our own pages.
  std::map<std::string, std::string> names;  // For each {name} of the route's path.
  std::optional<Lab> named_lab;
  std::optional<JobRecord> named_job;

  // For a route with {lab} or {job}. The caller may see them.
  [[nodiscard]] const Lab& lab() const;
  [[nodiscard]] const JobRecord& job() const;

  // A template of web/, inside the layout that all pages share.
  [[nodiscard]] Response page(const std::string& name, const std::string& title, Json values) const;
  [[nodiscard]] Response fragment(const std::string& name, Json values) const;
};

enum class Who : std::uint8_t { anybody, signed_in, staff, lecturer };

struct Route {
  std::string_view method;
  // {lab} must be open, {job} must be the caller's own, unless the caller is on the staff. Any
  // other {name} is one part of the path, or with * all the rest of it.
  std::string_view path;
  Who who;
  Response (*answer)(const Visit&);
  std::size_t most_body_bytes = 4096;
};

std::span<const Route> routes();
// What the path has for each {name}, if it fits the pattern.
std::optional<std::map<std::string, std::string>> match_path(std::string_view pattern,
                                                             std::string_view path);

constexpr const char* session_cookie = "gpulab_session";

Response json_response(const Json& json, unsigned status = 200);
Response redirect_to(const std::string& path);
Response download(const std::string& name, std::string content);
// A page that is whole in itself, such as a report. It gets no access to the site.
enum class Scripts : bool { none, allowed };
Response sandboxed_page(std::string html, Scripts scripts);

}  // namespace gpulab::server

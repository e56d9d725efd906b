// Starts the server, and keeps it going until it is told to stop.
#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "classroom/term.hpp"
#include "server/site.hpp"
#include "support/errors.hpp"

namespace gpulab::server {

void run_server(const ServeSettings& settings) {
  // The threads that start below inherit this mask, so only sigtimedwait takes these signals.
  sigset_t stop{};
  ::sigemptyset(&stop);
  ::sigaddset(&stop, SIGINT);
  ::sigaddset(&stop, SIGTERM);
  ::pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  classroom::open_term(settings.term);
  const FileLock only_server(fs::path(settings.term) / ".server.lock", [&] {
    throw UsageError("Another `gpulab serve` is running on " + settings.term + ". Stop it first.");
  });
  Site site(settings);
  if (!settings.url.empty()) site.database.set("public url", settings.url);
  const HttpServer http(settings.listen,
                        {[&](const Request& request) { return site.admit(request); },
                         [&](const Request& request, const std::exception_ptr& error) {
                           return site.refuse(request, error);
                         }});
  const std::string local = fmt::format(
      "http://{}:{}", settings.listen.substr(0, settings.listen.rfind(':')), http.port());
  site.database.set("local url", local);
  for (const std::string& problem : site.labs.problems()) log_line(problem);
  std::cout << fmt::format("Serving {} on {}\n", settings.term, local) << std::flush;

  constexpr timespec pause{2, 0};
  while (::sigtimedwait(&stop, nullptr, &pause) < 0) {
    try {
      site.grading.notice_changes();
    } catch (const std::exception& error) {
      log_line(error.what());
    }
  }
}

}  // namespace gpulab::server

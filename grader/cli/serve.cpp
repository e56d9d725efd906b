// gpulab serve TERM, and gpulab invite TERM [STUDENT...]. Both become the server's program.
#include <fmt/format.h>
#include <unistd.h>

#include <regex>

#include "cli/invocation.hpp"
#include "server/settings.hpp"
#include "support/affinity.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

std::string public_url(const Invocation& invocation) {
  static const std::regex form(R"((https?://[\w.:\[\]-]{1,250})/?)");
  const std::optional<std::string> url = invocation.option("url");
  std::smatch match;
  if (url && !std::regex_match(*url, match, form))
    throw UsageError("--url takes a host's address with no path, such as https://gpu.example.edu.");
  return url ? match.str(1) : "";
}

[[noreturn]] void become_server(const Invocation& invocation, const char* command,
                                const nlohmann::json& settings) {
  const fs::path program = invocation.installation().server();
  ::execl(program.c_str(), program.c_str(), command, settings.dump().c_str(), nullptr);
  throw GraderError(program.string() + " cannot be started. This copy of gpulab has no server.");
}

}  // namespace

Exit serve(const Invocation& invocation) {
  fs::path term = fs::weakly_canonical(fs::absolute(invocation.arguments()[0]));
  if (!term.has_filename()) term = term.parent_path();
  const course::Course course = invocation.course();
  const bool on_cluster = cluster_of(invocation).has_value();
  const model::GradeOptions options = invocation.grading_options();
  if (options.backend) (void)course.backend(*options.backend);
  (void)course.secret();
  // This throws if the sandbox does not start. On a cluster, no student's code runs here.
  if (!on_cluster) (void)invocation.scheduler(Code::others, {term});

  const auto workers = static_cast<unsigned>(std::min<std::uint64_t>(
      invocation.count("workers").value_or(on_cluster ? 16 : std::max(available_cores() / 4, 2U)),
      256));
  server::ServeSettings settings{
      .term = term,
      .course = fs::canonical(course.root()),
      .listen = invocation.option("listen").value_or("127.0.0.1:8080"),
      .url = public_url(invocation),
      .proxy_secret = invocation.option("proxy-secret").value_or(""),
      .backend = options.backend,
      .workers = workers,
      .gradings_at_a_time = on_cluster ? 256 : std::clamp(available_cores(), 4U, 16U),
      .job_seconds = std::min<std::uint64_t>(
          invocation.count("job-seconds").value_or(on_cluster ? 24 * 3600 : 3600), 1U << 30U)};
  if (on_cluster) settings.worker_options.emplace_back("--slurm");
  for (const char* name : {"backend", "device", "isolation", "sbatch", "jobs"}) {
    for (const std::string& value : invocation.values_of(name))
      settings.worker_options.push_back(fmt::format("--{}={}", name, value));
  }
  become_server(invocation, "serve", settings);
}

Exit invite(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.arguments();
  become_server(invocation, "invite",
                server::InviteSettings{words[0],
                                       {words.begin() + 1, words.end()},
                                       invocation.option("staff") || invocation.option("marker"),
                                       invocation.option("marker").has_value(),
                                       invocation.option("revoke").has_value(),
                                       public_url(invocation),
                                       invocation.option("json").value_or("")});
}

}  // namespace gpulab::cli

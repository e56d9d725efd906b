#include "cli/remote.hpp"

#include <fmt/format.h>

#include <thread>

#include "authoring/student_folder.hpp"
#include "support/command.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::cli {

bool is_url(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://");
}

submission::Submission sources_for_server(const fs::path& work) {
  submission::Submission sources = submission::read_submission(work, {.with_makefiles = true});
  if (sources.problem) throw UsageError(*sources.problem + " Nothing was sent.");
  return sources;
}

RemoteServer::RemoteServer(const Invocation& invocation, std::string url, const fs::path& work)
    : invocation_(&invocation), url_(std::move(url)), token_(environment_variable("GPULAB_TOKEN")) {
  if (!is_url(url_)) throw UsageError("Write the server's address like https://gpu.example.edu.");
  while (url_.ends_with('/')) url_.pop_back();
  const fs::path file =
      (fs::is_directory(work) ? work : work.parent_path()) / authoring::token_file;
  std::vector<std::string> lines =
      is_readable_file(file) ? split(read_file(file)) : std::vector<std::string>{};
  lines.resize(3);
  if (token_.empty() && lines[0] == url_) token_ = lines[1];
  if (token_.empty() || token_.find_first_of(white_space) != std::string::npos) {
    throw UsageError(
        fmt::format("There is no token for {}. Set GPULAB_TOKEN to the last part of your "
                    "invitation link, or work in the folder that you downloaded.",
                    url_));
  }
  lab_ = invocation.option("assignment").value_or(lines[2]);
  if (lab_.empty()) lab_ = own_work(invocation, course_of_own_work(invocation)).assignment.id;
}

model::Json RemoteServer::call(const std::string& path, const std::string& body) const {
  if (!find_program("curl")) throw GraderError("gpulab needs curl to reach a server. Install it.");
  // The token goes in a file, since every user can read a command line.
  const TemporaryFolder scratch;
  write_file(scratch.path() / "headers", "Authorization: Bearer " + token_);
  std::vector<std::string> words{"curl",         "--silent",
                                 "--show-error", "--connect-timeout",
                                 "30",           "--globoff",
                                 "--header",     "@" + (scratch.path() / "headers").string(),
                                 "--output",     scratch.path() / "answer",
                                 "--write-out",  "%{http_code}",
                                 "--url",        url_ + "/api/v1" + path};
  if (!body.empty()) {
    write_file(scratch.path() / "body", body);
    words.insert(words.end(), {"--data-binary", "@" + (scratch.path() / "body").string()});
  }
  const CommandOutput sent = run_command(words);
  if (!sent.succeeded)
    throw GraderError(
        fmt::format("{} cannot be reached: {}", url_, lines_of(sent.output + "\n")[0]));
  const fs::path file = scratch.path() / "answer";
  model::Json answer = model::Json::parse(read_file_if_any(file), nullptr, false);
  if (!answer.is_object())
    throw GraderError(
        fmt::format("{} does not answer like a gpulab server (status {}).", url_, sent.output));
  if (sent.output.starts_with('2')) return answer;
  const std::string message = answer.value("message", "The server refused the request.");
  if (sent.output.starts_with('4')) throw UsageError(message);
  throw GraderError(message);
}

model::Json RemoteServer::send(const std::string& what, const std::string& archive) const {
  return call(fmt::format("/labs/{}/{}", lab_, what), archive);
}

model::Result RemoteServer::wait_for(const std::string& job, const FileSet& sources) const {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(300))) {
    const model::Json answer = call("/jobs/" + job);
    const std::string state = answer.at("state");
    if (state == "done") {
      auto result = model::decode<model::Result>(answer.at("result"));
      result.submission.files = sources;
      invocation_->deliver(result);
      return result;
    }
    if (state != "queued" && state != "running") throw GraderError("The job was " + state + ".");
    invocation_->say_waiting(answer.value(
        "progress", fmt::format("Waiting: number {} in the queue", answer.value("position", 0))));
  }
}

}  // namespace gpulab::cli

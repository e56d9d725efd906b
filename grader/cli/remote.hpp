// A course's server, as `check --server` and `submit --to` use it. It is reached through curl.
#pragma once

#include "cli/invocation.hpp"
#include "model/json.hpp"

namespace gpulab::cli {

bool is_url(std::string_view text);

// The lab's own files are among them. The server knows the lab, and leaves those out.
submission::Submission sources_for_server(const fs::path& work);

class RemoteServer {
 public:
  // The token is GPULAB_TOKEN, or the one that the folder has for this very server.
  RemoteServer(const Invocation& invocation, std::string url, const fs::path& work);

  // The lab of --assignment, the one that the folder was downloaded for, or the one that its files
  // show.
  [[nodiscard]] const std::string& lab() const { return lab_; }
  // `what` is "checks" or "submissions". Returns the server's answer.
  [[nodiscard]] model::Json send(const std::string& what, const std::string& archive) const;
  // Shows the job's progress, and then prints its report.
  [[nodiscard]] model::Result wait_for(const std::string& job, const FileSet& sources) const;

 private:
  [[nodiscard]] model::Json call(const std::string& path, const std::string& body = {}) const;

  const Invocation* invocation_;
  std::string url_;
  std::string token_;
  std::string lab_;
};

}  // namespace gpulab::cli

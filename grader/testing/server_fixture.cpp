#include "testing/server_fixture.hpp"

#include <fmt/format.h>

#include <csignal>
#include <thread>

namespace gpulab::testing {
namespace {

std::string text_between(const std::string& text, const std::string& start, char end) {
  const std::size_t from = text.find(start);
  if (from == std::string::npos) return {};
  return text.substr(from + start.size(),
                     text.find(end, from + start.size()) - from - start.size());
}

}  // namespace

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return true;
}

ServerFixture::~ServerFixture() { stop(SIGKILL); }

void ServerFixture::start(const std::string& options) {
  const std::string address = url_.empty() ? "127.0.0.1:0" : url_.substr(url_.rfind('/') + 1);
  write("server.log", "");
  process_ = std::stoi(
      must(fmt::format("gpulab serve term --listen {} {} >>server.log 2>&1 </dev/null & echo $!",
                       address, options)));
  (void)eventually(
      [&] { return contains(read("server.log"), "Serving") || ::kill(process_, 0) != 0; });
  url_ = text_between(read("server.log"), "term on ", '\n');
  if (url_.empty()) throw std::runtime_error(read("server.log"));
  if (fs::exists(path() / "staff.json")) return;
  must(
      "gpulab invite term ana bo --json students.json && gpulab invite term sam --staff --json "
      "staff.json && gpulab invite term mo --marker --json markers.json");
}

void ServerFixture::stop(int signal) {
  if (process_ == 0) return;
  ::kill(process_, signal);
  // The shell that started it has gone, so it cannot be waited for.
  const fs::path descriptor = fmt::format("/proc/{}/fd/1", std::exchange(process_, 0));
  (void)eventually([&] {
    std::error_code gone;
    return !fs::exists(descriptor, gone);
  });
}

std::string ServerFixture::token_of(const std::string& who) const {
  const auto invited = nlohmann::json::parse(
      read(who == "sam" ? "staff.json" : (who == "mo" ? "markers.json" : "students.json")));
  for (const nlohmann::json& one : invited.at("invitations")) {
    if (one.at("student") == who) return one.at("token");
  }
  throw std::logic_error(who + " has not been invited");
}

std::string ServerFixture::browser_options(const std::string& who) {
  if (!browsers_.contains(who)) {
    const std::string cookie =
        text_between(call("", "/join/" + token_of(who)).headers, "Set-Cookie: ", ';');
    const std::string page = call("", "/", "-b " + cookie).body;
    browsers_[who] = fmt::format("-b {} -H 'X-Form-Token: {}'", cookie,
                                 text_between(page, R"(name="form-token" content=")", '"'));
  }
  return browsers_.at(who);
}

Reply ServerFixture::call(const std::string& who, const std::string& path,
                          const std::string& options) {
  const std::string credentials = who.empty() ? ""
                                  : path.starts_with("/api/")
                                      ? fmt::format("-H 'Authorization: Bearer {}'", token_of(who))
                                      : browser_options(who);
  write("reply", "");
  const std::string status =
      must(fmt::format("curl -sS --noproxy '*' --path-as-is -m 120 -D reply-headers -o reply -w "
                       "'%{{http_code}}' {} {} {}",
                       credentials, options, shell_quote(url_ + path)));
  if (path == "/sign-out") browsers_.erase(who);
  return {std::stoi(status), read("reply-headers"), read("reply")};
}

Reply ServerFixture::post(const std::string& who, const std::string& path,
                          const std::map<std::string, std::string>& fields) {
  std::string options;
  for (const auto& [name, value] : fields)
    options += " --form-string " + shell_quote(fmt::format("{}={}", name, value));
  return call(who, path, options);
}

std::string Reply::value_of(const std::string& field) const {
  return text_between(body, fmt::format(R"("{}" value=")", field), '"');
}

std::string ServerFixture::send(const std::string& who, const std::string& what,
                                const std::string& body) {
  write("sent/solution.cpp", solution(body));
  const Reply reply = call(who, lab + what, "-F file=@sent/solution.cpp");
  if (reply.status != 202) throw std::runtime_error(reply.body);
  return reply.json().at("job");
}

nlohmann::json ServerFixture::result_of(const std::string& who, const std::string& job) {
  nlohmann::json answer;
  (void)eventually([&] {
    answer = call(who, "/api/v1/jobs/" + job).json();
    return answer["state"] != "queued" && answer["state"] != "running";
  });
  if (answer["state"] != "done") throw std::runtime_error(answer.dump() + read("server.log"));
  return answer.at("result");
}

bool ServerFixture::gets_cells(const std::string& student, const std::string& headings,
                               const std::string& text) const {
  return eventually([&] {
    return fs::exists(path() / "term/labs/double/class.json") &&
           cells(student, headings, "term/labs/double") == text;
  });
}

}  // namespace gpulab::testing

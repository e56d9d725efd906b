// A running `gpulab serve` on loopback, for the small course, and curl to talk to it.
#pragma once

#include "testing/command_fixture.hpp"

namespace gpulab::testing {

struct Reply {
  int status = 0;
  std::string headers;
  std::string body;

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(body); }
  // Of the page's first hidden field with this name or id.
  [[nodiscard]] std::string value_of(const std::string& field) const;
};

// The term is in `term`. ana and bo are students, sam is the lecturer, and mo is a marker.
class ServerFixture : public ClassFixture {
 public:
  static constexpr const char* lab = "/api/v1/labs/double/";

  ServerFixture() = default;
  ServerFixture(const ServerFixture&) = delete;
  ServerFixture& operator=(const ServerFixture&) = delete;
  ~ServerFixture();

  // It invites the four people too, if the term is new.
  void start(const std::string& options = "--course course");
  void stop(int signal);
  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] int process() const { return process_; }
  [[nodiscard]] std::string token_of(const std::string& who) const;

  // As `who`, or as nobody if that is empty: with their token for the API, and as their browser for
  // a page. `options` are curl's.
  Reply call(const std::string& who, const std::string& path, const std::string& options = {});
  Reply post(const std::string& who, const std::string& path,
             const std::map<std::string, std::string>& fields);
  // Sends a solution with this body to "checks", "runs" or "submissions". Returns the job.
  std::string send(const std::string& who, const std::string& what,
                   const std::string& body = do_the_work);
  // The job's result, once it is done.
  nlohmann::json result_of(const std::string& who, const std::string& job);
  // Waits until the gradebook has this text in those cells of the student's row.
  [[nodiscard]] bool gets_cells(const std::string& student, const std::string& headings,
                                const std::string& text) const;

 private:
  std::string browser_options(const std::string& who);

  int process_ = 0;
  std::string url_;
  std::map<std::string, std::string> browsers_;
};

// False if it has not come to hold after some minutes.
bool eventually(const std::function<bool()>& holds);

}  // namespace gpulab::testing

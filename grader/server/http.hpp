// HTTP, through libmicrohttpd. Nothing here knows about labs or accounts.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

struct MHD_Daemon;

namespace gpulab::server {

// Its message is for the user, and says what to do.
class HttpError : public std::runtime_error {
 public:
  HttpError(unsigned code, const std::string& message)
      : std::runtime_error(message), status(code) {}

  unsigned status;
};

// One part of a multipart form.
struct FormPart {
  std::string field;
  std::string file;  // Empty for a plain field.
  std::string content;
};

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> headers;  // By their names in lower case.
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> cookies;

  // These are set once the whole body has arrived.
  std::string body;
  std::optional<std::vector<FormPart>> form;
  std::chrono::system_clock::time_point received;

  // Each is empty if there is no such thing.
  [[nodiscard]] std::string header(const std::string& name) const;
  [[nodiscard]] std::string parameter(const std::string& name) const;
  [[nodiscard]] std::string field(const std::string& name) const;
};

// For a value in a query.
std::string percent_encoded(std::string_view text);

struct Response {
  unsigned status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body;
  std::map<std::string, std::string> headers;
};

// What to do with a request, decided from its headers alone. So a body is never held in memory for
// a caller who has no right to send it.
struct Admission {
  std::size_t most_body_bytes = 0;
  std::function<Response(const Request&)> answer;
};

struct HttpHandler {
  std::function<Admission(const Request&)> admit;
  // The answer to whatever `admit` or `answer` throws, and to a body that is too large or damaged.
  std::function<Response(const Request&, const std::exception_ptr&)> refuse;
};

// It serves from its own threads for as long as it lives. A connection that is slow or idle holds
// no thread.
class HttpServer {
 public:
  // The address is HOST:PORT. Throws UsageError if it cannot be used.
  HttpServer(const std::string& address, HttpHandler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  [[nodiscard]] unsigned port() const;

 private:
  HttpHandler handler_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace gpulab::server

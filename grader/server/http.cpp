#include "server/http.hpp"

#include <fmt/format.h>
#include <microhttpd.h>
#include <netdb.h>
#include <sys/resource.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::server {
namespace {

constexpr unsigned http_threads = 16;
constexpr unsigned idle_seconds = 30;
constexpr rlim_t most_descriptors = 20000;
constexpr std::size_t most_form_parts = 1000;
// A client that is still sending cannot read a refusal. So this much more is read and thrown away.
constexpr std::uint64_t most_discarded_bytes = 128U << 20U;

// One request, from its headers to its answer.
struct Exchange {
  Request request;
  Admission admission;
  std::exception_ptr refusal;
  std::uint64_t discarded_bytes = 0;
};

std::map<std::string, std::string> values_of(MHD_Connection* connection, MHD_ValueKind kind) {
  std::map<std::string, std::string> values;
  const auto add = [](void* to, MHD_ValueKind of, const char* name, const char* value) {
    (*static_cast<decltype(values)*>(to))[of == MHD_HEADER_KIND ? lower_case(name) : name] =
        value != nullptr ? value : "";
    return MHD_YES;
  };
  MHD_get_connection_values(connection, kind, add, &values);
  return values;
}

MHD_Result add_to_form(void* form, MHD_ValueKind /*kind*/, const char* field, const char* file,
                       const char* /*type*/, const char* /*encoding*/, const char* data,
                       std::uint64_t offset, std::size_t size) {
  auto& parts = *static_cast<std::vector<FormPart>*>(form);
  const FormPart part{field != nullptr ? field : "", file != nullptr ? file : ""};
  // A part can be announced with no data, and then again with its first bytes.
  const bool is_announced = !parts.empty() && parts.back().content.empty() &&
                            parts.back().field == part.field && parts.back().file == part.file;
  if (parts.empty() || (offset == 0 && !is_announced)) parts.push_back(part);
  parts.back().content.append(data, size);
  return parts.size() <= most_form_parts ? MHD_YES : MHD_NO;
}

std::vector<FormPart> form_in(MHD_Connection* connection, const std::string& body) {
  std::vector<FormPart> parts;
  MHD_PostProcessor* reader = MHD_create_post_processor(connection, 65536, add_to_form, &parts);
  const bool is_read =
      reader != nullptr && MHD_post_process(reader, body.data(), body.size()) == MHD_YES;
  if (reader == nullptr || MHD_destroy_post_processor(reader) != MHD_YES || !is_read) {
    throw HttpError(400, fmt::format("The form is damaged, cut short, or has more than {} files. "
                                     "Send it again.",
                                     most_form_parts));
  }
  return parts;
}

std::exception_ptr too_large(const Admission& admission) {
  return std::make_exception_ptr(HttpError(
      413, fmt::format("That is larger than the limit of {}. Leave out data files and build "
                       "products, and send it again.",
                       in_bytes(admission.most_body_bytes))));
}

MHD_Result send_answer(const HttpHandler& handler, MHD_Connection* connection, Exchange& exchange) {
  Request& request = exchange.request;
  request.received = std::chrono::system_clock::now();
  Response response;
  try {
    if (exchange.refusal) std::rethrow_exception(exchange.refusal);
    if (lower_case(request.header("content-type")).starts_with("multipart/form-data"))
      request.form = form_in(connection, request.body);
    response = exchange.admission.answer(request);
  } catch (const std::exception&) {
    response = handler.refuse(request, std::current_exception());
  }
  exchange.admission = {};
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> sent(
      MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                      MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  response.headers["Content-Type"] = response.type;
  for (const auto& [name, value] : response.headers)
    MHD_add_response_header(sent.get(), name.c_str(), value.c_str());
  return MHD_queue_response(connection, response.status, sent.get());
}

// Returns true if the request is refused, and its body is better not waited for.
bool begin_exchange(const HttpHandler& handler, Exchange& exchange) {
  const Request& request = exchange.request;
  const std::uint64_t length = std::strtoull(request.header("content-length").c_str(), nullptr, 10);
  try {
    exchange.admission = handler.admit(request);
    if (length > exchange.admission.most_body_bytes)
      exchange.refusal = too_large(exchange.admission);
  } catch (const std::exception&) {
    exchange.refusal = std::current_exception();
  }
  return exchange.refusal && (length > most_discarded_bytes || !request.header("expect").empty());
}

MHD_Result on_request(void* server, MHD_Connection* connection, const char* path,
                      const char* method, const char* /*version*/, const char* data,
                      std::size_t* size, void** state) try {
  const HttpHandler& handler = *static_cast<const HttpHandler*>(server);
  auto* exchange = static_cast<Exchange*>(*state);
  if (exchange == nullptr) {
    *state = exchange = new Exchange();
    exchange->request = {method, path, values_of(connection, MHD_HEADER_KIND),
                         values_of(connection, MHD_GET_ARGUMENT_KIND),
                         values_of(connection, MHD_COOKIE_KIND)};
    return begin_exchange(handler, *exchange) ? send_answer(handler, connection, *exchange)
                                              : MHD_YES;
  }
  if (*size == 0) return send_answer(handler, connection, *exchange);

  std::string& body = exchange->request.body;
  if (!exchange->refusal && body.size() + *size > exchange->admission.most_body_bytes)
    exchange->refusal = too_large(exchange->admission);
  if (exchange->refusal) {
    exchange->discarded_bytes += *size;
  } else {
    body.append(data, *size);
  }
  *size = 0;
  return exchange->discarded_bytes <= most_discarded_bytes ? MHD_YES : MHD_NO;
} catch (const std::exception&) {
  return MHD_NO;  // This closes the connection.
}

void on_completion(void* /*server*/, MHD_Connection* /*connection*/, void** state,
                   MHD_RequestTerminationCode /*cause*/) {
  delete static_cast<Exchange*>(std::exchange(*state, nullptr));
}

// Raises the limit on descriptors, and leaves a part of it for files.
unsigned most_connections() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, most_descriptors);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<unsigned>(limit.rlim_cur * 3 / 4);
}

}  // namespace

std::string Request::header(const std::string& name) const { return value_in(headers, name); }
std::string Request::parameter(const std::string& name) const { return value_in(query, name); }

std::string Request::field(const std::string& name) const {
  if (!form) return {};
  const auto found = std::ranges::find(*form, name, &FormPart::field);
  return found != form->end() ? found->content : "";
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char one : text) {
    const auto byte = static_cast<unsigned char>(one);
    encoded += std::isalnum(byte) != 0 ? std::string(1, one) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

HttpServer::HttpServer(const std::string& address, HttpHandler handler)
    : handler_(std::move(handler)) {
  const std::size_t colon = address.rfind(':');
  const std::string host = replace_all(replace_all(address.substr(0, colon), "[", ""), "]", "");
  const std::string port = colon != std::string::npos ? address.substr(colon + 1) : "";
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (port.empty() || std::strtoul(port.c_str(), nullptr, 10) > 65535 ||
      ::getaddrinfo(host.c_str(), port.c_str(), &wanted, &found) != 0) {
    throw UsageError(
        fmt::format("--listen cannot be \"{}\". Write it like 127.0.0.1:8080.", address));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);
  const unsigned flags =
      MHD_USE_EPOLL_INTERNAL_THREAD | (found->ai_family == AF_INET6 ? MHD_USE_IPv6 : MHD_NO_FLAG);
  daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, on_request, &handler_,
                             MHD_OPTION_SOCK_ADDR, found->ai_addr,  //
                             MHD_OPTION_THREAD_POOL_SIZE, http_threads, MHD_OPTION_CONNECTION_LIMIT,
                             most_connections(), MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                             MHD_OPTION_NOTIFY_COMPLETED, on_completion, nullptr, MHD_OPTION_END);
  if (daemon_ == nullptr) {
    throw UsageError(
        fmt::format("gpulab cannot listen on {}. Another program may be using it. Choose another "
                    "with --listen.",
                    address));
  }
}

HttpServer::~HttpServer() { MHD_stop_daemon(daemon_); }

unsigned HttpServer::port() const {
  return MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
}

}  // namespace gpulab::server

#include "server/site.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::server {
namespace {

constexpr const char* html_type = "text/html; charset=utf-8";

bool is_for_api(const Request& request) { return request.path.starts_with("/api/"); }

// Comparing hashes takes a time that tells nothing about the secret.
bool is_secret(const std::string& given, const std::string& secret) {
  return !secret.empty() && digest(given) == digest(secret);
}

std::string read_proxy_secret(const fs::path& file) {
  if (file.empty()) return {};
  std::string secret(is_readable_file(file) ? trim(read_file(file)) : "");
  if (secret.size() < 32) {
    throw UsageError(fmt::format(
        "--proxy-secret: {} must be a file of at least 32 random characters.", file.string()));
  }
  return secret;
}

Account api_caller(const Site& site, const Request& request) {
  const std::vector<std::string> words = split(request.header("authorization"));
  if (words.size() == 2 && lower_case(words[0]) == "bearer") {
    for (const TokenKind kind : {TokenKind::invitation, TokenKind::folder}) {
      if (auto account = site.accounts.holder_of(words[1], kind)) return *std::move(account);
    }
  }
  throw HttpError(401,
                  "The token is missing or void. Send the header `Authorization: Bearer TOKEN`. "
                  "Your token is the last part of your invitation link.");
}

Account proxy_user(Site& site, const std::string& name) {
  std::optional<Account> account = site.accounts.named(name);
  if (const auto student = account ? std::nullopt : site.labs.student_known_as(name)) {
    if (!site.accounts.named(*student)) site.accounts.admit({*student});
    account = site.accounts.named(*student);
    if (account && account->is_staff) account.reset();
  }
  if (!account || site.accounts.is_revoked(account->name)) {
    throw HttpError(403,
                    fmt::format("You have signed in as {:.100}, who is not in this course. Ask "
                                "the course staff to add you.",
                                name));
  }
  return *account;
}

// The API takes only tokens, so no other site can make a browser call it. Pages take only a cookie
// or the proxy's word.
void identify(Visit& visit, const Request& request) {
  Site& site = visit.site;
  if (is_for_api(request)) {
    visit.account = api_caller(site, request);
    return;
  }
  const auto cookie = request.cookies.find(session_cookie);
  std::optional<Account> account;
  if (const std::string user = request.header("x-gpulab-user");
      !user.empty() && is_secret(request.header("x-gpulab-secret"), site.proxy_secret)) {
    account = proxy_user(site, user);
  } else if (cookie != request.cookies.end()) {
    account = site.accounts.holder_of(cookie->second, TokenKind::session);
  }
  if (!account) {
    throw HttpError(401,
                    "You are not signed in. Open the invitation link that your course sent "
                    "you. If you have lost it, ask the course staff for a new one.");
  }
  visit.account = *account;
  // It is the same in every session, so that an open editor can save again after a new sign-in.
  visit.form_token =
      fmt::format("{:016x}{:016x}", site.accounts.secret_number("form 1 " + account->name),
                  site.accounts.secret_number("form 2 " + account->name));
}

void require_role(Who who, const Account& account) {
  if (who >= Who::staff && !account.is_staff)
    throw HttpError(403, "That page is for the course staff. Go back to the list of labs.");
  if (who == Who::lecturer && !account.is_lecturer())
    throw HttpError(403, "Only a lecturer can do that. Ask one, or go back to the class.");
}

// What is wrong with a sheet may name any student, so only staff are told.
Response answer_by(const Route& route, const Visit& visit) {
  try {
    return route.answer(visit);
  } catch (const UsageError& error) {
    if (route.who < Who::staff) throw;
    throw HttpError(dynamic_cast<const classroom::StaleEdit*>(&error) != nullptr ? 409 : 400,
                    replace_all(error.what(), visit.site.settings.term + "/", ""));
  }
}

// A thing that the caller may not see gets the same answer as one that does not exist.
void find_named_things(Visit& visit) {
  const Account& account = visit.account;
  std::optional<std::string> lab;
  if (visit.names.contains("lab")) lab = visit.names.at("lab");
  if (visit.names.contains("job")) {
    visit.named_job = visit.site.grading.find(visit.names.at("job"));
    if (!visit.named_job || (visit.named_job->account != account.name && !account.is_staff))
      throw HttpError(404, "You have no such job. Only your last 50 checks and runs are kept.");
    lab = visit.named_job->lab;
  }
  if (!lab) return;
  visit.named_lab = visit.site.labs.find(*lab);
  if (!visit.named_lab || (!visit.named_lab->is_open() && !account.is_staff))
    throw HttpError(404, "There is no such lab, or it has not opened yet. See the list of labs.");
}

std::pair<const Route*, std::map<std::string, std::string>> route_for(const Request& request) {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  bool has_path = false;
  for (const Route& route : routes()) {
    auto names = match_path(route.path, request.path);
    if (names && route.method == method) return {&route, *std::move(names)};
    has_path |= names.has_value();
  }
  if (has_path)
    throw HttpError(405, "This address does not take that kind of request. See docs/server.md.");
  throw HttpError(404, "There is nothing at this address. Start from the list of labs.");
}

Response with_safe_headers(Response response) {
  response.headers.insert(
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});
  return response;
}

}  // namespace

Site::Site(const ServeSettings& given)
    : settings(given),
      proxy_secret(read_proxy_secret(given.proxy_secret)),
      pages(Installation::beside_this_program().web()),
      database(given.term),
      accounts(database),
      labs({given.course, Installation::beside_this_program()}, given.term, given.backend),
      grading(given, database, labs) {}

std::string Site::url() {
  const std::string given = database.setting("public url");
  return given.empty() ? database.setting("local url") : given;
}

Admission Site::admit(const Request& request) {
  auto [found, names] = route_for(request);
  const Route& route = *found;
  Visit visit{.site = *this, .names = std::move(names)};
  std::shared_ptr<void> held;
  if (route.who != Who::anybody) {
    identify(visit, request);
    limiter.count_request(visit.account.name);
    require_role(route.who, visit.account);
    find_named_things(visit);
  }
  const bool changes_things = route.method != "GET";
  if (changes_things) {
    const std::string length = request.header("content-length");
    const std::size_t bytes = request.headers.contains("transfer-encoding")
                                  ? route.most_body_bytes
                                  : std::strtoull(length.c_str(), nullptr, 10);
    if (bytes <= route.most_body_bytes) held = limiter.hold_upload(visit.account.name, bytes);
  }
  return {
      route.most_body_bytes, [&route, visit, held, changes_things](const Request& whole) mutable {
        if (changes_things && !is_for_api(whole) &&
            !is_secret(whole.header("x-form-token") + whole.field("form-token"), visit.form_token))
          throw HttpError(403, "That request did not come from your own page. Reload the page.");
        visit.request = &whole;
        return with_safe_headers(answer_by(route, visit));
      }};
}

Response Site::refuse(const Request& request, const std::exception_ptr& error) const {
  unsigned status = 500;
  std::string message =
      "The server has failed, and has not taken your request. Try again. If that "
      "fails too, tell the course staff.";
  try {
    std::rethrow_exception(error);
  } catch (const HttpError& refusal) {
    status = refusal.status;
    message = refusal.what();
  } catch (const std::exception& fault) {
    log_line(fmt::format("A {} request failed: {}", request.method, fault.what()));
    if (grading.is_disk_full()) {
      status = 507;
      message =
          "The server's disk is full, so nothing was saved and no attempt was used. Keep your "
          "own copy, tell the course staff, and try again.";
    }
  }
  Response response = json_response({{"message", message}}, status);
  if (!is_for_api(request) && contains(request.header("accept"), "text/html")) {
    const std::string title = status == 401 ? "Sign in" : "That did not work";
    response = {status, html_type,
                pages.render("layout",
                             {{"title", title},
                              {"content",
                               pages.render("error", {{"title", title}, {"message", message}})}})};
  }
  if (status == 401 && is_for_api(request)) response.headers["WWW-Authenticate"] = "Bearer";
  if (status == 429 || status == 503) response.headers["Retry-After"] = "10";
  return with_safe_headers(std::move(response));
}

const Lab& Visit::lab() const {
  if (!named_lab) throw std::logic_error("the route names no lab");
  return *named_lab;
}

const JobRecord& Visit::job() const {
  if (!named_job) throw std::logic_error("the route names no job");
  return *named_job;
}

Response Visit::fragment(const std::string& name, Json values) const {
  values["form_token"] = form_token;
  values["is_lecturer"] = account.is_lecturer();
  values["hides_names"] = account.hides_names;
  if (named_lab) values["lab"] = named_lab->id();
  return {200, html_type, site.pages.render(name, values)};
}

Response Visit::page(const std::string& name, const std::string& title, Json values) const {
  Json frame{{"title", title},
             {"account", account.name},
             {"is_staff", account.is_staff},
             {"can_sign_out", request->cookies.contains(session_cookie)},
             {"lab_title", named_lab ? named_lab->assignment().title : ""},
             {"on_" + name, true},
             {"in_staff_pages", request->path.starts_with("/staff")},
             {"content", fragment(name, std::move(values)).body}};
  return fragment("layout", std::move(frame));
}

std::optional<std::map<std::string, std::string>> match_path(std::string_view pattern,
                                                             std::string_view path) {
  std::map<std::string, std::string> names;
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    if (!path.starts_with(pattern.substr(0, open))) return std::nullopt;
    path.remove_prefix(open);
    const std::size_t close = pattern.find('}');
    const std::string name(pattern.substr(open + 1, close - open - 1));
    const std::string_view value = name == "*" ? path : path.substr(0, path.find('/'));
    if (value.empty()) return std::nullopt;
    names[name] = value;
    path.remove_prefix(value.size());
    pattern.remove_prefix(close + 1);
  }
  return path == pattern ? std::optional(names) : std::nullopt;
}

Response json_response(const Json& json, unsigned status) {
  return {status, "application/json",
          json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"};
}

Response redirect_to(const std::string& path) {
  return {.status = 303, .headers = {{"Location", path}}};
}

Response download(const std::string& name, std::string content) {
  std::string plain = name;
  std::ranges::replace_if(
      plain, [](unsigned char one) { return std::isalnum(one) == 0 && one != '.' && one != '-'; },
      '_');
  return {200,
          "application/octet-stream",
          std::move(content),
          {{"Content-Disposition", fmt::format("attachment; filename=\"{}\"", plain)}}};
}

Response sandboxed_page(std::string html, Scripts scripts) {
  return {200,
          html_type,
          std::move(html),
          {{"Content-Security-Policy",
            fmt::format("default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; {}",
                        scripts == Scripts::allowed
                            ? "script-src 'unsafe-inline'; sandbox allow-scripts"
                            : "sandbox")}}};
}

}  // namespace gpulab::server

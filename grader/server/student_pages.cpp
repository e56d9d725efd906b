// Signing in, and the pages that a student reads.
#include <fmt/format.h>

#include "server/handlers.hpp"
#include "server/leaderboard.hpp"
#include "support/display.hpp"

namespace gpulab::server {
namespace {

Response home_with_cookie(Site& site, const std::string& token, std::int64_t seconds) {
  Response response = redirect_to("/");
  // Strict would drop the cookie on the way from a link in an e-mail.
  response.headers["Set-Cookie"] =
      fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", session_cookie, token,
                  seconds, site.url().starts_with("https:") ? "; Secure" : "");
  return response;
}

}  // namespace

std::string shown_time(const Lab& lab, classroom::Time time) {
  return lab.policy().calendar.write_for_people(time);
}

std::string shown_mark(const classroom::Row& row) {
  if (row.firm_score) return fmt::format("{:g} / {:g}", *row.firm_score, row.firm_max_score);
  return row.status == classroom::missing_status ? "Nothing handed in" : "Waiting for the staff";
}

Response join(const Visit& visit) {
  Accounts& accounts = visit.site.accounts;
  const auto account = accounts.holder_of(visit.names.at("token"), TokenKind::invitation);
  if (!account) {
    throw HttpError(401,
                    "This link does not work. Check that you have all of it, or ask the course "
                    "staff for a new one.");
  }
  visit.site.limiter.count_request(account->name);
  return home_with_cookie(visit.site, accounts.new_token(account->name, TokenKind::session),
                          session_seconds);
}

Response sign_out(const Visit& visit) {
  const auto& cookies = visit.request->cookies;
  if (const auto cookie = cookies.find(session_cookie);
      cookie != cookies.end() && visit.site.accounts.holder_of(cookie->second, TokenKind::session))
    visit.site.accounts.end_token(cookie->second);
  return home_with_cookie(visit.site, "", 0);
}

Response home_page(const Visit& visit) {
  const std::string& student = visit.account.name;
  std::multimap<classroom::Time, Json> by_deadline;
  const std::vector<Lab> all = visit.site.labs.all();
  for (const Lab& lab : all) {
    if (!lab.is_open() && !visit.account.is_staff) continue;
    const auto deadline = lab.standing_of(student).deadline;
    const classroom::Row* row = lab.released_row_of(student);
    const std::vector<JobRecord> last = visit.site.grading.table().where(
        "account = ? AND lab = ? AND kind = 'submission' ORDER BY received DESC LIMIT 1", student,
        lab.id());
    by_deadline.emplace(
        deadline.value_or(classroom::Time::max()),
        Json{{"id", lab.id()},
             {"title", lab.assignment().title},
             {"is_closed", !lab.is_open()},
             {"deadline", deadline ? shown_time(lab, *deadline) : ""},
             {"is_extended", deadline != lab.policy().deadline},
             {"submitted", last.empty() ? "" : shown_time(lab, last[0].received_second())},
             {"public_score", last.empty() ? "" : last[0].headline},
             {"mark", row != nullptr ? shown_mark(*row) : ""},
             {"has_feedback", row != nullptr && !row->feedback.empty()}});
  }
  Json labs = Json::array();
  for (auto& [deadline, lab] : by_deadline) labs.push_back(std::move(lab));
  return visit.page(
      "home", "Labs",
      {{"labs", labs},
       {"slip_days", visit.account.is_staff ? "" : slip_days_in_words(visit.site, all, student)}});
}

Response handout_page(const Visit& visit) {
  const FileSet files = visit.lab().assignment().read_student_files();
  Json documents = Json::array();
  for (const auto& [name, content] : files) {
    if (name.ends_with(".pdf")) documents.push_back(name);
  }
  const auto handout = files.find("README.md");
  return visit.page("handout", "Hand-out",
                    {{"html", handout != files.end() ? markdown_to_html(handout->second) : ""},
                     {"documents", documents}});
}

Response handout_file(const Visit& visit) {
  const FileSet files = visit.lab().assignment().read_student_files();
  const auto file = files.find(visit.names.at("file"));
  if (file == files.end())
    throw HttpError(404, "The lab has no such file. Go back to the hand-out.");
  return {200,
          content_type_of(file->first),
          file->second,
          {{"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"}}};
}

Response submissions_page(const Visit& visit) {
  const std::string& student = visit.account.name;
  const Lab& lab = visit.lab();
  const classroom::Policy& policy = lab.policy();
  const Standing standing = lab.standing_of(student);
  const classroom::Row* row = lab.released_row_of(student);
  Json attempts = Json::array();
  for (const JobRecord& job : visit.site.grading.table().submissions_of(student, lab.id())) {
    const int days =
        standing.deadline ? policy.days_late(job.received_second(), *standing.deadline) : 0;
    attempts.push_back({{"number", attempts.size() + 1},
                        {"job", job.id},
                        {"received", shown_time(lab, job.received_second())},
                        {"late", days > 0 ? counted(static_cast<std::size_t>(days), "day") : ""},
                        {"headline", job.state == JobState::done ? job.headline : ""},
                        {"counts", row != nullptr && row->source == job.id}});
  }
  std::ranges::reverse(attempts.get_ref<Json::array_t&>());
  return visit.page("submissions", "Submissions",
                    {{"attempts", attempts},
                     {"has_attempts", !attempts.empty()},
                     {"used", visit.site.grading.attempts_of(lab, student)},
                     {"most", policy.most_attempts ? Json(*policy.most_attempts) : Json()},
                     {"has_team", standing.team.size() > 1},
                     {"best_counts", policy.best_attempt},
                     {"deadline", standing.deadline ? shown_time(lab, *standing.deadline) : ""},
                     {"mark", row != nullptr ? shown_mark(*row) : ""},
                     {"has_feedback", row != nullptr && !row->feedback.empty()}});
}

Response feedback_of(const Lab& lab, const classroom::Row* row) {
  if (row == nullptr || row->feedback.empty() || !fs::exists(lab.folder() / row->feedback))
    throw HttpError(404, "There is no feedback yet. It appears when the staff release the marks.");
  return sandboxed_page(read_file(lab.folder() / row->feedback), Scripts::none);
}

Response feedback_page(const Visit& visit) {
  return feedback_of(visit.lab(), visit.lab().released_row_of(visit.account.name));
}

Response leaderboard_page(const Visit& visit) {
  Site& site = visit.site;
  return visit.page(
      "leaderboard", "Leaderboard",
      {{"boards", leaderboards(site.database, site.accounts, visit.lab().id(), visit.account)}});
}

}  // namespace gpulab::server

// The API of docs/server.md.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "report/json.hpp"
#include "report/terminal.hpp"
#include "server/handlers.hpp"
#include "support/hash.hpp"

namespace gpulab::server {
namespace {

std::string in_utc(classroom::Time time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

std::pair<JobRecord, Upload> receive(const Visit& visit, JobKind kind) {
  const Request& request = *visit.request;
  // Checks and submissions are counted apart, so that checking can never keep work from being
  // handed in.
  visit.site.limiter.count_job(visit.account.name + (kind == JobKind::submission ? "\n" : ""));
  return {{.account = visit.account.name,
           .kind = kind,
           .received = request.received,
           .sha256 = digest(request.body)},
          read_upload(request.body, request.form, visit.lab().assignment().file_rules())};
}

Json receipt_of(const JobRecord& job) {
  return {{"job", job.id}, {"sha256", job.sha256}, {"received", in_utc(job.received_second())}};
}

Response accepted(const Visit& visit, const JobRecord& job, Json answer) {
  answer["job"] = job.id;
  answer["position"] = visit.site.grading.dispatcher().position_of(job.id);
  Response response = json_response(answer, 202);
  response.headers["Location"] = "/api/v1/jobs/" + job.id;
  return response;
}

// If some of a lab's files are secret, a parameter could name one. So only the listed cases run.
course::Shape case_to_run(const Visit& visit, const std::string& text) {
  const std::vector<course::Shape> listed = public_shapes(visit.lab().assignment());
  course::Shape shape = read_case_to_run(text, listed);
  if (std::ranges::count(listed, shape) == 0 && !secret_files_for(visit).empty()) {
    throw HttpError(400, fmt::format("This lab runs only its own public test cases, such as {}.",
                                     listed.at(0).text()));
  }
  return shape;
}

std::string state_in_words(const Visit& visit, std::size_t position) {
  switch (visit.job().state) {
    case JobState::queued:
      return fmt::format("Waiting: number {} in the queue.\n", position);
    case JobState::running:
      return visit.site.grading.progress_of(visit.job().id) + "…\n";
    case JobState::done:
      return report::to_terminal(result_to_show(visit), {});
    case JobState::replaced:
      return "A newer check or run of yours has taken this one's place.\n";
    default:
      return "This job was cancelled.\n";
  }
}

}  // namespace

std::set<std::string> secret_files_for(const Visit& visit) {
  if (auto files = visit.site.grading.secret_files_of(visit.lab())) return *std::move(files);
  throw HttpError(503, "The server is still preparing this lab. Try again in a few seconds.");
}

model::Result result_to_show(const Visit& visit) {
  const JobRecord& job = visit.job();
  const Lab& lab = visit.lab();
  if (const classroom::Row* row = lab.released_row_of(job.account);
      row != nullptr && row->source == job.id) {
    model::Result full = jobs::Store(lab.folder()).load(row->key, lab.assignment()).result;
    full.submission.path = ".";
    if (!full.observed.grader_error) return model::without_hidden_cases(std::move(full));
  }
  std::optional<model::Result> result =
      job.state == JobState::done ? visit.site.grading.table().result_of(job.id) : std::nullopt;
  if (!result) throw HttpError(404, "This job has no result. If it is waiting, try again soon.");
  return *std::move(result);
}

Response list_labs(const Visit& visit) {
  Json labs = Json::array();
  for (const Lab& lab : visit.site.labs.all()) {
    if (!lab.is_open() && !visit.account.is_staff) continue;
    const auto deadline = lab.standing_of(visit.account.name).deadline;
    labs.push_back({{"id", lab.id()},
                    {"title", lab.assignment().title},
                    {"deadline", deadline ? Json(in_utc(*deadline)) : Json()}});
  }
  return json_response({{"labs", labs}});
}

Response post_check(const Visit& visit) {
  const auto [job, upload] = receive(visit, JobKind::check);
  return accepted(visit, visit.site.grading.try_out(visit.lab(), job, upload.work, {}), {});
}

Response post_run(const Visit& visit) {
  const std::string profile = visit.request->parameter("profile");
  model::GradeOptions options{
      .extra = profile.empty() || profile == "0" ? model::Extra::output : model::Extra::profile,
      .only = model::Stage::build};
  if (const std::string text = visit.request->parameter("case"); !text.empty())
    options.shape = case_to_run(visit, text);
  const auto [job, upload] = receive(visit, JobKind::run);
  return accepted(visit, visit.site.grading.try_out(visit.lab(), job, upload.work, options), {});
}

Response post_submission(const Visit& visit) {
  if (visit.account.is_staff) {
    throw HttpError(403,
                    "Staff have no row in the gradebook, so they cannot submit. Use Check, or "
                    "invite a test student.");
  }
  const auto [received, upload] = receive(visit, JobKind::submission);
  const JobRecord job = visit.site.grading.submit(visit.lab(), received, upload);
  return accepted(visit, job, receipt_of(job));
}

Response list_submissions(const Visit& visit) {
  Json list = Json::array();
  for (const JobRecord& job :
       visit.site.grading.table().submissions_of(visit.account.name, visit.lab().id()))
    list.push_back(receipt_of(job));
  return json_response({{"submissions", list}});
}

Response get_job(const Visit& visit) {
  const JobRecord& job = visit.job();
  const std::size_t position =
      job.state == JobState::queued ? visit.site.grading.dispatcher().position_of(job.id) : 0;
  Response response;
  if (visit.request->header("accept").starts_with("text/plain")) {
    response.body = state_in_words(visit, position);
  } else {
    Json answer{{"state", name_of(job.state)}, {"position", position}, {"result", nullptr}};
    if (job.state == JobState::running) answer["progress"] = visit.site.grading.progress_of(job.id);
    if (job.state == JobState::done)
      answer["result"] = Json::parse(report::to_json(result_to_show(visit)));
    response = json_response(answer);
  }
  response.headers["X-Gpulab-State"] = name_of(job.state);
  return response;
}

Response cancel_job(const Visit& visit) {
  visit.site.grading.cancel(visit.job());
  return json_response({{"job", visit.job().id}});
}

}  // namespace gpulab::server

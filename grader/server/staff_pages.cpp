// The staff's view of the queue, and of each lab's submissions.
#include "server/handlers.hpp"

namespace gpulab::server {
namespace {

constexpr std::size_t most_shown_jobs = 100;

Json queue_rows(GradingService& grading) {
  Json rows = Json::array();
  const auto add = [&](const QueuedJob& job, const std::string& state) {
    const bool is_students = job.kind <= JobKind::submission;
    rows.push_back({{"job", is_students ? job.id : ""},
                    {"owner", is_students ? job.owner : ""},
                    {"lab_id", job.lab},
                    {"kind", job.kind == JobKind::marking ? "full grading" : name_of(job.kind)},
                    {"state", state},
                    {"can_cancel", job.can_be_replaced()}});
  };
  for (const QueuedJob& job : grading.dispatcher().running()) add(job, grading.progress_of(job.id));
  for (const QueuedJob& job : grading.dispatcher().waiting()) {
    if (rows.size() < most_shown_jobs)
      add(job, job.not_before > QueuedJob::Clock::now() ? "Paused" : "Waiting");
  }
  return rows;
}

}  // namespace

Response staff_page(const Visit& visit) {
  Site& site = visit.site;
  Json problems = site.labs.problems();
  if (site.grading.is_disk_full())
    problems.push_back("The term's disk is nearly full, so the queue is paused. Free some space.");
  Json labs = Json::array();
  for (const Lab& lab : site.labs.all()) {
    Json row = site.database.row(
        "SELECT count(DISTINCT account) AS students, count(*) AS attempts FROM jobs "
        "WHERE lab = ? AND kind = 'submission'",
        lab.id());
    const classroom::Policy& policy = lab.policy();
    row.update({{"id", lab.id()},
                {"title", lab.assignment().title},
                {"opens", lab.is_open() ? "" : shown_time(lab, policy.opens)},
                {"deadline", policy.deadline ? shown_time(lab, *policy.deadline) : ""},
                {"released", lab.has_released_marks()},
                {"status", site.grading.marking_status_of(lab.id())}});
    labs.push_back(std::move(row));
  }
  Json failures = Json::array();
  for (const JobRecord& job :
       site.grading.table().where("problem != '' ORDER BY received DESC LIMIT 10"))
    failures.push_back(
        {{"job", job.id}, {"owner", job.account}, {"lab_id", job.lab}, {"problem", job.problem}});
  const Json queue = queue_rows(site.grading);
  return visit.page("staff", "Staff",
                    {{"problems", problems},
                     {"labs", labs},
                     {"queue", queue},
                     {"has_queue", !queue.empty()},
                     {"waiting", site.grading.dispatcher().waiting().size()},
                     {"workers", site.settings.workers},
                     {"failures", failures},
                     {"has_failures", !failures.empty()}});
}

Response staff_lab_page(const Visit& visit) {
  const Lab& lab = visit.lab();
  std::map<std::string, Json> students;
  for (const auto& [alias, standing] : lab.rules().students)
    students[alias] = {{"student", standing.id}, {"attempts", 0}};
  // With max(), SQLite takes the other columns from the row that has the maximum.
  for (Json& row : visit.site.database.rows(
           "SELECT account AS student, count(*) AS attempts, max(received) AS received, headline "
           "FROM jobs WHERE lab = ? AND kind = 'submission' GROUP BY account",
           lab.id())) {
    const std::chrono::nanoseconds received(row.at("received").get<std::int64_t>());
    row["received"] =
        shown_time(lab, classroom::Time(std::chrono::floor<std::chrono::seconds>(received)));
    students[classroom::as_alias(row.at("student").get<std::string>())] = row;
  }
  Json rows = Json::array();
  for (auto& [alias, student] : students) {
    student["query"] = percent_encoded(student.at("student").get<std::string>());
    if (const classroom::Row* row = lab.row_of(alias)) {
      student.update({{"name", row->name},
                      {"mark", row->firm_score ? shown_mark(*row) : ""},
                      {"review", row->review}});
    }
    rows.push_back(std::move(student));
  }
  return visit.page("staff_lab", "The class",
                    {{"students", rows},
                     {"has_students", !rows.empty()},
                     {"released", lab.has_released_marks()},
                     {"status", visit.site.grading.marking_status_of(lab.id())},
                     {"has_gradebook", fs::exists(lab.folder() / "gradebook.csv")}});
}

Response staff_student_page(const Visit& visit) {
  const std::string student = visit.request->parameter("id");
  Json values = submissions_of(visit, student);
  values["query"] = percent_encoded(student);
  return visit.page("submissions", "Submissions", std::move(values));
}

Response staff_feedback_page(const Visit& visit) {
  return feedback_of(visit.lab(), visit.lab().row_of(visit.request->parameter("id")));
}

Response staff_gradebook(const Visit& visit) {
  const fs::path file = visit.lab().folder() / "gradebook.csv";
  if (!fs::exists(file)) throw HttpError(404, "There is no gradebook until work has been graded.");
  return download(visit.lab().id() + "-gradebook.csv", read_file(file));
}

}  // namespace gpulab::server

// The staff's first page: the queue, the devices and the labs.
#include "classroom/proposal.hpp"
#include "server/activity.hpp"
#include "server/handlers.hpp"
#include "server/staff_forms.hpp"

namespace gpulab::server {
namespace {

constexpr std::size_t most_shown_jobs = 100;

Json queue_rows(const Visit& visit) {
  GradingService& grading = visit.site.grading;
  Json rows = Json::array();
  const auto add = [&](const QueuedJob& job, const std::string& state) {
    const bool is_students = job.kind <= JobKind::submission;
    rows.push_back({{"job", is_students ? job.id : ""},
                    {"owner", is_students ? ShownNames(visit, job.lab).label_of(job.owner) : ""},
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
    const auto marks = lab.marks();
    Json row = site.database.row(
        "SELECT count(DISTINCT account) AS students FROM jobs WHERE lab = ? AND kind = "
        "'submission'",
        lab.id());
    if (marks) {
      row["students"] = std::max(row.at("students").get<std::ptrdiff_t>(),
                                 std::ranges::count_if(marks->rows, [](const classroom::Row& one) {
                                   return one.attempts > 0;
                                 }));
    }
    const classroom::Policy& policy = lab.policy();
    row.update({{"id", lab.id()},
                {"title", lab.assignment().title},
                {"opens", lab.is_open() ? "" : shown_time(lab, policy.opens)},
                {"deadline", policy.deadline ? shown_time(lab, *policy.deadline) : ""},
                {"released", lab.has_released_marks()},
                {"not_started",
                 lab.is_open() ? Json(students_not_started(site.database, lab).size()) : Json()},
                {"to_review",
                 marks ? std::ranges::count_if(marks->rows, &classroom::Row::waits_for_staff) : 0},
                {"is_held", classroom::read_proposal(lab.folder()).has_value()},
                {"status", within_term(visit, site.grading.marking_status_of(lab.id()))}});
    labs.push_back(std::move(row));
  }
  Json failures = Json::array();
  for (const JobRecord& job :
       site.grading.table().where("problem != '' ORDER BY received DESC LIMIT 10"))
    failures.push_back({{"job", job.id},
                        {"owner", ShownNames(visit, job.lab).label_of(job.account)},
                        {"lab_id", job.lab},
                        {"problem", job.problem}});
  const Json queue = queue_rows(visit);
  return visit.page(
      "staff", "Staff",
      {{"problems", problems},
       {"labs", labs},
       {"devices",
        site.database.rows("SELECT platform, jobs, (? - last_used) / 60 AS minutes FROM devices "
                           "ORDER BY last_used DESC",
                           seconds_since_1970())},
       {"queue", queue},
       {"has_queue", !queue.empty()},
       {"waiting", site.grading.dispatcher().waiting().size()},
       {"workers", site.settings.workers},
       {"failures", failures},
       {"has_failures", !failures.empty()}});
}

}  // namespace gpulab::server

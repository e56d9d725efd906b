#include "server/job_table.hpp"

#include "model/json.hpp"

namespace gpulab::server {

using std::chrono::nanoseconds;

std::vector<JobRecord> JobTable::records_in(const Json& rows) {
  std::vector<JobRecord> records;
  for (const Json& row : rows) {
    records.push_back(
        {row.at("id"), row.at("account"), row.at("lab"),
         from_name<JobKind>(row.at("kind").get<std::string>()).value_or(JobKind::check),
         from_name<JobState>(row.at("state").get<std::string>()).value_or(JobState::cancelled),
         std::chrono::system_clock::time_point(nanoseconds(row.at("received").get<std::int64_t>())),
         row.at("sha256"), row.at("bytes"), row.at("fingerprint"), row.at("headline"),
         row.at("problem")});
  }
  return records;
}

void JobTable::add(const JobRecord& job) {
  database_->rows("INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '')", job.id, job.account,
                  job.lab, name_of(job.kind), name_of(job.state),
                  nanoseconds(job.received.time_since_epoch()).count(), job.sha256, job.bytes,
                  job.fingerprint, job.headline);
}

void JobTable::drop(const std::string& id, JobState why) {
  database_->rows("UPDATE jobs SET state = ? WHERE id = ? AND state = 'queued'", name_of(why), id);
}

void JobTable::finish(const JobRecord& job) {
  database_->rows(
      "UPDATE jobs SET state = 'done', fingerprint = ?, headline = ?, problem = ? "
      "WHERE id = ? AND state = 'queued'",
      job.fingerprint, job.headline, job.problem, job.id);
}

void JobTable::queue_again(const std::string& id) {
  database_->rows("UPDATE jobs SET state = 'queued' WHERE id = ?", id);
}

// Jobs that never ran are counted apart, so that a flood of them does not push out the results.
void JobTable::forget_old_jobs_of(const std::string& account) {
  for (const auto& [states, kept] :
       {std::pair("state = 'done'", 50), std::pair("state IN ('replaced', 'cancelled')", 200)}) {
    for (const JobRecord& job :
         where(std::string(states) + " AND account = ? AND kind != 'submission' "
                                     "ORDER BY received DESC LIMIT -1 OFFSET ?",
               account, kept)) {
      fs::remove_all(folder_of(job.id).path);
      database_->rows("DELETE FROM jobs WHERE id = ?", job.id);
    }
  }
}

std::optional<JobRecord> JobTable::find(const std::string& id) const {
  std::vector<JobRecord> found = where("id = ?", id);
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

std::vector<JobRecord> JobTable::submissions_of(const std::string& account,
                                                const std::string& lab) const {
  return where("account = ? AND lab = ? AND kind = 'submission' ORDER BY received", account, lab);
}

void JobTable::write_request(const std::string& id, const model::GradeRequest& request) const {
  replace_private_file(folder_of(id).request(), model::dump(model::encode(request)));
}

std::optional<model::Result> JobTable::result_of(const std::string& id) const {
  const jobs::JobFolder folder = folder_of(id);
  if (!fs::exists(folder.result())) return std::nullopt;
  auto result = model::decode<model::Result>(model::Json::parse(read_file(folder.result())));
  if (fs::exists(folder.request())) {
    result.submission =
        model::decode<model::GradeRequest>(model::Json::parse(read_file(folder.request())))
            .submission;
  }
  return result;
}

}  // namespace gpulab::server

#include "server/activity.hpp"

#include "report/phrases.hpp"

namespace gpulab::server {

void record_activity(Database& database, const std::string& account, const model::Result& result) {
  for (const model::Finding& finding : result.observed.findings) {
    database.rows(
        "INSERT OR IGNORE INTO findings_met SELECT ?, ?, name FROM accounts "
        "WHERE name = ? AND NOT is_staff",
        result.assignment, finding.name(), account);
  }
  if (!result.device) return;
  database.rows(
      "INSERT INTO devices VALUES (?, 1, ?) "
      "ON CONFLICT DO UPDATE SET jobs = jobs + 1, last_used = excluded.last_used",
      report::platform_of(result), seconds_since_1970());
}

std::vector<std::string> students_not_started(Database& database, const Lab& lab) {
  std::set<std::string> started;
  for (const Json& row :
       database.rows("SELECT name FROM accounts WHERE EXISTS (SELECT 1 FROM jobs WHERE account = "
                     "+name AND lab = ?) "
                     "OR EXISTS (SELECT 1 FROM drafts WHERE account = +name AND lab = ?)",
                     lab.id(), lab.id()))
    started.insert(classroom::as_alias(row.at("name").get<std::string>()));
  std::vector<std::string> students;
  for (const auto& [alias, standing] : lab.rules().students) {
    const classroom::Row* row = lab.row_of(alias);
    if (!started.contains(alias) && (row == nullptr || row->attempts == 0))
      students.push_back(standing.id);
  }
  return students;
}

Json commonest_findings(Database& database, const Lab& lab) {
  constexpr std::size_t most_shown = 8;
  std::map<std::string, std::set<std::string>> students;
  for (const Json& row :
       database.rows("SELECT code, account FROM findings_met WHERE lab = ?", lab.id()))
    students[row.at("code")].insert(classroom::as_alias(row.at("account").get<std::string>()));
  if (const auto marks = lab.marks()) {
    for (const classroom::Row& row : marks->rows) {
      for (const std::string& code : row.findings)
        students[code].insert(classroom::as_alias(row.student));
    }
  }
  std::multimap<std::size_t, std::string, std::greater<>> by_count;
  for (const auto& [code, met] : students) by_count.emplace(met.size(), code);
  Json findings = Json::array();
  for (const auto& [count, code] : by_count) {
    if (findings.size() < most_shown) findings.push_back({{"code", code}, {"students", count}});
  }
  return findings;
}

}  // namespace gpulab::server

// The staff's pages about one lab's whole class.
#include <fmt/format.h>

#include <numeric>
#include <ranges>

#include "classroom/class_page.hpp"
#include "classroom/proposal.hpp"
#include "classroom/similar_page.hpp"
#include "server/activity.hpp"
#include "server/handlers.hpp"
#include "server/staff_forms.hpp"
#include "support/display.hpp"

namespace gpulab::server {
namespace {

Json class_list(const Visit& visit, const std::vector<const classroom::Row*>& rows) {
  const Lab& lab = visit.lab();
  const ShownNames names(visit, lab.id());
  std::map<std::string, Json> students;
  const auto entry_of = [&](const std::string& student) -> Json& {
    Json& entry = students[names.order_of(classroom::as_alias(student))];
    if (entry.is_null()) (entry = names.values_of(student))["attempts"] = 0;
    return entry;
  };
  for (const auto& [alias, standing] : lab.rules().students) entry_of(standing.id);
  for (const classroom::Row* row : rows) {
    Json& entry = entry_of(row->student);
    entry.update(names.values_of(row->student, row->name));
    entry.update({{"attempts", row->attempts},
                  {"received", row->submitted},
                  {"mark", row->firm_score ? shown_mark(*row) : ""},
                  {"comments", row->comments.empty() ? Json() : Json(row->comments.size())},
                  {"waits", row->waits_for_staff()}});
  }
  for (const Json& row : visit.site.database.rows(
           "SELECT account, count(*) AS attempts, max(received) AS received FROM jobs "
           "WHERE lab = ? AND kind = 'submission' GROUP BY account",
           lab.id())) {
    const std::chrono::nanoseconds received(row.at("received").get<std::int64_t>());
    Json& entry = entry_of(row.at("account"));
    entry.update({{"attempts", std::max(entry.at("attempts"), row.at("attempts"))},
                  {"received", lab.policy().calendar.write(classroom::Time(
                                   std::chrono::floor<std::chrono::seconds>(received)))}});
  }
  Json list = Json::array();
  for (auto& [order, student] : students) list.push_back(std::move(student));
  return list;
}

Json spread_values(const std::vector<const classroom::Row*>& rows) {
  const auto [bins, summary] = classroom::spread_of(rows);
  if (summary.empty()) return {};
  Json bars = Json::array();
  for (const std::size_t count : bins) {
    const std::size_t height = 100 * count / std::ranges::max(bins);
    bars.push_back({{"from", 10 * bars.size()},
                    {"to", 10 * (bars.size() + 1)},
                    {"count", count},
                    {"height", height},
                    {"top", 100 - height}});
  }
  return {{"summary", summary}, {"bars", bars}};
}

Json proposal_values(const Visit& visit) {
  const Lab& lab = visit.lab();
  const auto proposal = classroom::read_proposal(lab.folder());
  if (!proposal || classroom::confirmer_of(lab.folder(), proposal->version)) return {};
  const Json moves = move_values(visit, lab.id(), proposal->changes);
  return {{"version", proposal->version},
          {"moves",
           visit.fragment("moves", {{"moves", moves}, {"count", moves.size()}, {"has_moves", true}})
               .body}};
}

Json waiting_values(const Visit& visit, const std::vector<const classroom::Row*>& rows) {
  const auto count = [&](const auto& holds) {
    return std::ranges::count_if(rows, [&](const classroom::Row* row) { return holds(*row); });
  };
  const ShownNames names(visit, visit.lab().id());
  std::set<std::string> not_started;
  for (const std::string& student : students_not_started(visit.site.database, visit.lab()))
    not_started.insert(names.label_of(student));
  return {{"to_review", count([](const classroom::Row& row) { return row.waits_for_staff(); })},
          {"no_mark", count([](const classroom::Row& row) { return !row.review.empty(); })},
          {"regrades", count([](const classroom::Row& row) {
             return std::ranges::count(row.regrades, "", &classroom::RegradeRequest::answer) > 0;
           })},
          {"missing", count([](const classroom::Row& row) {
             return row.status == classroom::missing_status;
           })},
          {"not_started_count", not_started.size()},
          {"not_started", fmt::format("{}", fmt::join(not_started, ", "))}};
}

}  // namespace

Response class_page(const Visit& visit) {
  const Lab& lab = visit.lab();
  LiveClass live = live_class_of(visit);
  const std::vector<const classroom::Row*> rows = live.rows();
  const auto marks = lab.marks();
  Json notices = Json::array();
  if (marks) notices = classroom::not_examined_in(*marks);
  if (marks && !visit.account.hides_names) {
    for (const std::string& notice : marks->notices | std::views::take(20))
      notices.push_back(within_term(visit, printable(notice)));
    if (!marks->unknown.empty())
      notices.push_back(fmt::format("Not on the roster: {}.", fmt::join(marks->unknown, ", ")));
  }
  const Json students = class_list(visit, rows);
  const Json findings = commonest_findings(visit.site.database, lab);
  const std::string status = visit.site.grading.marking_status_of(lab.id());
  Json values{
      {"students", students},
      {"class_size", students.size()},
      {"has_students", !students.empty()},
      {"released", lab.has_released_marks()},
      {"problem", contains(status, live.problem()) ? "" : within_term(visit, live.problem())},
      {"status", within_term(visit, status)},
      {"notices", notices},
      {"proposal", proposal_values(visit)},
      {"spread", spread_values(rows)},
      {"findings", findings},
      {"has_findings", !findings.empty()},
      {"has_gradebook", marks != nullptr}};
  values.update(waiting_values(visit, rows));
  return visit.page("class", "The class", std::move(values));
}

Response rubric_page(const Visit& visit) {
  LiveClass live = live_class_of(visit);
  const classroom::Staff& staff = live.graded().staff();
  const auto sections_with = [&](const std::string& chosen) {
    Json sections = Json::array();
    for (const auto& [section, most] : staff.maxima())
      sections.push_back({{"section", section}, {"is_chosen", section == chosen}});
    return sections;
  };
  std::map<const classroom::RubricItem*, std::set<const classroom::Person*>> holders;
  for (const classroom::Person& person : staff.roster().people()) {
    for (const classroom::Comment& comment : staff.about(person).comments)
      holders[comment.item].insert(&person);
  }
  Json values{{"problem", within_term(visit, live.problem())},
              {"new_sections", sections_with(classroom::total_section)}};
  for (const classroom::RubricItem& item : staff.rubric()) {
    values["items"].push_back({{"item", item.item},
                               {"text", item.text},
                               {"marks", classroom::marks_text(item.marks)},
                               {"sections", sections_with(item.section)},
                               {"students", counted(holders[&item].size(), "student")},
                               {"is_unused", holders[&item].empty()},
                               {"was", as_form_value(item.row)}});
  }
  for (const classroom::Waiver& waiver : staff.class_waivers()) {
    values["waivers"].push_back({{"code", waiver.code},
                                 {"reason", waiver.reason},
                                 {"line", waiver.line > 0 ? Json(waiver.line) : Json()},
                                 {"was", as_form_value(waiver.row)}});
  }
  for (const classroom::StaffSection& section : staff.sections())
    values["staff_sections"].push_back(section.heading);
  values["findings"] = commonest_findings(visit.site.database, visit.lab());
  return visit.page("rubric", "Rubric", std::move(values));
}

Json log_values(const Visit& visit, const classroom::AuditLog& log) {
  constexpr std::size_t most_lines = 200;
  const std::size_t asked = std::strtoul(visit.request->parameter("until").c_str(), nullptr, 10);
  const std::size_t end = asked > 0 ? std::min(asked, log.lines().size()) : log.lines().size();
  std::vector<std::size_t> indexes(std::min(end, most_lines));
  const std::size_t first = end - indexes.size();
  std::iota(indexes.begin(), indexes.end(), first);
  return {{"log", log_table(visit, log, indexes)}, {"earlier", first > 0 ? Json(first) : Json()}};
}

Response log_page(const Visit& visit) {
  return visit.page("log", "Log", log_values(visit, live_class_of(visit).log()));
}

Response similar_page(const Visit& visit) {
  const Lab& lab = visit.lab();
  const auto marks = lab.marks();
  if (!marks) throw HttpError(404, "There is nothing to compare until work has been graded.");
  const ShownNames names(visit, lab.id());
  std::vector<classroom::Work> works;
  for (const classroom::Row& row : marks->rows) {
    if (row.attempts == 0) continue;
    classroom::Work& work = works.emplace_back(classroom::Work{
        .name = names.label_of(row.student), .team = classroom::as_label(row.team)});
    for (const auto& [name, content] :
         jobs::Store(lab.folder()).submission(row.key.submission).files) {
      const std::string masked = names.masked(name, row);
      std::string& shown =
          work.files[masked == name ? name
                                    : fmt::format("file{}{}", work.files.size(),
                                                  fs::path(name).extension().string())];
      for (const std::string& line : lines_of(content))
        shown += names.masked_code(line, row) + "\n";
    }
  }
  const course::Course& course = visit.site.labs.course();
  std::ranges::move(classroom::references_of(course, lab.assignment()), std::back_inserter(works));
  const std::string handle = visit.request->parameter("id");
  const auto own = std::ranges::find_if(marks->rows, [&](const classroom::Row& row) {
    return names.handle_of(row.student) == handle;
  });
  constexpr std::size_t most_pairs = 100;
  std::vector<classroom::Match> matches = classroom::rank_matches(
      works, {course, lab.assignment()}, own != marks->rows.end() ? 100 * most_pairs : most_pairs);
  if (own != marks->rows.end()) {
    const std::string label = names.label_of(own->student);
    std::erase_if(matches, [&](const classroom::Match& match) {
      return works[match.one].name != label && works[match.other].name != label;
    });
    matches.resize(std::min(matches.size(), most_pairs));
  }
  return sandboxed_page(classroom::to_similar_page(lab.assignment().title, works, matches),
                        Scripts::none);
}

Response staff_feedback_page(const Visit& visit) {
  LiveClass live = live_class_of(visit);
  return feedback_of(visit.lab(), visit.lab().row_of(student_in(visit, live).id));
}

Response staff_gradebook(const Visit& visit) {
  const Lab& lab = visit.lab();
  if (!lab.marks()) throw HttpError(404, "There is no gradebook until work has been graded.");
  require_up_to_date(lab);
  return download(lab.id() + "-gradebook.csv", to_gradebook(*lab.marks()));
}

}  // namespace gpulab::server

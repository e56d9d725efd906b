#include "classroom/staff.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/canvas_times.hpp"
#include "classroom/owners.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/json_optional.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {

Staff::Staff(fs::path folder, SheetFiles files)
    : folder_(std::move(folder)),
      files_(std::move(files)),
      notices_(check_sheet_names(folder_)),
      policy_(read_policy(folder_ / "policy.csv", files_)),
      roster_(folder_ / "roster.csv", policy_, files_) {}

void Staff::enrol(std::vector<Entry>& entries) {
  read_teams();
  const std::vector<People> owners = find_owners(entries, roster_);
  std::map<std::string, std::vector<const Entry*>> by_team;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Entry& entry = entries[i];
    const Person& first = *owners[i].front();
    if (!entry.time) entry.time = first.submitted;
    (first.team.empty() ? decisions_[&first].attempts : by_team[as_label(first.team)])
        .push_back(&entry);
  }
  for (const Person& person : roster_.people()) {
    Decisions& own = decisions_[&person];
    if (!person.team.empty()) own.attempts = by_team[as_label(person.team)];
    own.slip_days_left = policy_.slip_days;
  }
  if (auto notice = take_times_from_canvas(folder_, entries))
    notices_.push_back(*std::move(notice));
  read_times(entries);
  read_extensions();
}

void Staff::deduct_slip_days(const SlipDays& spent_before) {
  for (auto& [person, own] : decisions_) {
    if (const auto spent = spent_before.find(as_alias(person->id)); spent != spent_before.end())
      own.slip_days_left = std::max(policy_.slip_days - spent->second, 0);
  }
}

std::string Staff::digest_for(const Person& person) const {
  const auto seconds = [](std::optional<Time> time) {
    return time ? time->time_since_epoch().count() : 0;
  };
  const Decisions& own = about(person);
  nlohmann::json parts{person.team,
                       policy_.calendar.rules(),
                       seconds(policy_.deadline),
                       policy_.grace.count(),
                       policy_.percent_per_day,
                       policy_.most_days,
                       policy_.best_attempt,
                       policy_.most_attempts,
                       maxima_,
                       seconds(own.extension),
                       own.slip_days_left,
                       own.marks,
                       own.comment};
  for (const Entry* entry : own.attempts) {
    parts.push_back({AttemptName::of(*entry, 0).tag, seconds(entry->time), entry->flagged_late,
                     entry->flagged_on_time, entry->doubts.size()});
  }
  for (const auto& [section, set] : own.overrides) parts.push_back(set.row);
  for (const Comment& comment : own.comments) {
    parts.push_back(comment.row);
    if (comment.item != nullptr) parts.push_back(comment.item->row);
  }
  for (const Waiver& waiver : own.waivers) parts.push_back(waiver.row);
  for (const Waiver& waiver : class_waivers_) parts.push_back(waiver.row);
  for (const RegradeRequest& request : own.regrades) parts.push_back(request.row);
  return digest(parts.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)).substr(0, 24);
}

void Staff::read_teams() {
  const StaffSheet teams = sheet("teams.csv");
  const std::size_t student = teams.required_for("student");
  const std::size_t team = teams.required_for("team");
  for (const Sheet::Row& row : teams.rows()) {
    const std::string id = Sheet::cell(row, student);
    if (!roster_.is_given() && !id.empty() && roster_.with_id(id).empty()) roster_.add(id, "");
    for (Person* member : named_in(teams, row, student)) {
      if (!member->team.empty() && as_label(member->team) != as_label(Sheet::cell(row, team))) {
        teams.reject(row, fmt::format("{} is in the team {} already", id, member->team));
      }
      member->team = Sheet::cell(row, team);
    }
  }
}

Staff::People Staff::named_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column) {
  const std::string who = Sheet::cell(row, column);
  if (who.empty()) sheet.reject(row, "it names no student");
  const bool is_team = as_label(sheet.header().cells[column]) == "team";
  People found = is_team ? People{} : roster_.with_id(who);
  if (People team = roster_.in_team(who); !team.empty()) {
    if (found.empty()) return team;
    if (std::ranges::count(team, found[0]) == 0)
      sheet.reject(row, who + " is both a student and a team");
  }
  if (found.empty()) found = roster_.with_name(who);
  if (found.size() > 1)
    sheet.reject(row, fmt::format("{} could be {}: use the id", who, ids_of(found)));
  if (found.empty() && roster_.is_given())
    sheet.reject(row, who + " is not on the roster, and is no team");
  if (found.empty())
    notices_.push_back(fmt::format("{}: {} has handed nothing in.", sheet.place(row), who));
  return found;
}

void Staff::for_each_row(const StaffSheet& sheet, Sheet::Column topic, const RowReader& read) {
  const std::size_t who = sheet.required_for("student");
  std::vector<std::pair<Sheet::Row, People>> rows;
  std::map<std::pair<People, std::string>, std::size_t> seen;
  for (const Sheet::Row& row : sheet.rows()) {
    const People& people = rows.emplace_back(row, named_in(sheet, row, who)).second;
    const auto [first, is_new] =
        seen.emplace(std::pair(people, as_label(Sheet::cell(row, topic))), row.number);
    if (!is_new && !people.empty()) {
      sheet.reject(row,
                   fmt::format("row {} is about the same. Keep one of the two", first->second));
    }
  }
  std::ranges::stable_partition(rows, [](const auto& one) { return one.second.size() > 1; });
  for (const auto& [row, people] : rows) {
    for (const Person* person : people) read(row, decisions_[person]);
  }
}

void Staff::read_times(std::vector<Entry>& entries) {
  const StaffSheet times = sheet("times.csv");
  const std::size_t submitted = times.required_for("submitted");
  const Sheet::Column file = times.column_for("file");
  for_each_row(times, file, [&](const Sheet::Row& row, Decisions& own) {
    const std::string name = Sheet::cell(row, file);
    std::vector<const Entry*> meant = own.attempts;
    std::erase_if(meant,
                  [&](const Entry* entry) { return !name.empty() && entry->source != name; });
    if (own.attempts.empty() || Sheet::cell(row, submitted).empty()) return;
    if (meant.size() != 1) {
      std::vector<std::string> names(own.attempts.size());
      std::ranges::transform(own.attempts, names.begin(), &Entry::source);
      times.reject(
          row, fmt::format("under `file`, say which of these it is: {}", fmt::join(names, ", ")));
    }
    Entry& entry = entries[static_cast<std::size_t>(meant[0] - entries.data())];
    entry.time = policy_.time_in(times, row, submitted, Calendar::Meaning::moment);
    entry.flagged_on_time = false;
  });
}

void Staff::read_extensions() {
  const StaffSheet extensions = sheet("extensions.csv");
  const Sheet::Column days = extensions.column_for("days");
  const std::size_t until = days ? extensions.column_for("deadline").value_or(*days)
                                 : extensions.required_for("deadline");
  const std::vector<std::string> headings = extensions.record_headings();
  for_each_row(extensions, {}, [&](const Sheet::Row& row, Decisions& own) {
    if (!policy_.deadline) extensions.reject(row, "policy.csv has no deadline to extend");
    if (days && !Sheet::cell(row, days).empty()) {
      own.extension =
          policy_.calendar.days_after(*policy_.deadline, extensions.number(row, *days, 366));
    } else {
      own.extension = policy_.time_in(extensions, row, until, Calendar::Meaning::limit);
    }
    own.extension_row = StaffSheet::record_of(row, headings);
    if (own.extension < policy_.deadline) extensions.reject(row, "it ends before the deadline");
  });
  // A team hands in one piece of work, so one member's extension is the team's.
  std::map<std::string, std::optional<Time>> latest;
  for (const auto& [person, own] : decisions_) {
    std::optional<Time>& of_team = latest[as_label(person->team)];
    of_team = std::max(of_team, own.extension);
  }
  for (auto& [person, own] : decisions_) {
    if (!person->team.empty()) own.extension = latest[as_label(person->team)];
  }
}

}  // namespace gpulab::classroom

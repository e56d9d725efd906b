#include "classroom/staff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "classroom/owners.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

std::string who_headings() { return std::string(student_headings) + "|team"; }

}  // namespace

Staff::Staff(fs::path folder)
    : folder_(std::move(folder)),
      notices_(check_sheet_names(folder_)),
      policy_(read_policy(folder_ / "policy.csv")),
      roster_(folder_ / "roster.csv", policy_) {}

std::optional<Sheet> Staff::sheet(const char* name) const {
  if (!fs::exists(folder_ / name)) return std::nullopt;
  return Sheet(folder_ / name, who_headings());
}

void Staff::enrol(std::vector<Entry>& entries, const model::Marks& nominal) {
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
  }
  read_times(entries);
  read_extensions();
  read_marks();
  read_overrides(nominal);
}

void Staff::read_teams() {
  const auto teams = sheet("teams.csv");
  if (!teams) return;
  const std::size_t student = teams->required(student_headings);
  const std::size_t team = teams->required("team|group");
  for (const Sheet::Row& row : teams->rows()) {
    const std::string id = Sheet::cell(row, student);
    if (!roster_.is_given() && !id.empty() && roster_.with_id(id).empty()) roster_.add(id, "");
    for (Person* member : named_in(*teams, row, student)) {
      if (!member->team.empty() && as_label(member->team) != as_label(Sheet::cell(row, team))) {
        teams->reject(row, fmt::format("{} is in the team {} already", id, member->team));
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

void Staff::for_each_row(const Sheet& sheet, Sheet::Column topic, const RowReader& read) {
  const std::size_t who = sheet.required(who_headings());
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
  const auto times = sheet("times.csv");
  if (!times) return;
  const std::size_t submitted = times->required("submitted|time|submitted at");
  const Sheet::Column file = times->column("file");
  for_each_row(*times, file, [&](const Sheet::Row& row, Decisions& own) {
    const std::string name = Sheet::cell(row, file);
    std::vector<const Entry*> meant = own.attempts;
    std::erase_if(meant,
                  [&](const Entry* entry) { return !name.empty() && entry->source != name; });
    if (own.attempts.empty() || Sheet::cell(row, submitted).empty()) return;
    if (meant.size() != 1) {
      std::vector<std::string> names(own.attempts.size());
      std::ranges::transform(own.attempts, names.begin(), &Entry::source);
      times->reject(
          row, fmt::format("under `file`, say which of these it is: {}", fmt::join(names, ", ")));
    }
    entries[static_cast<std::size_t>(meant[0] - entries.data())].time =
        policy_.time_in(*times, row, submitted, Calendar::Meaning::moment);
  });
}

void Staff::read_extensions() {
  const auto extensions = sheet("extensions.csv");
  if (!extensions) return;
  const Sheet::Column days = extensions->column("days|extra days");
  const std::size_t until = extensions->required("deadline|until|due|days|extra days");
  for_each_row(*extensions, {}, [&](const Sheet::Row& row, Decisions& own) {
    if (!policy_.deadline) extensions->reject(row, "policy.csv has no deadline to extend");
    if (days && !Sheet::cell(row, days).empty()) {
      own.extension =
          policy_.calendar.days_after(*policy_.deadline, extensions->number(row, *days, 366));
    } else {
      own.extension = policy_.time_in(*extensions, row, until, Calendar::Meaning::limit);
    }
    if (own.extension < policy_.deadline) extensions->reject(row, "it ends before the deadline");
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

void Staff::read_marks() {
  static const std::regex heading(R"((.*?\S) *(?:/|\(/?|\(?out of) *([\d.,]+)\)?)",
                                  std::regex::icase);
  const auto marks = sheet("marks.csv");
  if (!marks) return;
  const Sheet::Column comment = marks->column("comment|comments|feedback");
  const std::vector<std::string> others =
      split(who_headings() + "|name|full name|comment|comments|feedback|note|notes", "|");
  std::map<std::size_t, StaffSection> columns;
  for (std::size_t i = 0; i < marks->header().cells.size(); ++i) {
    const std::string text = Sheet::cell(marks->header(), i).substr(0, 200);
    if (text.empty() || std::ranges::count(others, as_label(text)) > 0) continue;
    std::smatch match;
    if (!std::regex_match(text, match, heading) || to_number(match.str(2)).value_or(0) <= 0) {
      marks->reject(marks->header(),
                    fmt::format(R"(say what "{0}" is out of, as in "{0} / 10")", text));
    }
    sections_.push_back(columns[i] = {match[1], to_number(match.str(2)).value_or(0)});
  }
  for_each_row(*marks, {}, [&](const Sheet::Row& row, Decisions& own) {
    if (!Sheet::cell(row, comment).empty()) own.comment = Sheet::cell(row, comment);
    for (const auto& [column, section] : columns) {
      if (Sheet::cell(row, column).empty()) continue;
      own.marks[as_label(section.title)] = marks->number(row, column, section.max_score);
    }
  });
}

void Staff::read_overrides(const model::Marks& nominal) {
  std::map<std::string, double> maxima{{total_section, nominal.max_score}};
  for (const model::Section& section : nominal.sections) {
    maxima[as_label(name_of(section.stage))] = section.max_score;
  }
  for (const StaffSection& section : sections_) {
    maxima[total_section] += section.max_score;
    if (!maxima.emplace(as_label(section.title), section.max_score).second) {
      throw UsageError(fmt::format("{}: there is a section called {} already.",
                                   (folder_ / "marks.csv").string(), section.title));
    }
  }
  const auto overrides = sheet("overrides.csv");
  if (!overrides) return;
  const Sheet::Column section = overrides->column("section");
  const std::size_t score = overrides->required("score|mark|marks");
  const std::size_t reason = overrides->required("reason");
  for_each_row(*overrides, section, [&](const Sheet::Row& row, Decisions& own) {
    std::string name = as_label(Sheet::cell(row, section));
    if (name.empty()) name = total_section;
    if (!maxima.contains(name)) {
      std::vector<std::string> names;
      names.reserve(maxima.size());
      for (const auto& [one, most] : maxima) names.push_back(one);
      overrides->reject(row, fmt::format("there is no section \"{}\". There are: {}", name,
                                         fmt::join(names, ", ")));
    }
    if (Sheet::cell(row, reason).empty()) overrides->reject(row, "an override needs a reason");
    const bool accepts = name == total_section && as_label(Sheet::cell(row, score)) == "accept";
    own.overrides[name] = {
        accepts ? std::nullopt : std::optional(overrides->number(row, score, maxima[name])),
        Sheet::cell(row, reason)};
  });
}

}  // namespace gpulab::classroom

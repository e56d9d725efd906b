#include "classroom/roster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "classroom/term.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

constexpr Headings other_id_headings = "sis user id|sis login id|id number|github|github username";

// The name as it is, and with the family name moved to the other end.
std::set<std::string> spellings_of(const std::string& name) {
  const std::size_t cut = contains(name, ",") ? name.find(',') : name.rfind(' ');
  if (cut == std::string::npos) return {comparable_name(name)};
  return {comparable_name(name), comparable_name(name.substr(cut) + name.substr(0, cut))};
}

std::vector<Person*> found_in(const std::map<std::string, std::vector<Person*>>& index,
                              const std::string& key) {
  const auto found = index.find(key);
  return found != index.end() && !key.empty() ? found->second : std::vector<Person*>{};
}

// A spreadsheet may take a numeric id for a quantity, and save it as 4,411 or 4411.0.
std::string as_plain_digits(const std::string& id) {
  std::vector<std::string> groups = split(id, "., ");
  if (groups.empty() || id.find_first_not_of("0123456789., ") != std::string::npos) return id;
  if (groups.size() > 1 && (groups.back() == "0" || groups.back() == "00")) groups.pop_back();
  const bool in_thousands = std::all_of(groups.begin() + 1, groups.end(),
                                        [](const std::string& group) { return group.size() == 3; });
  return in_thousands ? fmt::format("{}", fmt::join(groups, "")) : id;
}

std::string id_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column) {
  const std::string id = Sheet::cell(row, column);
  if (contains(lower_case(id), "e+") && to_number(id)) {
    sheet.reject(row,
                 id + " may have lost digits. Format the column as text, and paste the ids again");
  }
  if (id.starts_with('#')) return id.substr(1);
  return lower_case(id).starts_with("participant ") ? as_alias(id) : id;
}

struct RosterColumns {
  std::size_t id = 0;
  Sheet::Column name;
  Sheet::Column email;
  Sheet::Column submitted;
  bool has_other_rows = false;  // Rows with no id, which are not people.
};

RosterColumns columns_of(const Sheet& sheet, const std::optional<Worksheet>& worksheet) {
  if (worksheet) return {worksheet->id, worksheet->name, worksheet->email, worksheet->submitted};
  // Canvas has names under "Student", or under "LastName" and "FirstName".
  const bool is_canvas =
      sheet.column("student|lastname") && sheet.column("id") && sheet.column("section");
  return {sheet.required(
              is_canvas ? "id" : (sheet.column("identifier") ? "identifier" : student_headings)),
          sheet.column(is_canvas ? "student" : "name|full name"),
          sheet.column("email|e mail|email address"),
          sheet.column("submitted|last modified (submission)"), is_canvas};
}

std::vector<Sheet::Column> columns_with_ids(const Sheet& sheet, Sheet::Column name_column) {
  std::vector<Sheet::Column> columns;
  for (const std::string& heading :
       split(fmt::format("{}|{}", student_headings, other_id_headings), "|")) {
    if (sheet.column(heading) != name_column) columns.push_back(sheet.column(heading));
  }
  return columns;
}

// A lab's row amends the term's row that has one of its ids. Null if there is none.
Person* amended_by(const Sheet& sheet, const Sheet::Row& row, const std::string& name,
                   const std::vector<Sheet::Column>& id_columns,
                   const std::map<std::string, std::vector<Person*>>& of_term) {
  Person* found = nullptr;
  for (const Sheet::Column column : id_columns) {
    for (Person* one : found_in(of_term, as_alias(Sheet::cell(row, column)))) {
      if (found != nullptr && found != one)
        sheet.reject(row, "its ids belong to two people on the term's roster");
      if (!may_be_same_person(one->name, name)) {
        sheet.reject(row, fmt::format("the term's roster gives the id {} to {}. If they are the "
                                      "same person, make the names agree",
                                      one->id, one->name));
      }
      found = one;
    }
  }
  return found;
}

void amend(std::string& field, std::string text) {
  if (!text.empty()) field = std::move(text);
}

// Nothing if the file is not a platform's sheet. If it is broken, reading it as a staff sheet will
// say why.
std::optional<Sheet> as_platform_sheet(const fs::path& file, const SheetFiles& files) try {
  return files.open(file, student_headings, Sheet::Origin::platform);
} catch (const UsageError&) {
  return std::nullopt;
}

}  // namespace

std::string as_alias(std::string_view id) {
  id = trim(id);
  std::string alias =
      as_plain_digits(lower_case(std::string(id.substr(id.starts_with('#') ? 1 : 0))));
  if (alias.starts_with("participant ")) alias.erase(0, alias.find(' ') + 1);
  if (alias.size() > 1 && alias.find_first_not_of("0123456789") == std::string::npos) {
    alias.erase(0, std::min(alias.find_first_not_of('0'), alias.size() - 1));
  }
  return alias;
}

std::string comparable_name(std::string_view name) {
  std::string letters = lower_case(std::string(name));
  std::erase_if(letters, [](unsigned char one) { return one < 0x80 && std::isalnum(one) == 0; });
  return letters;
}

bool may_be_same_person(const std::string& name, const std::string& other) {
  const auto words_of = [](const std::string& text) {
    std::vector<std::string> words = split(text, " ,_-/");
    std::ranges::transform(words, words.begin(), comparable_name);
    return words;
  };
  const std::vector<std::string> own = words_of(name);
  const std::vector<std::string> others = words_of(other);
  // Under blind marking, Moodle calls everybody "Participant".
  const auto is_unknown = [](const std::vector<std::string>& words) {
    return words.empty() || words.front() == "participant";
  };
  return is_unknown(own) || is_unknown(others) ||
         std::ranges::find_first_of(own, others) != own.end();
}

void add_to_roster(const fs::path& file, const std::string& id) {
  Sheet sheet(file, student_headings);
  sheet.set(sheet.add_row(), columns_of(sheet, std::nullopt).id, id);
  replace_file(file, sheet.text());
}

Roster::Roster(const fs::path& file, const Policy& policy, const SheetFiles& files) {
  for (const fs::path& part : with_terms_sheet(file, files)) {
    const std::optional<Sheet> of_platform = as_platform_sheet(part, files);
    const std::optional<Worksheet> worksheet =
        of_platform ? as_worksheet(*of_platform) : std::nullopt;
    read(of_platform && worksheet ? *of_platform : files.open(part, student_headings), worksheet,
         policy);
  }
  given_ = !people_.empty();
}

Roster::Index Roster::by_id_or_email() const {
  Index index = by_id_;
  for (const Person& person : people_)
    index.try_emplace(as_alias(person.email), with_id(person.email));
  return index;
}

void Roster::read(const Sheet& sheet, const std::optional<Worksheet>& worksheet,
                  const Policy& policy) {
  const auto [id_column, name_column, email, submitted, has_other_rows] =
      columns_of(sheet, worksheet);
  const Sheet::Column first_name = sheet.column("first name|firstname|given name");
  const Sheet::Column last_name = sheet.column("last name|lastname|surname|family name");
  const Sheet::Column team = sheet.column("team");
  const Sheet::Column group = sheet.column("group");
  const std::vector<Sheet::Column> id_columns = columns_with_ids(sheet, name_column);
  // Moodle numbers the participants of each lab anew.
  std::vector<Sheet::Column> lasting_ids = id_columns;
  if (worksheet) std::erase(lasting_ids, id_column);

  const Index of_term = by_id_or_email();
  std::set<std::string> listed;
  for (const Sheet::Row& row : sheet.rows()) {
    const std::string id =
        worksheet ? worksheet->participant_in(row) : id_in(sheet, row, id_column);
    if (id.empty() && has_other_rows) continue;
    if (id.empty()) sheet.reject(row, "it names no student");
    if (!listed.insert(as_alias(id)).second) sheet.reject(row, id + " is listed twice");

    const std::string name =
        name_column
            ? Sheet::cell(row, name_column)
            : std::string(trim(Sheet::cell(row, first_name) + " " + Sheet::cell(row, last_name)));
    Person* known = amended_by(sheet, row, name, lasting_ids, of_term);
    Person& person = known != nullptr ? *known : add(id, name);
    person.listed = true;
    add_alias(person, id);
    amend(person.email, Sheet::cell(row, email));
    amend(person.team, Sheet::cell(row, team));
    person.possible_groups =
        worksheet ? worksheet->possible_groups_in(row) : std::vector{Sheet::cell(row, group)};
    add_alias(person, person.email);
    for (const Sheet::Column column : id_columns) add_alias(person, Sheet::cell(row, column));
    add_alias(person, person.email.substr(0, person.email.find('@')));
    if (const std::string time = Sheet::cell(row, submitted);
        submitted && !time.empty() && time != "-") {
      person.submitted = policy.time_in(sheet, row, *submitted, Calendar::Meaning::moment);
    }
  }
}

std::vector<Person*> Roster::with_id(std::string_view id) const {
  const std::vector<Person*> own = found_in(by_id_, as_alias(id));
  return own.empty() ? found_in(by_other_id_, as_alias(id)) : own;
}

std::vector<Person*> Roster::with_name(std::string_view name) const {
  return found_in(by_name_, comparable_name(name));
}

std::vector<Person*> Roster::in_team(std::string_view team) {
  std::vector<Person*> members;
  const std::string label = as_label(team);
  for (Person& person : people_) {
    if (!person.team.empty() && as_label(person.team) == label) members.push_back(&person);
  }
  return members;
}

std::vector<Person*> Roster::make_team_of(const std::string& group) {
  const std::string wanted = comparable_name(group);
  std::vector<Person*> members;
  for (Person& person : people_) {
    const auto own = std::ranges::find(person.possible_groups, wanted, comparable_name);
    if (person.team.empty() && !wanted.empty() && own != person.possible_groups.end())
      person.team = *own;
    if (!wanted.empty() && comparable_name(person.team) == wanted) members.push_back(&person);
  }
  return members;
}

Person& Roster::add(const std::string& id, const std::string& name) {
  Person& person = people_.emplace_back(Person{.id = id, .name = name, .aliases = {as_alias(id)}});
  by_id_[as_alias(id)].push_back(&person);
  for (const std::string& spelling : spellings_of(name)) by_name_[spelling].push_back(&person);
  return person;
}

void Roster::add_alias(Person& person, std::string_view id) {
  if (!id.empty() && person.aliases.insert(as_alias(id)).second) {
    by_other_id_[as_alias(id)].push_back(&person);
  }
}

}  // namespace gpulab::classroom

// The people of a class, and finding one by any of the names that sheets and platforms use.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "classroom/policy.hpp"
#include "classroom/worksheet.hpp"

namespace gpulab::classroom {

// The headings of the column that says whom a row of a staff sheet is about.
constexpr Headings student_headings =
    "student|login|username|user name|id|student id|student number|identifier|orgdefinedid|org "
    "defined id|email|e mail|email address";

// The form in which ids are compared. It ignores letter case, leading zeros, Brightspace's "#" and
// Moodle's "Participant".
std::string as_alias(std::string_view id);

// The form in which names are compared: lower-case letters and digits only. Canvas writes names
// like this in its file names.
std::string comparable_name(std::string_view name);

// False only if both are known, and have no word in common.
bool may_be_same_person(const std::string& name, const std::string& other);

struct Person {
  std::string id;  // The gradebook's `student`.
  std::string name;
  std::string email;
  std::string team;
  std::set<std::string> aliases;
  std::optional<Time> submitted;  // From a column of the roster.
  bool listed = false;            // False if they are known only from a submission or a team.
  std::vector<std::string> possible_groups;  // The cells that may name their group on a platform.
};

// Adds a row with only this id to a roster's file, which keeps its layout.
void add_to_roster(const fs::path& file, const std::string& id);

// Pointers to its people stay valid when more people are added.
class Roster {
 public:
  // The file may be missing or have no rows, and may be a platform's own sheet. In a term's folder,
  // it amends the term's roster.
  Roster(const fs::path& file, const Policy& policy, const SheetFiles& files = {});

  [[nodiscard]] bool is_given() const { return given_; }
  [[nodiscard]] const std::deque<Person>& people() const { return people_; }

  // Several if the text is ambiguous.
  [[nodiscard]] std::vector<Person*> with_id(std::string_view id) const;
  [[nodiscard]] std::vector<Person*> with_name(std::string_view name) const;
  [[nodiscard]] std::vector<Person*> in_team(std::string_view team);

  // Makes a team of those whom the roster has in this group of a platform's, and returns them.
  std::vector<Person*> make_team_of(const std::string& group);
  Person& add(const std::string& id, const std::string& name);
  void add_alias(Person& person, std::string_view id);

 private:
  void read(const Sheet& sheet, const std::optional<Worksheet>& worksheet, const Policy& policy);

  using Index = std::map<std::string, std::vector<Person*>>;
  [[nodiscard]] Index by_id_or_email() const;

  std::deque<Person> people_;
  Index by_id_;
  Index by_other_id_;
  Index by_name_;
  bool given_ = false;
};

}  // namespace gpulab::classroom

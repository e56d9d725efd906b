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

// What ids are compared by. Letter case, zeros in front, Brightspace's "#" and Moodle's
// "Participant" do not count.
std::string as_alias(std::string_view id);

// What names are compared by: small letters and digits only, as Canvas writes a name in a file's.
std::string squeezed(std::string_view name);

// False only if both are known, and have no word in common.
bool may_be_same_person(const std::string& name, const std::string& other);

struct Person {
  std::string id;  // The gradebook's `student`.
  std::string name;
  std::string email;
  std::string team;
  std::set<std::string> aliases;
  std::optional<Time> submitted;             // From a column of the roster.
  bool listed = false;                       // Else known only from a submission or a team.
  std::vector<std::string> possible_groups;  // A platform's group is among these, if they have one.
};

// A person's address never changes.
class Roster {
 public:
  // The file may be missing or have no rows, and may be a platform's own sheet.
  Roster(const fs::path& file, const Policy& policy);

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
  std::deque<Person> people_;
  Index by_id_;
  Index by_other_id_;
  Index by_name_;
  bool given_ = false;
};

}  // namespace gpulab::classroom

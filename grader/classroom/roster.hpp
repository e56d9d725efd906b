// The people of a class, and finding one by any of the names that sheets and platforms use.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "classroom/policy.hpp"

namespace gpulab::classroom {

// The headings of the column that says whom a row of a staff sheet is about.
constexpr Headings student_headings =
    "student|login|username|user name|id|student id|student number|identifier|email|e mail|email "
    "address";

// What ids are compared by: letter case, zeros in front and Moodle's "Participant" do not count.
std::string as_alias(std::string_view id);

struct Person {
  std::string id;  // The gradebook's `student`.
  std::string name;
  std::string email;
  std::string team;
  std::set<std::string> aliases;
  std::optional<Time> submitted;  // From a column of the roster.
  bool listed = false;            // Else known only from a submission or a team.
};

// A person's address never changes.
class Roster {
 public:
  // The file may be missing or have no rows, and may be Canvas's or Moodle's own sheet.
  Roster(const fs::path& file, const Policy& policy);

  [[nodiscard]] bool is_given() const { return given_; }
  [[nodiscard]] const std::deque<Person>& people() const { return people_; }

  // Several if the text is ambiguous.
  [[nodiscard]] std::vector<Person*> with_id(std::string_view id) const;
  [[nodiscard]] std::vector<Person*> with_name(std::string_view name) const;
  [[nodiscard]] std::vector<Person*> in_team(std::string_view team);

  Person& add(const std::string& id, const std::string& name);
  void add_alias(Person& person, std::string_view id);

 private:
  void read(const Sheet& sheet, const Policy& policy);

  using Index = std::map<std::string, std::vector<Person*>>;
  std::deque<Person> people_;
  Index by_id_;
  Index by_other_id_;
  Index by_name_;
  bool given_ = false;
};

}  // namespace gpulab::classroom

// What staff have decided about a class, from the sheets in one folder. See docs/instructors.md.
#pragma once

#include "classroom/intake.hpp"
#include "classroom/roster.hpp"
#include "classroom/sheet_names.hpp"
#include "model/marks.hpp"

namespace gpulab::classroom {

constexpr const char* total_section = "total";

struct Override {
  // For the total, no score means that the marks are accepted as they stand.
  std::optional<double> score;
  std::string reason;
};

struct StaffSection {
  std::string title;
  double max_score = 0;
};

// About one person.
struct Decisions {
  std::vector<const Entry*> attempts;  // Includes their team's attempts.
  std::optional<Time> extension;
  std::map<std::string, Override> overrides;  // By a section's label, or total_section.
  std::map<std::string, double> marks;        // For the staff's sections, by label.
  std::string comment;
};

// Its functions throw UsageError.
class Staff {
 public:
  explicit Staff(fs::path folder);

  // Finds each entry's owners and time, and reads the other sheets. `nominal` has the sections that
  // the grader marks. The entries must not move afterwards.
  void enrol(std::vector<Entry>& entries, const model::Marks& nominal);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] const std::vector<StaffSection>& sections() const { return sections_; }
  [[nodiscard]] const Decisions& about(const Person& person) const {
    return decisions_.at(&person);
  }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

 private:
  using People = std::vector<Person*>;
  using RowReader = std::function<void(const Sheet::Row&, Decisions&)>;

  [[nodiscard]] std::optional<Sheet> sheet(const char* name) const;

  void read_teams();
  void read_times(std::vector<Entry>& entries);
  void read_extensions();
  void read_marks();
  void read_overrides(const model::Marks& nominal);
  [[nodiscard]] People named_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column);
  // Rows for teams come first, so that one for a member can amend them.
  void for_each_row(const Sheet& sheet, Sheet::Column topic, const RowReader& read);

  fs::path folder_;
  std::vector<std::string> notices_;  // Of files and rows that have no effect.
  Policy policy_;
  Roster roster_;
  std::vector<StaffSection> sections_;
  std::map<const Person*, Decisions> decisions_;
};

}  // namespace gpulab::classroom

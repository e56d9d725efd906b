// What staff have decided about a class, from the sheets in one folder. See docs/instructors.md.
#pragma once

#include "classroom/annotations.hpp"
#include "classroom/class_marks.hpp"
#include "classroom/sheet_names.hpp"
#include "classroom/slip_days.hpp"

namespace gpulab::classroom {

struct Override {
  // For the total, no score means that the marks are accepted as they stand.
  std::optional<double> score;
  std::string reason;
  AttemptName attempt;
  Record row;
};

struct StaffSection {
  std::string title;
  double max_score = 0;
  std::string heading;  // In marks.csv.
};

// About one person.
struct Decisions {
  std::vector<const Entry*> attempts;  // Includes their team's attempts.
  std::optional<Time> extension;
  std::map<std::string, Override> overrides;  // By a section's label, or total_section.
  std::map<std::string, double> marks;        // For the staff's sections, by label.
  std::string comment;
  std::vector<Comment> comments;
  std::vector<Waiver> waivers;
  std::vector<RegradeRequest> regrades;
  int slip_days_left = 0;  // After the labs that were due earlier.
  // The rows that an edit of these decisions replaces. Each is empty if there is none.
  Record extension_row;
  Record marks_row;
};

// The requests of regrades.csv, by as_alias() of the student.
std::map<std::string, std::vector<RegradeRequest>> read_regrade_requests(const StaffSheet& sheet);

// Its functions throw UsageError.
class Staff {
 public:
  explicit Staff(fs::path folder, SheetFiles files = {});
  // It cannot be copied, since its parts point to each other.
  Staff(Staff&&) noexcept = default;

  // Finds each entry's owners and time, and reads the teams and the extensions. The entries must
  // not move afterwards.
  void enrol(std::vector<Entry>& entries);
  // Then reads the sheets that give marks. `nominal` has the sections that the grader marks, and
  // `rules` the codes of the lab's own findings.
  void read_marking(const model::Marks& nominal, const std::vector<std::string>& rules = {});
  // Adds the rows of a comments.csv to those that have been read.
  void read_comments(const StaffSheet& sheet);
  // A comment that names no attempt stays with the one that counted when it was written.
  void bind_comments(const std::vector<Row>& rows_before);
  void deduct_slip_days(const SlipDays& spent_before);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] const std::vector<StaffSection>& sections() const { return sections_; }
  [[nodiscard]] const Decisions& about(const Person& person) const {
    return decisions_.at(&person);
  }
  [[nodiscard]] const std::deque<RubricItem>& rubric() const { return rubric_; }
  [[nodiscard]] const std::vector<Waiver>& class_waivers() const { return class_waivers_; }
  // The maxima, by each section's label and total_section.
  [[nodiscard]] const std::map<std::string, double>& maxima() const { return maxima_; }
  // It changes with anything in the sheets, or in the attempts, that can change this person's row.
  [[nodiscard]] std::string digest_for(const Person& person) const;
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

 private:
  using People = std::vector<Person*>;
  using RowReader = std::function<void(const Sheet::Row&, Decisions&)>;

  [[nodiscard]] StaffSheet sheet(const char* name) const {
    return StaffSheet(folder_ / name, files_);
  }

  // staff.cpp
  void read_teams();
  void read_times(std::vector<Entry>& entries);
  void read_extensions();
  [[nodiscard]] People named_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column);
  // Rows for teams come first, so that one for a member can amend them. No two rows may be about
  // the same people and topic.
  void for_each_row(const StaffSheet& sheet, Sheet::Column topic, const RowReader& read);

  // staff_marking.cpp
  void read_marks();
  void read_overrides();
  void read_rubric();
  void read_waivers(const std::vector<std::string>& rules);
  void read_regrades();
  [[nodiscard]] std::string section_in(const Sheet& sheet, const Sheet::Row& row,
                                       Sheet::Column column) const;

  fs::path folder_;
  SheetFiles files_;
  std::vector<std::string> notices_;  // Of files and rows that have no effect.
  Policy policy_;
  Roster roster_;
  std::vector<StaffSection> sections_;
  std::map<std::string, double> maxima_;
  std::deque<RubricItem> rubric_;
  std::vector<Waiver> class_waivers_;
  std::map<const Person*, Decisions> decisions_;
};

}  // namespace gpulab::classroom

// Works out a whole class's marks from its stored results, and writes them to its folder: the
// feedback, the gradebook, the class page, the history and the audit log.
#pragma once

#include "classroom/audit_log.hpp"
#include "classroom/class_page.hpp"
#include "classroom/graded_class.hpp"
#include "classroom/own_files.hpp"

namespace gpulab::classroom {

enum class Writing : std::uint8_t {
  at_once,
  preview,     // Nothing is written. The outcome says whose marks would move.
  for_server,  // Marks that a change of the lab would move wait for the lecturer. See proposal.hpp.
};

struct WrittenMarks {
  ClassMarks class_marks;
  std::vector<Change> changes;
  std::optional<fs::path> history;  // Where the gradebook from before these changes is kept.
};

// It holds the folder's lock for as long as it lives. Its functions throw UsageError.
class MarksWriter {
 public:
  MarksWriter(const fs::path& folder, const course::Course& course,
              const course::Assignment& assignment, Writing writing,
              const std::function<void(std::string_view)>& say_waiting);

  [[nodiscard]] const ClassMarks* before() const { return before_ ? &*before_ : nullptr; }
  [[nodiscard]] OwnFiles& own_files() { return own_; }
  // Results that are being made again wait here, so that a run that is killed does not start over.
  [[nodiscard]] fs::path regrading() const { return folder_ / "history/regrading"; }

  // `header` has the fields of class.json that do not come from the sheets or the results.
  // `attempts` is called with the staff's calendar.
  GradedClass& open(ClassMarks header, const std::function<Intake(const Calendar&)>& attempts);
  WrittenMarks write(const GradedClass::Gradings& gradings);

 private:
  void mark_everybody(const std::function<void(StudentMark&)>& also);
  void write_feedback(StudentMark& mark, Overview& overview);
  [[nodiscard]] bool is_lab_changed(const Row& before) const;
  [[nodiscard]] bool waits_for_lecturer();
  void add_notices();
  // Returns the changes that the log did not know yet.
  [[nodiscard]] std::vector<Change> log_marks(std::vector<Change> changes) const;
  [[nodiscard]] fs::path keep_history(const std::vector<Change>& changes) const;

  fs::path folder_;
  const course::Course* course_;
  const course::Assignment* assignment_;
  Writing writing_;
  FileLock lock_;
  OwnFiles own_;
  std::optional<ClassMarks> before_;
  ClassMarks class_marks_;
  std::unique_ptr<GradedClass> class_;
  std::string who_;
  std::size_t lines_logged_before_ = 0;
};

// Marks a class folder again from its sheets and stored results. It grades nothing.
WrittenMarks rescore(const fs::path& folder, const course::Course& course, Writing writing,
                     const std::function<void(std::string_view)>& say_waiting);

}  // namespace gpulab::classroom

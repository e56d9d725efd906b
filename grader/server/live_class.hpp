// A lab's class as the staff's pages see it: its sheets, attempts and audit log, kept in memory.
//
// The files stay the one record. Each use notices if they have changed, and reads them again. An
// edit is tried on drafts, so one that would break a sheet is refused, and the student's new mark
// is worked out at once from stored results. A worker writes the class's gradebook and feedback
// soon after.
#pragma once

#include "classroom/audit_log.hpp"
#include "classroom/graded_class.hpp"
#include "server/labs.hpp"

namespace gpulab::server {

// Who has which student's page open. A page that is left open says so again every 30 seconds.
class Claims {
 public:
  void hold(const std::string& work, const std::string& marker);
  void release(const std::string& work, const std::string& marker);
  [[nodiscard]] std::vector<std::string> others_on(const std::string& work,
                                                   const std::string& marker) const;
  // A team's members share one piece of work.
  static std::string work_of(const std::string& student, const std::string& team);

 private:
  std::map<std::string, std::map<std::string, std::chrono::steady_clock::time_point>> held_;
};

// One lab's, between requests.
struct KeptClass {
  std::mutex mutex;
  std::shared_ptr<const course::Assignment> assignment;
  classroom::Intake attempts;
  std::string attempts_stamp;
  std::unique_ptr<classroom::GradedClass> graded;  // The last that could be read.
  std::string stamp;
  std::string problem;
  std::optional<classroom::AuditLog> log;
  std::string log_stamp;
  // The header of comments.csv, if a line can be added to the end of that file.
  std::optional<classroom::StaffSheet> comments_header;
  std::map<std::string, std::string> students_by_handle;
  std::set<std::string> edited;  // Students whose rows in class.json may be out of date.
  Claims claims;
};

// It keeps other requests away from the lab's class for as long as it lives. Its functions throw
// UsageError.
class LiveClass {
 public:
  LiveClass(KeptClass& kept, Lab lab, const course::Course& course);

  // Why the sheets cannot be read now. The last good marks are shown meanwhile.
  [[nodiscard]] const std::string& problem() const { return kept_->problem; }
  [[nodiscard]] classroom::GradedClass& graded() const;
  [[nodiscard]] const classroom::AuditLog& log() const;
  [[nodiscard]] Claims& claims() const { return kept_->claims; }

  // By id, or by what `handle_of` gives for the id. Throws HttpError if there is none.
  const classroom::Person& person(const std::string& id,
                                  const std::function<std::string(const std::string&)>& handle_of);
  [[nodiscard]] classroom::GradedClass::Gradings gradings() const;
  [[nodiscard]] classroom::StudentMark mark(const classroom::Person& person) const;
  // The gradebook's rows, with the edits that it does not have yet. They last as long as this does.
  std::vector<const classroom::Row*> rows();

  // Whose marks these drafts would move. `spent` has the slip days of the earlier labs, and gets
  // this lab's too.
  std::vector<classroom::Change> moves_with(const classroom::SheetFiles& drafts,
                                            classroom::SlipDays& spent) const;
  // For an edit that is about this student, or their team, alone.
  void save_for(const std::string& student, classroom::RowEdit edit, const std::string& who);
  // Saves the edits, if there are any, and logs them and the marks that they move.
  void save(std::vector<classroom::RowEdit> edits, const std::vector<classroom::Change>& moves,
            const std::string& who, const std::string& why);

 private:
  void refresh();
  void reload();
  [[nodiscard]] std::string stamp_now() const;
  [[nodiscard]] std::unique_ptr<classroom::GradedClass> read_with(
      const classroom::SheetFiles& drafts, const classroom::SlipDays& spent) const;
  void require_readable() const;
  [[nodiscard]] std::vector<classroom::Row> rows_of_team(const std::string& student) const;
  bool append_comment(classroom::RowEdit& edit);
  void write_log(const std::vector<classroom::RowEdit>& edits,
                 const std::vector<classroom::Change>& moves, const std::string& who,
                 const std::string& why);

  KeptClass* kept_;
  std::unique_lock<std::mutex> lock_;
  Lab lab_;
  const course::Course* course_;
  std::deque<classroom::Row> fresh_rows_;
};

class LiveClasses {
 public:
  LiveClass open(const Lab& lab, const course::Course& course);

 private:
  std::mutex mutex_;
  std::map<std::string, KeptClass> classes_;
};

std::string kind_of_edit(const classroom::RowEdit& edit);  // "Added to comments.csv"
// A few words on what an edit does, for the log.
std::string reason_for(const classroom::RowEdit& edit);

}  // namespace gpulab::server

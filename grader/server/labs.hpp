// The course's labs, with the term's rules and marks for each.
//
// Staff edit the files while the server runs. So each lookup notices a change, and reads the file
// again. If a file no longer reads, its last good content stays, and staff are told.
#pragma once

#include <mutex>

#include "classroom/class_marks.hpp"
#include "classroom/roster.hpp"
#include "course/course.hpp"

namespace gpulab::server {

// It changes when any of these files, or any file below one of these folders, does. Hidden
// files below the folders do not count, and nor do those with the `ignored` names.
std::string stamp_of(const std::vector<fs::path>& paths, const std::set<std::string>& ignored = {});

// What was last read well from some files.
template <typename Value>
class Reloaded {
 public:
  // Null if it has never been read well.
  std::shared_ptr<const Value> get(const std::string& stamp, const std::function<Value()>& read) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(stamp_, stamp) == stamp) return value_;
    try {
      value_ = std::make_shared<const Value>(read());
      problem_.clear();
    } catch (const std::exception& error) {
      problem_ = error.what();
    }
    return value_;
  }

  [[nodiscard]] std::string problem() {
    const std::scoped_lock lock(mutex_);
    return problem_;
  }

 private:
  std::mutex mutex_;
  std::optional<std::string> stamp_;
  std::shared_ptr<const Value> value_;
  std::string problem_;
};

// What the sheets say about one student.
struct Standing {
  std::string id;
  std::optional<classroom::Time> deadline;  // With their extension.
  std::vector<std::string> team;            // Everybody whose attempts count for them.
};

// One lab, as it was at one moment.
class Lab {
 public:
  struct Rules {
    classroom::Policy policy;
    std::map<std::string, Standing> students;  // By classroom::as_alias().
  };
  struct Rows {
    classroom::ClassMarks marks;
    std::map<std::string, std::size_t> by_student;  // By classroom::as_alias().
  };

  Lab(fs::path folder, std::shared_ptr<const course::Assignment> assignment,
      std::shared_ptr<const Rules> rules, std::shared_ptr<const Rows> rows)
      : folder_(std::move(folder)),
        assignment_(std::move(assignment)),
        rules_(std::move(rules)),
        rows_(std::move(rows)) {}

  [[nodiscard]] const std::string& id() const { return assignment_->id; }
  [[nodiscard]] const fs::path& folder() const { return folder_; }  // The class folder.
  [[nodiscard]] const course::Assignment& assignment() const { return *assignment_; }
  [[nodiscard]] const std::shared_ptr<const course::Assignment>& shared_assignment() const {
    return assignment_;
  }
  // As class.json has them. Null if there are none yet.
  [[nodiscard]] std::shared_ptr<const classroom::ClassMarks> marks() const;
  [[nodiscard]] fs::path sheets() const;  // The folder of the lab's own.
  [[nodiscard]] const classroom::Policy& policy() const { return rules_->policy; }
  [[nodiscard]] const Rules& rules() const { return *rules_; }

  [[nodiscard]] bool is_open() const;
  [[nodiscard]] bool has_released_marks() const;
  [[nodiscard]] Standing standing_of(const std::string& student) const;
  // Their row of the gradebook, or null. Only staff may see it before marks are released.
  [[nodiscard]] const classroom::Row* row_of(const std::string& student) const;
  // The same, but null unless the student may see it.
  [[nodiscard]] const classroom::Row* released_row_of(const std::string& student) const;

  // These two change with the course's files for the lab, and with the staff's sheets or the slip
  // days that other labs have used.
  [[nodiscard]] std::string course_stamp() const;
  [[nodiscard]] std::string sheets_stamp() const;

 private:
  fs::path folder_;
  std::shared_ptr<const course::Assignment> assignment_;
  std::shared_ptr<const Rules> rules_;
  std::shared_ptr<const Rows> rows_;
};

class Labs {
 public:
  // Throws UsageError if the term's own sheets cannot be read.
  Labs(course::Course course, fs::path term, std::optional<std::string> backend);

  [[nodiscard]] const course::Course& course() const { return course_; }
  // Nothing if there is no such lab, or if its manifest or its policy has never been readable.
  std::optional<Lab> find(const std::string& id);
  std::vector<Lab> all();
  // The lab's back ends that this server takes.
  [[nodiscard]] std::vector<std::string> backends_of(const course::Assignment& assignment) const;

  // The id of the one student on the term's roster who has this login or e-mail address.
  std::optional<std::string> student_known_as(const std::string& name);
  // The student's requests for a regrade of this lab.
  std::vector<classroom::RegradeRequest> regrades_of(const Lab& lab, const std::string& student);
  std::shared_ptr<const classroom::Roster> roster();  // The term's.
  // For staff: the files that cannot be read now, each with the reason.
  std::vector<std::string> problems();

 private:
  struct Files {
    Reloaded<course::Assignment> assignment;
    Reloaded<Lab::Rules> rules;
    Reloaded<Lab::Rules> policy_alone;
    Reloaded<Lab::Rows> rows;
    Reloaded<std::map<std::string, std::vector<classroom::RegradeRequest>>> regrades;
  };

  Files& files_of(const std::string& id);
  std::optional<Lab> read(const std::string& id);

  course::Course course_;
  fs::path term_;
  std::optional<std::string> backend_;
  Reloaded<classroom::Roster> roster_;
  std::mutex mutex_;
  std::map<std::string, Files> files_;
};

}  // namespace gpulab::server

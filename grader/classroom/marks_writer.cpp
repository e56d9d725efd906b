#include "classroom/marks_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/drop_box.hpp"
#include "classroom/feedback.hpp"
#include "classroom/proposal.hpp"
#include "classroom/returned_file.hpp"
#include "classroom/term.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

std::map<std::string, const Row*> rows_by_alias(const ClassMarks* class_marks) {
  std::map<std::string, const Row*> rows;
  if (class_marks == nullptr) return rows;
  for (const Row& row : class_marks->rows) rows[as_alias(row.student)] = &row;
  return rows;
}

// Slip days that are left can still be spent on this lab.
std::optional<Time> last_deadline_of(const Decisions& decided, const Policy& policy) {
  const std::optional<Time> due = std::max(decided.extension, policy.deadline);
  if (!due) return std::nullopt;
  return policy.calendar.days_after(*due, decided.slip_days_left) + policy.grace;
}

}  // namespace

MarksWriter::MarksWriter(const fs::path& folder, const course::Course& course,
                         const course::Assignment& assignment, Writing writing,
                         const std::function<void(std::string_view)>& say_waiting)
    : folder_(open_class_folder(folder)),
      course_(&course),
      assignment_(&assignment),
      writing_(writing),
      lock_(lock_class_folder(folder, say_waiting)),
      own_(folder),
      before_(has_class_marks(folder) ? std::optional(read_class_marks(folder)) : std::nullopt),
      who_(writing == Writing::for_server ? "the server" : own_login()) {
  if (before_ && before_->assignment != assignment.id) {
    throw UsageError(
        fmt::format("{} has the class's marks for {}. Give each lab a folder of its own.",
                    folder.string(), before_->assignment));
  }
}

GradedClass& MarksWriter::open(ClassMarks header,
                               const std::function<Intake(const Calendar&)>& attempts) {
  class_marks_ = std::move(header);
  class_marks_.assignment = assignment_->id;
  class_marks_.title = assignment_->title;
  if (!class_marks_.sheets.empty() && !fs::is_directory(class_marks_.sheets)) {
    throw UsageError(
        fmt::format("The staff's sheets were in {}. Say with --staff where they are now.",
                    class_marks_.sheets));
  }
  // The log is counted before any sheet is read. So an edit that this run misses is always among
  // the later lines.
  {
    const FileLock no_edits = lock_sheets(folder_);
    lines_logged_before_ = AuditLog(folder_).lines().size();
  }
  const fs::path sheets = class_marks_.sheets_folder(folder_);
  class_marks_.sheets_digest = digest_of_sheets(sheets);
  Staff staff(sheets);
  Intake intake = attempts(staff.policy().calendar);
  class_ = std::make_unique<GradedClass>(folder_, *course_, *assignment_, std::move(staff),
                                         std::move(intake), before());
  class_->staff().deduct_slip_days(slip_days_spent_before(sheets));
  write_blank_sheets(sheets);
  return *class_;
}

void MarksWriter::mark_everybody(const std::function<void(StudentMark&)>& also) {
  const Staff& staff = class_->staff();
  class_marks_.rows.clear();
  class_marks_.unknown.clear();
  class_marks_.notices = class_->intake().strays;
  for (const Person* person : class_->people_by_id()) {
    StudentMark mark = class_->mark(*person, class_marks_.gradings);
    if (mark.counted) mark.row.feedback = feedback_file_of(person->id);
    if (also) also(mark);
    if (!person->listed && staff.roster().is_given())
      class_marks_.unknown.push_back(mark.row.student);
    if (const auto due = last_deadline_of(staff.about(*person), staff.policy())) {
      class_marks_.last_deadline =
          std::max(class_marks_.last_deadline.value_or(0), due->time_since_epoch().count());
    }
    std::ranges::move(mark.notices, std::back_inserter(class_marks_.notices));
    class_marks_.rows.push_back(std::move(mark.row));
  }
  add_notices();
}

void MarksWriter::add_notices() {
  const Staff& staff = class_->staff();
  std::ranges::copy(staff.notices(), std::back_inserter(class_marks_.notices));
  const auto untimed = std::ranges::count_if(class_marks_.rows, [](const Row& row) {
    return row.attempts > 0 && row.submitted.empty() && row.score;
  });
  if (staff.policy().deadline && untimed > 0) {
    class_marks_.notices.push_back(fmt::format(
        "Taken as on time, since no time is known: {}. Times can be given in times.csv.",
        counted(static_cast<std::size_t>(untimed), "submission")));
  }
}

void MarksWriter::write_feedback(StudentMark& mark, Overview& overview) {
  if (!mark.counted) return;
  const Graded& counted = *mark.counted;
  Row& row = mark.row;
  if (was_graded(counted.key)) {
    class_->store().update_marks(counted.key, counted.graders_marks);
    row.result = class_->store().file_of(counted.key);
  }
  own_.write(row.feedback, to_feedback(row, counted.result));
  if (const auto file = text_feedback_file_of(row))
    own_.write(*file, to_text_feedback(row, counted.result));
  overview.add(class_marks_.rows.size(), counted.result);
}

bool MarksWriter::is_lab_changed(const Row& before) const {
  jobs::Key key = before.key;
  key.submission.clear();
  return was_graded(key) && before.status != name_of(model::Status::grader_error) &&
         (before.rubric != digest_of(assignment_->rubric) || !class_marks_.gradings.contains(key));
}

bool MarksWriter::waits_for_lecturer() {
  const auto is_changed = [&](const Row& row) { return is_lab_changed(row); };
  if (!before_ || std::ranges::none_of(before_->rows, is_changed)) return false;
  Proposal proposal{
      digest(digest_of(assignment_->rubric) + nlohmann::json(class_marks_.gradings).dump())};
  if (const auto confirmer = confirmer_of(folder_, proposal.version)) {
    who_ = *confirmer;
    return false;
  }
  mark_everybody({});
  const auto rows_before = rows_by_alias(before());
  for (const Row& row : class_marks_.rows) {
    const auto found = rows_before.find(as_alias(row.student));
    const Row* was = found != rows_before.end() ? found->second : nullptr;
    if (was != nullptr && is_lab_changed(*was) && was->key.submission == row.key.submission &&
        standing_of(*was) != standing_of(row)) {
      proposal.changes.push_back(
          {row.student, standing_of(*was), standing_of(row), why_moved(*was, row)});
    }
  }
  if (!proposal.changes.empty()) write_proposal(folder_, proposal);
  return !proposal.changes.empty();
}

WrittenMarks MarksWriter::write(const GradedClass::Gradings& gradings) {
  class_marks_.gradings = gradings;
  if (writing_ == Writing::for_server && waits_for_lecturer()) return {};
  const bool is_preview = writing_ == Writing::preview;
  Overview overview;
  mark_everybody([&](StudentMark& mark) {
    if (!is_preview) write_feedback(mark, overview);
  });
  WrittenMarks written;
  if (before_) written.changes = changes_between(*before_, class_marks_);
  if (is_preview) return {std::move(class_marks_), std::move(written.changes)};

  own_.delete_stale("feedback");
  std::vector<Change> unlogged = log_marks(written.changes);
  if (writing_ == Writing::for_server) written.changes = std::move(unlogged);
  if (!written.changes.empty() || fs::exists(regrading()))
    written.history = keep_history(written.changes);
  SlipDays spent;
  for (const Row& row : class_marks_.rows) {
    if (row.slip_days > 0) spent[as_alias(row.student)] = row.slip_days;
  }
  record_slip_days(folder_, spent);
  own_.write("gradebook.csv", to_gradebook(class_marks_));
  std::ranges::copy(own_.notices(), std::back_inserter(class_marks_.notices));
  own_.write("class.html", to_class_page(class_marks_, overview, written.changes));
  // This is written last, because the next run compares its marks with it.
  replace_private_file(folder_ / "class.json", to_json(class_marks_));
  forget_proposal(folder_);
  written.class_marks = std::move(class_marks_);
  return written;
}

std::vector<Change> MarksWriter::log_marks(std::vector<Change> changes) const {
  const fs::path sheets = class_marks_.sheets_folder(folder_);
  if (const auto term = term_of_sheets(sheets)) {
    const FileLock no_edits = lock_sheets(*term);
    AuditLog(*term).record_edits_by_hand(*term / "staff");
  }
  const FileLock no_edits = lock_sheets(folder_);
  AuditLog log(folder_);
  log.record_edits_by_hand(sheets);

  const auto rows_before = rows_by_alias(before());
  std::vector<AuditLine> lines;
  std::set<std::string> news;
  for (const Row& row : class_marks_.rows) {
    const auto found = rows_before.find(as_alias(row.student));
    const Row* was = found != rows_before.end() ? found->second : nullptr;
    const std::optional<std::size_t> last = log.last_mark_of(row.student);
    // A marker has changed this mark on the server meanwhile, so this run's is already out of date.
    if (last >= lines_logged_before_) continue;
    const std::string known = last             ? log.lines()[*last].change.after
                              : was != nullptr ? standing_of(*was)
                                               : missing_status;
    if (known == standing_of(row)) continue;
    lines.push_back({.who = who_,
                     .change = {row.student, known, standing_of(row),
                                was != nullptr ? why_moved(*was, row) : "it was first marked"}});
    // A mark that moves because its student has submitted again is no news.
    if (was != nullptr && was->source == row.source) news.insert(row.student);
  }
  for (const Change& change : changes) {
    if (change.after != no_row) continue;
    lines.push_back({.who = who_, .change = change});
    news.insert(change.student);
  }
  log.append(std::move(lines));
  std::erase_if(changes, [&](const Change& change) { return !news.contains(change.student); });
  return changes;
}

fs::path MarksWriter::keep_history(const std::vector<Change>& changes) const {
  fs::path folder;
  for (int number = 1; folder.empty() || fs::exists(folder / "changes.csv"); ++number)
    folder = folder_ / "history" / std::to_string(number);
  if (before_) {
    replace_private_file(folder / "gradebook.csv", to_gradebook(*before_));
    replace_private_file(folder / "class.json", to_json(*before_));
  }
  replace_private_file(folder / "changes.csv", to_csv(changes));
  if (fs::exists(regrading())) fs::rename(regrading(), folder / "results");
  return folder;
}

WrittenMarks rescore(const fs::path& folder, const course::Course& course, Writing writing,
                     const std::function<void(std::string_view)>& say_waiting) {
  const course::Assignment assignment = course.assignment(read_class_marks(folder).assignment);
  MarksWriter writer(folder, course, assignment, writing, say_waiting);
  const ClassMarks& before = *writer.before();
  writer.open({.course = before.course, .backend = before.backend, .sheets = before.sheets},
              [&](const Calendar& /*calendar*/) { return recorded_attempts(folder, &before); });
  return writer.write(gradings_of(before));
}

}  // namespace gpulab::classroom

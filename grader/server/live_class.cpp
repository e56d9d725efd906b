#include "server/live_class.hpp"

#include <fmt/format.h>

#include "server/http.hpp"
#include "support/text.hpp"

namespace gpulab::server {

using classroom::AuditLine;
using classroom::AuditLog;
using classroom::Change;
using classroom::GradedClass;
using classroom::Person;
using classroom::Row;
using classroom::RowEdit;

void Claims::hold(const std::string& work, const std::string& marker) {
  held_[work][marker] = std::chrono::steady_clock::now();
}

void Claims::release(const std::string& work, const std::string& marker) {
  if (const auto found = held_.find(work); found != held_.end()) found->second.erase(marker);
}

std::vector<std::string> Claims::others_on(const std::string& work,
                                           const std::string& marker) const {
  // A browser runs the timers of a hidden tab only once a minute.
  const auto oldest = std::chrono::steady_clock::now() - std::chrono::minutes(3);
  std::vector<std::string> others;
  if (!held_.contains(work)) return others;
  for (const auto& [name, time] : held_.at(work)) {
    if (name != marker && time > oldest) others.push_back(name);
  }
  return others;
}

std::string Claims::work_of(const std::string& student, const std::string& team) {
  return team.empty() ? classroom::as_alias(student) : "\n" + classroom::as_label(team);
}

std::string kind_of_edit(const RowEdit& edit) {
  return (edit.now.empty() ? "Removed from " : (edit.was.empty() ? "Added to " : "Changed in ")) +
         edit.sheet;
}

std::string reason_for(const RowEdit& edit) {
  const classroom::Record& row = edit.now.empty() ? edit.was : edit.now;
  std::string reason = kind_of_edit(edit);
  for (const char* heading : {"setting", "item", "code", "text", "reason", "answer"}) {
    if (!value_in(row, heading).empty()) reason += fmt::format(": {:.200}", row.at(heading));
  }
  return reason;
}

LiveClass LiveClasses::open(const Lab& lab, const course::Course& course) {
  std::unique_lock lock(mutex_);
  KeptClass& kept = classes_[lab.id()];
  lock.unlock();
  return {kept, lab, course};
}

LiveClass::LiveClass(KeptClass& kept, Lab lab, const course::Course& course)
    : kept_(&kept), lock_(kept.mutex), lab_(std::move(lab)), course_(&course) {
  make_private_folder(lab_.folder());
  const FileLock no_edits = classroom::lock_sheets(lab_.folder());
  refresh();
}

std::string LiveClass::stamp_now() const { return lab_.sheets_stamp() + kept_->attempts_stamp; }

// The caller holds the sheets' lock.
void LiveClass::refresh() {
  KeptClass& kept = *kept_;
  try {
    // A folder's time changes when a file is added to it or replaced.
    std::error_code missing;
    const std::string attempts_stamp = std::to_string(
        fs::last_write_time(lab_.folder() / "collected", missing).time_since_epoch().count());
    if (attempts_stamp != kept.attempts_stamp) {
      kept.attempts = classroom::recorded_attempts(lab_.folder(), lab_.marks().get());
      kept.attempts_stamp = attempts_stamp;
    }
    if (stamp_of({AuditLog::file_in(lab_.folder())}) != kept.log_stamp)
      kept.log.emplace(lab_.folder());
    if (!kept.problem.empty() || kept.stamp != stamp_now() ||
        kept.assignment != lab_.shared_assignment())
      reload();
    kept.log_stamp = stamp_of({AuditLog::file_in(lab_.folder())});
    kept.problem.clear();
  } catch (const UsageError& error) {
    kept.problem = error.what();
  }
}

void LiveClass::reload() {
  KeptClass& kept = *kept_;
  const std::string stamp = stamp_now();
  kept.graded = read_with({}, classroom::slip_days_spent_before(lab_.sheets()));
  kept.assignment = lab_.shared_assignment();
  kept.students_by_handle.clear();
  if (kept.log) kept.log->record_edits_by_hand(lab_.sheets());

  classroom::StaffSheet comments(lab_.sheets() / "comments.csv");
  kept.comments_header.reset();
  if (fs::exists(comments.path()) && read_file(comments.path()) == comments.text()) {
    std::set<std::size_t> columns;
    while (columns.size() < comments.header().cells.size()) columns.insert(columns.size());
    comments.keep_only({}, columns);
    kept.comments_header = std::move(comments);
  }
  kept.stamp = stamp;
}

std::unique_ptr<GradedClass> LiveClass::read_with(const classroom::SheetFiles& drafts,
                                                  const classroom::SlipDays& spent) const {
  auto graded = std::make_unique<GradedClass>(lab_.folder(), *course_, lab_.assignment(),
                                              classroom::Staff(lab_.sheets(), drafts),
                                              kept_->attempts, lab_.marks().get());
  graded->staff().deduct_slip_days(spent);
  return graded;
}

GradedClass& LiveClass::graded() const {
  if (!kept_->graded) throw UsageError(problem());
  return *kept_->graded;
}

const AuditLog& LiveClass::log() const {
  if (!kept_->log) throw UsageError(problem());
  return *kept_->log;
}

void LiveClass::require_readable() const {
  if (!problem().empty()) throw UsageError("Nothing was saved. First mend this: " + problem());
}

const Person& LiveClass::person(const std::string& id,
                                const std::function<std::string(const std::string&)>& handle_of) {
  const classroom::Roster& roster = graded().staff().roster();
  std::map<std::string, std::string>& students = kept_->students_by_handle;
  if (students.empty()) {
    for (const Person& one : roster.people()) students[handle_of(one.id)] = one.id;
  }
  const std::vector<Person*> found = roster.with_id(students.contains(id) ? students.at(id) : id);
  if (found.size() != 1)
    throw HttpError(404, "The class has no such student. Go back to its list.");
  return *found[0];
}

GradedClass::Gradings LiveClass::gradings() const {
  const auto marks = lab_.marks();
  return marks ? classroom::gradings_of(*marks) : GradedClass::Gradings{};
}

classroom::StudentMark LiveClass::mark(const Person& person) const {
  return graded().mark(person, gradings());
}

std::vector<const Row*> LiveClass::rows() {
  std::vector<const Row*> rows;
  const auto marks = lab_.marks();
  if (!marks) return rows;
  std::set<std::string>& edited = kept_->edited;
  if (!edited.empty() && problem().empty() &&
      classroom::digest_of_sheets(lab_.sheets()) == marks->sheets_digest)
    edited.clear();
  for (const Row& row : marks->rows) {
    const std::vector<Person*> found = edited.contains(row.student)
                                           ? graded().staff().roster().with_id(row.student)
                                           : std::vector<Person*>{};
    rows.push_back(found.size() == 1 ? &fresh_rows_.emplace_back(mark(*found[0]).row) : &row);
  }
  return rows;
}

std::vector<Change> LiveClass::moves_with(const classroom::SheetFiles& drafts,
                                          classroom::SlipDays& spent) const {
  require_readable();
  const std::unique_ptr<GradedClass> drafted = read_with(drafts, spent);
  const classroom::Staff& staff = graded().staff();
  classroom::SlipDays own = classroom::slip_days_spent_in(lab_.folder());
  std::vector<Change> moves;
  for (const Person* person : drafted->people_by_id()) {
    const std::vector<Person*> known = staff.roster().with_id(person->id);
    if (known.size() != 1 || staff.digest_for(*known[0]) == drafted->staff().digest_for(*person))
      continue;
    const Row before = mark(*known[0]).row;
    const Row after = drafted->mark(*person, gradings()).row;
    own[classroom::as_alias(person->id)] = after.slip_days;
    if (standing_of(before) != standing_of(after))
      moves.push_back(
          {after.student, standing_of(before), standing_of(after), why_moved(before, after)});
  }
  for (const auto& [student, days] : own) spent[student] += days;
  return moves;
}

std::vector<Row> LiveClass::rows_of_team(const std::string& student) const {
  const classroom::Roster& roster = graded().staff().roster();
  const Person& person = *roster.with_id(student).at(0);
  if (person.team.empty()) return {mark(person).row};
  std::vector<Row> rows;
  for (const Person& other : roster.people()) {
    if (classroom::as_label(other.team) == classroom::as_label(person.team))
      rows.push_back(mark(other).row);
  }
  return rows;
}

// Most edits are new comments. Such a row is read on its own and added to the end of the file, so
// that the time does not grow with the class.
bool LiveClass::append_comment(RowEdit& edit) {
  const std::optional<classroom::StaffSheet>& header = kept_->comments_header;
  if (edit.sheet != "comments.csv" || !edit.was.empty() || !header) return false;
  classroom::StaffSheet sheet = *header;
  apply_edit(edit, sheet);
  if (sheet.header().cells != header->header().cells) return false;
  graded().staff().read_comments(sheet);
  append_to_file(sheet.path(), sheet.line_of(sheet.rows().at(0)));
  return true;
}

void LiveClass::save_for(const std::string& student, RowEdit edit, const std::string& who) {
  const FileLock no_edits = classroom::lock_sheets(lab_.folder());
  require_readable();
  const std::vector<Row> before = rows_of_team(student);
  // If anything below fails, the sheets are read again.
  if (std::exchange(kept_->stamp, "") != stamp_now())
    throw classroom::StaleEdit("The sheets have just been changed. Nothing was saved. Try again.");
  std::vector edits{std::move(edit)};
  if (append_comment(edits[0])) {
    kept_->stamp = stamp_now();
  } else {
    classroom::SheetFiles drafts;
    apply_edits(edits, lab_.sheets(), drafts);
    auto drafted = read_with(drafts, classroom::slip_days_spent_before(lab_.sheets()));
    drafts.save_drafts();
    kept_->graded = std::move(drafted);
    kept_->assignment = lab_.shared_assignment();
  }
  std::vector<Change> moves;
  const std::vector<Row> after = rows_of_team(student);
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    kept_->edited.insert(after[i].student);
    if (standing_of(before[i]) != standing_of(after[i]))
      moves.push_back({after[i].student, standing_of(before[i]), standing_of(after[i])});
  }
  write_log(edits, moves, who, reason_for(edits[0]));
}

void LiveClass::save(std::vector<RowEdit> edits, const std::vector<Change>& moves,
                     const std::string& who, const std::string& why) {
  const FileLock no_edits = classroom::lock_sheets(lab_.folder());
  classroom::SheetFiles drafts;
  apply_edits(edits, lab_.sheets(), drafts);
  drafts.save_drafts();
  for (const Change& move : moves) kept_->edited.insert(move.student);
  write_log(edits, moves, who, why);
}

void LiveClass::write_log(const std::vector<RowEdit>& edits, const std::vector<Change>& moves,
                          const std::string& who, const std::string& why) {
  const fs::path file = AuditLog::file_in(lab_.folder());
  std::optional<AuditLog>& log = kept_->log;
  if (!log || stamp_of({file}) != kept_->log_stamp) log.emplace(lab_.folder());
  std::vector<AuditLine> lines;
  lines.reserve(edits.size() + moves.size());
  for (const RowEdit& edit : edits)
    lines.push_back({.who = who, .change = {.student = edit.student(), .why = why}, .edit = edit});
  for (Change move : moves) {
    move.why = why;
    if (const auto last = log->last_mark_of(move.student)) {
      // The log may be a step behind, if a worker has yet to write the gradebook.
      const std::string& known = log->lines()[*last].change.after;
      if (known == move.after && edits.empty()) continue;
      if (known != move.before) {
        lines.insert(lines.begin(), {.who = "the server",
                                     .change = {move.student, known, move.before,
                                                "its attempts or the sheets changed"}});
      }
    }
    const bool is_one_line =
        edits.size() == 1 && moves.size() == 1 &&
        classroom::as_alias(edits[0].student()) == classroom::as_alias(move.student);
    if (is_one_line) {
      lines.back().change = move;
    } else {
      lines.push_back({.who = who, .change = move});
    }
  }
  log->append(std::move(lines));
  kept_->log_stamp = stamp_of({file});
}

}  // namespace gpulab::server

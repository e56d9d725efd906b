#include "server/labs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "classroom/staff.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::server {
namespace {

Lab::Rules read_rules(const fs::path& folder) {
  classroom::Staff staff(folder / "staff");
  std::vector<classroom::Entry> no_entries;
  staff.enrol(no_entries);
  std::map<std::string, std::vector<std::string>> teams;
  for (const classroom::Person& person : staff.roster().people()) {
    if (!person.team.empty()) teams[classroom::as_label(person.team)].push_back(person.id);
  }
  Lab::Rules rules{staff.policy()};
  for (const classroom::Person& person : staff.roster().people()) {
    rules.students[classroom::as_alias(person.id)] = {
        person.id, std::max(staff.about(person).extension, staff.policy().deadline),
        person.team.empty() ? std::vector{person.id} : teams[classroom::as_label(person.team)]};
  }
  return rules;
}

Lab::Rows read_rows(const fs::path& folder) {
  Lab::Rows rows;
  if (!classroom::has_class_marks(folder)) return rows;
  rows.marks = classroom::read_class_marks(folder);
  for (std::size_t i = 0; i < rows.marks.rows.size(); ++i)
    rows.by_student[classroom::as_alias(rows.marks.rows[i].student)] = i;
  return rows;
}

}  // namespace

std::string stamp_of(const std::vector<fs::path>& paths, const std::set<std::string>& ignored) {
  std::string stamp;
  const auto add = [&](const fs::path& file) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0) return false;
    if (S_ISDIR(status.st_mode)) return true;
    stamp += fmt::format("{} {} {} {} {}\n", file.native(), status.st_ino, status.st_size,
                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return false;
  };
  for (const fs::path& path : paths) {
    if (!add(path)) continue;
    std::error_code gone;
    for (fs::recursive_directory_iterator file(path, gone), end; file != end;
         file.increment(gone)) {
      const std::string name = file->path().filename();
      if (!name.starts_with('.') && !ignored.contains(name)) add(file->path());
    }
  }
  return digest(stamp);
}

bool Lab::is_open() const { return classroom::time_now() >= policy().opens; }
bool Lab::has_released_marks() const { return classroom::time_now() >= policy().marks_released; }

Standing Lab::standing_of(const std::string& student) const {
  const auto found = rules_->students.find(classroom::as_alias(student));
  return found != rules_->students.end() ? found->second
                                         : Standing{student, policy().deadline, {student}};
}

const classroom::Row* Lab::row_of(const std::string& student) const {
  if (!rows_) return nullptr;
  const auto found = rows_->by_student.find(classroom::as_alias(student));
  return found != rows_->by_student.end() ? &rows_->marks.rows[found->second] : nullptr;
}

std::shared_ptr<const classroom::ClassMarks> Lab::marks() const {
  if (!rows_ || rows_->marks.assignment.empty()) return nullptr;
  return {rows_, &rows_->marks};
}

fs::path Lab::sheets() const {
  return rows_ ? rows_->marks.sheets_folder(folder_) : folder_ / "staff";
}

// A grader's error may quote the course's own code, so its page is for staff alone.
const classroom::Row* Lab::released_row_of(const std::string& student) const {
  const classroom::Row* row = has_released_marks() ? row_of(student) : nullptr;
  return row != nullptr && row->status != name_of(model::Status::grader_error) ? row : nullptr;
}

std::string Lab::course_stamp() const {
  const fs::path root = assignment_->course_root();
  return stamp_of({assignment_->folder, assignment_->datasets(), root / "reference" / id(),
                   root / "backends", root / "course.secret"});
}

std::string Lab::sheets_stamp() const {
  const fs::path labs = folder_.parent_path();
  std::vector<fs::path> files{sheets(), labs.parent_path() / "staff"};
  if (policy().slip_days == 0) return stamp_of(files);
  for (const fs::path& other : fs::directory_iterator(labs)) {
    if (other != folder_)
      files.insert(files.end(), {classroom::slip_days_file_of(other), other / "staff/policy.csv"});
  }
  return stamp_of(files);
}

Labs::Labs(course::Course course, fs::path term, std::optional<std::string> backend)
    : course_(std::move(course)), term_(std::move(term)), backend_(std::move(backend)) {
  if (!roster()) throw UsageError(roster_.problem());
}

std::shared_ptr<const classroom::Roster> Labs::roster() {
  const fs::path sheets = term_ / "staff";
  return roster_.get(stamp_of({sheets}), [&] {
    (void)classroom::check_sheet_names(sheets);
    return classroom::Roster(sheets / "roster.csv", classroom::read_policy(sheets / "policy.csv"));
  });
}

Labs::Files& Labs::files_of(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return files_[id];
}

std::vector<classroom::RegradeRequest> Labs::regrades_of(const Lab& lab,
                                                         const std::string& student) {
  const fs::path file = lab.sheets() / "regrades.csv";
  const auto all = files_of(lab.id()).regrades.get(stamp_of({file}), [&] {
    return classroom::read_regrade_requests(classroom::StaffSheet(file));
  });
  const std::string alias = classroom::as_alias(student);
  return all && all->contains(alias) ? all->at(alias) : std::vector<classroom::RegradeRequest>{};
}

std::optional<Lab> Labs::read(const std::string& id) {
  Files* files = &files_of(id);
  const std::string manifest = stamp_of({course_.root() / "assignments" / id / "assignment.xml"});
  auto assignment = files->assignment.get(manifest, [&] { return course_.assignment(id); });
  if (!assignment || backends_of(*assignment).empty()) return std::nullopt;

  const fs::path folder = term_ / "labs" / id;
  const std::string sheets = stamp_of(
      {folder / "staff", term_ / "staff"},
      {"marks.csv", "overrides.csv", "rubric.csv", "comments.csv", "waivers.csv", "regrades.csv"});
  auto rules = files->rules.get(sheets, [&] { return read_rules(folder); });
  // A mistake in the teams or the extensions must not keep students from submitting after a
  // restart.
  if (!rules) {
    rules = files->policy_alone.get(sheets, [&] {
      (void)classroom::check_sheet_names(folder / "staff");
      return Lab::Rules{classroom::read_policy(folder / "staff/policy.csv")};
    });
  }
  if (!rules) return std::nullopt;
  return Lab(folder, std::move(assignment), std::move(rules),
             files->rows.get(stamp_of({folder / "class.json"}), [&] { return read_rows(folder); }));
}

std::optional<Lab> Labs::find(const std::string& id) {
  return std::ranges::count(course_.assignment_ids(), id) > 0 ? read(id) : std::nullopt;
}

std::vector<Lab> Labs::all() {
  std::vector<Lab> labs;
  for (const std::string& id : course_.assignment_ids()) {
    if (std::optional<Lab> lab = read(id)) labs.push_back(*std::move(lab));
  }
  return labs;
}

std::vector<std::string> Labs::backends_of(const course::Assignment& assignment) const {
  std::vector<std::string> names = assignment.backend_names();
  std::erase_if(names, [&](const std::string& name) { return backend_ && name != *backend_; });
  return names;
}

std::optional<std::string> Labs::student_known_as(const std::string& name) {
  const auto listed = roster();
  const std::vector<classroom::Person*> found = listed->with_id(name);
  return found.size() == 1 ? std::optional(found[0]->id) : std::nullopt;
}

std::vector<std::string> Labs::problems() {
  (void)all();
  (void)roster();
  std::set<std::string> found{roster_.problem()};
  const std::scoped_lock lock(mutex_);
  for (auto& [id, files] : files_)
    found.insert({files.assignment.problem(), files.rules.problem(), files.rows.problem()});
  found.erase("");
  return {found.begin(), found.end()};
}

}  // namespace gpulab::server

#include "classroom/graded_class.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/collected.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

std::vector<std::string> rules_of(const course::Assignment& assignment) {
  std::vector<std::string> codes(assignment.requirements.size());
  std::ranges::transform(assignment.requirements, codes.begin(), &course::Requirement::code);
  return codes;
}

std::vector<std::string> idle_rows_of(const Row& row, const Graded& counted,
                                      const Decisions& decided) {
  std::vector<std::string> notices;
  for (const Waiver& waiver : decided.waivers) {
    const auto is_covered = [&](const model::Finding& finding) { return waiver.covers(finding); };
    if (!waiver.attempt.covers({row.attempt, row.attempt_tag}) ||
        std::ranges::any_of(counted.result.observed.findings, is_covered))
      continue;
    notices.push_back(fmt::format(
        "{} waives nothing: {} has no such finding there. A failed test case needs an override.",
        waiver.place, row.student));
  }
  for (const LineComment& comment : row.comments) {
    if (comment.line == 0 || !comment.file.empty()) continue;
    notices.push_back(fmt::format(
        "comments.csv: the comment on line {} of {}'s work is shown above the source, since its "
        "file and line are not in that work.",
        comment.line, row.student));
  }
  return notices;
}

}  // namespace

void add_attempts_from_server(const fs::path& class_folder, Intake& intake) {
  std::ranges::copy_if(Collected(class_folder).entries(), std::back_inserter(intake.entries),
                       &Entry::is_from_server);
}

Intake recorded_attempts(const fs::path& class_folder, const ClassMarks* before) {
  const std::optional<Intake> remembered = Collected(class_folder).remembered_source();
  if (!remembered && before != nullptr &&
      std::ranges::any_of(before->rows, [](const Row& row) { return row.attempts > 0; })) {
    throw UsageError(
        fmt::format("{} does not record where its submissions came from. Run `gpulab batch` with "
                    "their folder or download once more.",
                    class_folder.string()));
  }
  Intake intake = remembered.value_or(Intake{.description = "the server"});
  add_attempts_from_server(class_folder, intake);
  return intake;
}

std::string digest_of(const course::Rubric& rubric) {
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {}", rubric.error_handling_marks, rubric.silent_share,
                  rubric.safety_marks, rubric.default_deduction, rubric.performance_marks,
                  rubric.naive_share, rubric.handout_slack, rubric.zero_at_naive);
  for (const course::Rubric::Group& group : rubric.groups) text += fmt::format(" {}", group.marks);
  for (const auto& [code, marks] : rubric.penalties) text += fmt::format(" {} {}", code, marks);
  std::map<std::string, double> deductions;
  for (const auto& [code, marks] : rubric.deductions) deductions[name_of(code)] = marks;
  for (const auto& [code, marks] : deductions) text += fmt::format(" {} {}", code, marks);
  return digest(text).substr(0, 16);
}

GradedClass::Gradings gradings_of(const ClassMarks& class_marks) {
  GradedClass::Gradings gradings = class_marks.gradings;
  if (!gradings.empty()) return gradings;
  for (const Row& row : class_marks.rows) {
    jobs::Key key = row.key;
    key.submission.clear();
    if (was_graded(key)) gradings.insert(key);
  }
  return gradings;
}

bool was_graded(const jobs::Key& key) { return !key.assignment.empty(); }

GradedClass::GradedClass(const fs::path& folder, const course::Course& course,
                         const course::Assignment& assignment, Staff staff, Intake intake,
                         const ClassMarks* before)
    : course_(&course),
      assignment_(&assignment),
      store_(folder),
      staff_(std::move(staff)),
      intake_(std::move(intake)),
      nominal_(nominal_marks(assignment)) {
  if (!intake_.time_rules.empty() && intake_.time_rules != staff_.policy().calendar.rules()) {
    throw UsageError(
        "The time zone or the order of dates has changed, so the download's times must be read "
        "again. Run `gpulab batch` with the download once more.");
  }
  staff_.enrol(intake_.entries);
  staff_.read_marking(nominal_, rules_of(assignment));
  if (before != nullptr) staff_.bind_comments(before->rows);
}

std::vector<const Person*> GradedClass::people_by_id() const {
  std::vector<const Person*> people;
  for (const Person& person : staff_.roster().people()) people.push_back(&person);
  std::ranges::sort(people, {}, &Person::id);
  return people;
}

const std::string& GradedClass::submission_of(
    const Entry& attempt, const std::function<void(const fs::path&)>& set_aside) {
  Entry& entry = intake_.entries[static_cast<std::size_t>(&attempt - intake_.entries.data())];
  if (entry.submission.empty()) {
    entry.submission = store_.keep(read_entry(entry, *assignment_), [&](const fs::path& changed) {
      if (set_aside) set_aside(changed);
    });
  }
  return entry.submission;
}

Graded GradedClass::load(const Entry& attempt, const Person& person, const Gradings& gradings) {
  Graded graded{&attempt, {.submission = submission_of(attempt)}};
  // A submission is graded under the key of its own back end alone.
  for (jobs::Key key : gradings) {
    key.submission = attempt.submission;
    if (fs::exists(store_.folder() / store_.file_of(key))) graded.key = key;
  }
  graded.result = store_.load(graded.key, *assignment_).result;
  graded.graders_marks = graded.result.marks;

  const Decisions& decided = staff_.about(person);
  const AttemptName name = name_of_attempt(attempt, decided);
  std::vector<const Waiver*> waivers;
  for (const std::vector<Waiver>* given : {&decided.waivers, &staff_.class_waivers()}) {
    for (const Waiver& waiver : *given) {
      if (waiver.attempt.covers(name)) waivers.push_back(&waiver);
    }
  }
  std::set<std::size_t> waived;
  for (std::size_t i = 0; i < graded.result.observed.findings.size(); ++i) {
    const model::Finding& finding = graded.result.observed.findings[i];
    const auto waiver =
        std::ranges::find_if(waivers, [&](const Waiver* one) { return one->covers(finding); });
    if (waiver == waivers.end()) continue;
    waived.insert(i);
    graded.waived.push_back(
        {i, finding.name(), model::first_place(finding.lines), printable((*waiver)->reason)});
  }
  mark_without(waived, graded.result, assignment_->rubric);
  return graded;
}

StudentMark GradedClass::mark(const Person& person, const Gradings& gradings) {
  const Decisions& decided = staff_.about(person);
  std::vector<Graded> graded;
  for (const Entry* attempt : attempts_that_may_count(decided, staff_.policy()))
    graded.push_back(load(*attempt, person, gradings));
  auto [row, counted] = make_row(person, staff_, graded, nominal_);
  row.rubric = digest_of(assignment_->rubric);
  if (counted == nullptr) return {std::move(row)};
  if (auto remark = remark_on_copying(counted->result.submission.files))
    row.remarks.push_back(*std::move(remark));
  std::vector<std::string> notices = idle_rows_of(row, *counted, decided);
  return {std::move(row), std::move(graded[static_cast<std::size_t>(counted - graded.data())]),
          std::move(notices)};
}

std::optional<std::string> GradedClass::remark_on_copying(const FileSet& files) {
  if (!fingerprinter_) {
    fingerprinter_.emplace(*course_, *assignment_);
    for (const Work& work : references_of(*course_, *assignment_)) {
      reference_names_.push_back(work.name);
      reference_prints_.push_back(fingerprinter_->fingerprints_of(work.files));
    }
  }
  const auto [place, similarity] =
      closest_to(fingerprinter_->fingerprints_of(files), reference_prints_);
  if (similarity < close_copy) return std::nullopt;
  return fmt::format("It is a close copy ({:.0f}%) of {}.", 100 * similarity,
                     reference_names_[place]);
}

}  // namespace gpulab::classroom

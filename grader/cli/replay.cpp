// gpulab replay DIR STUDENT
#include <fmt/format.h>

#include "classroom/class_marks.hpp"
#include "classroom/roster.hpp"
#include "classroom/sheet_names.hpp"
#include "cli/invocation.hpp"
#include "report/phrases.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

const classroom::Row& row_of(const classroom::ClassMarks& class_marks, const std::string& student) {
  auto row = std::ranges::find(class_marks.rows, student, &classroom::Row::student);
  if (row == class_marks.rows.end()) {
    const auto fits = [&](const classroom::Row& one) {
      return one.aliases.contains(classroom::as_alias(student));
    };
    if (std::ranges::count_if(class_marks.rows, fits) == 1)
      row = std::ranges::find_if(class_marks.rows, fits);
  }
  if (row == class_marks.rows.end() || row->attempts == 0) {
    throw UsageError(fmt::format(
        "No work of \"{}\" is in the gradebook. Give an id from its `student` column.", student));
  }
  return *row;
}

void require_no_work_due(const classroom::ClassMarks& class_marks, const fs::path& folder) {
  const fs::path sheets = class_marks.sheets_folder(folder);
  classroom::require_sheets_unchanged(sheets, class_marks.sheets_digest);
  if (!class_marks.last_deadline) {
    throw UsageError(
        "--reveal shows secret cases, so it waits for the deadline. Set one in policy.csv, and run "
        "`gpulab batch` again.");
  }
  const classroom::Policy policy = classroom::read_policy(sheets / "policy.csv");
  const classroom::Time due{std::chrono::seconds(*class_marks.last_deadline)};
  const classroom::Time last = policy.end_of_late_window(due).value_or(due);
  const classroom::Time now = classroom::time_now();
  if (now > last) return;
  throw UsageError(fmt::format("--reveal shows secret cases, and {} until {}.",
                               now > due ? "late work can still earn marks" : "work is still due",
                               policy.calendar.write(now > due ? last : due)));
}

std::string comparison(const model::Marks& recorded, const model::Marks& now) {
  std::string text;
  for (const model::Section& section : now.sections) {
    const model::Section* before = recorded.find(section.stage);
    if (before == nullptr || before->score == section.score) continue;
    const auto shown = [](std::optional<double> score) {
      return score ? classroom::marks_text(score) : "no mark";
    };
    text +=
        fmt::format("{} was recorded as {}, and is {} in this replay.\n",
                    report::title_of(section.stage), shown(before->score), shown(section.score));
  }
  return text.empty() ? "Every section has the mark that was recorded.\n"
                      : text + "The gradebook has not been changed.\n";
}

}  // namespace

Exit replay(const Invocation& invocation) {
  const fs::path folder = invocation.arguments()[0];
  const classroom::ClassMarks class_marks = read_finished_class_marks(invocation, folder);
  const classroom::Row& row = row_of(class_marks, invocation.arguments()[1]);
  const course::Course course = invocation.course(class_marks.course);
  const course::Assignment assignment = course.assignment(class_marks.assignment);
  const jobs::StoredResult recorded = jobs::Store(folder).load(row.key, assignment);

  model::GradeOptions options = invocation.grading_options();
  options.backend = class_marks.backend;
  options.secret_seeds = model::secret_seeds(assignment, course.secret());
  for (const auto& [name, seed] : recorded.seeds) (*options.secret_seeds)[name] = seed;
  options.timed_seed = recorded.result.observed.timed_seed;
  options.reveal = invocation.option("reveal").has_value();
  if (options.reveal) require_no_work_due(class_marks, folder);
  if (const auto& device = recorded.result.device; device && !invocation.option("device"))
    options.device = device->kind;

  const model::Result result =
      invocation.scheduler(Code::others, {fs::absolute(folder)}, course.root())
          .grade({course.root(), assignment.id, recorded.result.submission, options});
  invocation.deliver(result);
  invocation.print("\n" + comparison(recorded.result.marks, result.marks));
  return result.marks.status == model::Status::grader_error ? Exit::failed : Exit::done;
}

}  // namespace gpulab::cli

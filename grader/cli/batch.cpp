// gpulab batch ID SOURCE --out DIR, and the task that it has Slurm run.
#include "classroom/batch.hpp"

#include <fmt/format.h>

#include "classroom/slurm.hpp"
#include "cli/invocation.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

// The class page has all of each list.
std::string listed(const Invocation& invocation, const std::string& title,
                   const std::vector<std::string>& lines) {
  constexpr std::size_t most = 20;
  if (lines.empty()) return {};
  std::string text;
  for (const std::string& line : lines) text += replace_all(line, "\n", " ") + "\n";
  return fmt::format("\n{}\n{}",
                     invocation.style().strong(fmt::format("{} ({})", title, lines.size())),
                     report::indented(excerpt(text, most), 2));
}

std::string account_of(const Invocation& invocation, const classroom::BatchOutcome& outcome,
                       const fs::path& out) {
  const classroom::ClassMarks& class_marks = outcome.class_marks;
  std::vector<std::string> queue;
  std::vector<std::string> remarks;
  std::vector<std::string> missing;
  for (const classroom::Row& row : class_marks.rows) {
    const std::string who =
        row.name.empty() ? row.student : fmt::format("{} ({})", row.student, row.name);
    if (!row.review.empty())
      queue.push_back(fmt::format("{}: {}", who, fmt::join(row.review, " ")));
    if (!row.remarks.empty())
      remarks.push_back(fmt::format("{}: {}", who, fmt::join(row.remarks, " ")));
    if (row.status == classroom::missing_status) missing.push_back(who);
  }
  std::vector<std::string> moved;
  moved.reserve(outcome.changes.size());
  for (const auto& [student, before, after, why] : outcome.changes) {
    moved.push_back(fmt::format("{}: {} → {}: {}", student, before, after, why));
  }
  const auto place = [](const fs::path& path) {
    return printable(path.lexically_normal().string());
  };
  return fmt::format("{}, from {}: {} graded now, {} before\n{}\n",
                     invocation.style().strong(class_marks.title), outcome.source,
                     counted(outcome.graded_now, "submission"), outcome.graded_before,
                     summary_of(class_marks)) +
         listed(invocation, "To review, with no score yet", queue) +
         listed(invocation, "To review, though no mark is changed", remarks) +
         listed(invocation, "Nothing handed in", missing) +
         listed(invocation, "Not on the roster", class_marks.unknown) +
         listed(invocation, "Not examined, and left out of the firm scores",
                not_examined_in(class_marks)) +
         listed(invocation, "Notices", class_marks.notices) +
         listed(invocation, "Marks that moved", moved) + "\n" +
         (outcome.history ? fmt::format("As it was:    {}\n", place(*outcome.history)) : "") +
         fmt::format("Staff sheets: {}\nGradebook:    {}\nClass page:   {}\n",
                     place(class_marks.sheets_folder(out)), place(out / "gradebook.csv"),
                     place(out / "class.html"));
}

}  // namespace

Exit batch(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments()[0]);
  classroom::BatchOptions batch{.source = invocation.arguments()[1],
                                .out = invocation.required("out", "DIR"),
                                .sheets = invocation.option("staff"),
                                .regrade = invocation.values_of("regrade")};
  if (invocation.option("slurm")) {
    batch.cluster = {invocation.values_of("sbatch"), invocation.wants_container()};
  } else if (invocation.option("sbatch")) {
    throw UsageError("--sbatch needs --slurm.");
  }
  grading::Options options = invocation.grading_options();
  options.secret = course.secret();
  (void)grading::backends_to_run(course, assignment, options);

  // On a cluster, no student's code runs here.
  execution::LabBuilders builders(
      invocation.host(batch.cluster ? Code::none : Code::others,
                      {fs::absolute(batch.source), fs::absolute(batch.out)}),
      course, assignment);
  const classroom::BatchOutcome outcome = classroom::run_batch(builders, options, batch);
  invocation.print(account_of(invocation, outcome, batch.out));
  const bool failed =
      std::ranges::count(outcome.class_marks.rows, name_of(grading::Status::grader_error),
                         &classroom::Row::status) > 0;
  if (failed) {
    invocation.print(fmt::format(
        "The grader failed on some submissions. The same command tries those again.{}\n",
        batch.cluster ? " The tasks' logs are in " + printable((batch.out / "slurm").string()) + "."
                      : ""));
  }
  return failed ? Exit::failed : Exit::done;
}

Exit task(const Invocation& invocation) {
  const classroom::Task task =
      classroom::read_task(invocation.arguments()[0], std::stoul(invocation.arguments()[1]));
  const course::Course course(task.course, invocation.installation());
  const course::Assignment assignment = course.assignment(task.assignment);
  execution::LabBuilders builders(invocation.host(Code::others, {task.folder}, task.course), course,
                                  assignment);
  classroom::do_task(builders, task);
  return Exit::done;
}

}  // namespace gpulab::cli

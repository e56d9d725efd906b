// gpulab batch ID [SOURCE] --out DIR, and the task that it has Slurm run.
#include "classroom/batch.hpp"

#include <fmt/format.h>

#include "cli/class_summary.hpp"
#include "cli/invocation.hpp"
#include "jobs/slurm_executor.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

std::string summary_for_terminal(const Invocation& invocation,
                                 const classroom::BatchOutcome& outcome, const fs::path& out) {
  const classroom::ClassMarks& class_marks = outcome.written.class_marks;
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
  const auto place = [](const fs::path& path) {
    return printable(path.lexically_normal().string());
  };
  const std::string summary = fmt::format("{}, from {}: {} graded now, {} before\n{}\n",
                                          invocation.style().strong(class_marks.title),
                                          outcome.source, counted(outcome.graded_now, "submission"),
                                          outcome.graded_before, summary_of(class_marks)) +
                              listed(invocation, "To review, with no score yet", queue) +
                              listed(invocation, "Worth a look, but the mark stands", remarks) +
                              listed(invocation, "Nothing handed in", missing) +
                              listed(invocation, "Not on the roster", class_marks.unknown) +
                              listed(invocation, "Not examined, and left out of the firm scores",
                                     not_examined_in(class_marks)) +
                              listed(invocation, "Notices", class_marks.notices) +
                              listed_changes(invocation, outcome.written.changes) + "\n";
  if (invocation.option("preview")) {
    return summary +
           (outcome.written.changes.empty()
                ? "No mark would move.\n"
                : "No mark has been changed. To confirm, run this again without --preview.\n");
  }
  const std::optional<fs::path>& history = outcome.written.history;
  return summary + (history ? fmt::format("As it was:    {}\n", place(*history)) : "") +
         fmt::format("Staff sheets: {}\nGradebook:    {}\nClass page:   {}\n",
                     place(class_marks.sheets_folder(out)), place(out / "gradebook.csv"),
                     place(out / "class.html"));
}

}  // namespace

std::optional<jobs::ClusterOptions> cluster_of(const Invocation& invocation) {
  if (invocation.option("slurm"))
    return jobs::ClusterOptions{invocation.values_of("sbatch"), invocation.wants_container()};
  if (invocation.option("sbatch")) throw UsageError("--sbatch needs --slurm.");
  return std::nullopt;
}

Exit batch(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments()[0]);
  const classroom::BatchOptions batch{
      .source = invocation.arguments().size() > 1 ? invocation.arguments()[1] : "",
      .out = invocation.required("out", "DIR"),
      .sheets = invocation.option("staff"),
      .regrade = invocation.values_of("regrade"),
      .cluster = cluster_of(invocation),
      .writing =
          invocation.option("preview") ? classroom::Writing::preview : classroom::Writing::at_once};
  model::GradeOptions options = invocation.grading_options();

  (void)course.backends_for(assignment, options.backend, options.device);

  // On a cluster, no student's code runs here.
  jobs::Scheduler scheduler = invocation.scheduler(
      batch.cluster ? Code::none : Code::others,
      {fs::absolute(batch.source.empty() ? batch.out : batch.source), fs::absolute(batch.out)});
  const classroom::BatchOutcome outcome =
      classroom::run_batch(scheduler, course, assignment, options, batch);
  invocation.print(summary_for_terminal(invocation, outcome, batch.out));
  const bool failed =
      std::ranges::count(outcome.written.class_marks.rows, name_of(model::Status::grader_error),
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
  const jobs::SlurmTask task =
      jobs::read_task(invocation.arguments()[0], std::stoul(invocation.arguments()[1]));
  jobs::Scheduler scheduler =
      invocation.scheduler(Code::others, {task.store.folder()}, task.jobs.at(0).request.course);
  jobs::do_task(scheduler, task);
  return Exit::done;
}

}  // namespace gpulab::cli

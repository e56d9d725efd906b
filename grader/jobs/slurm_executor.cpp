#include "jobs/slurm_executor.hpp"

#include <fmt/format.h>

#include <thread>

#include "jobs/intake_checks.hpp"
#include "model/json.hpp"
#include "support/command.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::jobs {
namespace {

// Each core may run a submission or a compiler, and the grader itself holds the cases' arrays.
unsigned memory_mib_for(const course::Limits& limits) {
  return static_cast<unsigned>(limits.memory_mib * (limits.cores + 1));
}

// A plan is a folder with one file for each task.
fs::path task_file(const fs::path& plan, std::size_t number) {
  return plan / fmt::format("{}.json", number);
}

void write_plan(const fs::path& plan, const std::vector<const Job*>& jobs, std::size_t task_count) {
  std::vector<model::Json> tasks(task_count, model::Json::array());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    model::GradeRequest request = jobs[i]->request;
    request.course = fs::canonical(request.course);  // A task starts in another folder.
    tasks[i % task_count].push_back(
        {{"request", model::encode(std::move(request))}, {"key", nlohmann::json(jobs[i]->key)}});
  }
  for (std::size_t number = 0; number < task_count; ++number)
    replace_private_file(task_file(plan, number), model::dump(tasks[number]));
}

}  // namespace

SlurmExecutor::SlurmExecutor(execution::HostContext host, const Store& store,
                             const course::Limits& limits, std::optional<course::DeviceKind> device,
                             const ClusterOptions& cluster)
    : host_(std::move(host)),
      site_(cluster.sbatch),
      in_container_(cluster.in_container),
      folder_(fs::canonical(store.folder()) / "slurm"),
      name_("gpulab-" + digest(folder_.string()).substr(0, 12)),
      needs_{.cores = static_cast<unsigned>(limits.cores),
             .memory_mib = memory_mib_for(limits),
             .gpu = !device || traits_of(*device).is_separate} {}

void SlurmExecutor::run(const Round& round) {
  if (!find_program("sbatch") || !find_program("squeue")) {
    throw UsageError(
        "--slurm needs sbatch and squeue on PATH. Run this on the cluster's login node.");
  }
  if (!round.is_retry) wait_for_queue(round);
  const std::vector<const Job*> jobs = round.unfinished();
  if (jobs.empty()) return;

  host_.progress(fmt::format("Submitting {} to Slurm{}", counted(jobs.size(), "submission"),
                             round.is_retry ? " again" : ""));
  const fs::path plan = folder_ / fmt::format("plan-{:016x}", random_number());
  // In a retry each task has one submission, so that none can take others down with it.
  submit(jobs, round.is_retry ? 1 : largest_timing_group, plan);
  wait_for_queue(round);
  fs::remove_all(plan);
}

// If the site refuses something that only gpulab asked for, this asks again for less.
void SlurmExecutor::submit(const std::vector<const Job*>& jobs, std::size_t jobs_per_task,
                           const fs::path& plan) {
  while (true) {
    const std::size_t task_count =
        std::min((jobs.size() + jobs_per_task - 1) / jobs_per_task, most_tasks_);
    write_plan(plan, jobs, task_count);
    std::vector<std::string> words = site_.sbatch_command(needs_, task_count);
    words.insert(words.end(),
                 {"--job-name=" + name_, "--chdir=" + folder_.string(), "--output=%A_%a.log",
                  fmt::format(R"(--wrap=exec {} task {} "$SLURM_ARRAY_TASK_ID"{})",
                              shell_quote(host_.installation.program()), shell_quote(plan),
                              in_container_ ? " --isolation container" : "")});
    const CommandOutput answer = run_command(words);
    if (answer.succeeded) return;
    fs::remove_all(plan);
    if (task_count > 1 && refuses_so_many_tasks(answer.output)) {
      most_tasks_ = task_count / 2;
    } else if (needs_.memory_mib) {
      needs_.memory_mib.reset();
    } else {
      throw UsageError(fmt::format(
          "Slurm did not take the job. Pass your site's options with --sbatch=OPTION.\n{}",
          excerpt(answer.output, 6)));
    }
  }
}

// Returns when Slurm's queue has none of this store's tasks.
void SlurmExecutor::wait_for_queue(const Round& round) const {
  constexpr int most_failures = 20;
  int failures = 0;
  for (double pause_seconds = 0.5;; pause_seconds = std::min(pause_seconds * 1.2, 30.0)) {
    const CommandOutput queue = run_command(site_.squeue_command(name_));
    (void)round.unfinished();  // This shows the progress.
    if (queue.succeeded && !contains(queue.output, "job ")) return;
    failures = queue.succeeded ? 0 : failures + 1;
    if (failures == most_failures)
      throw GraderError("Slurm does not answer: " + excerpt(queue.output, 3));
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_seconds));
  }
}

SlurmTask read_task(const fs::path& plan, std::size_t number) {
  SlurmTask task{Store(plan.parent_path().parent_path())};
  for (const model::Json& job : model::Json::parse(read_file(task_file(plan, number)))) {
    task.jobs.push_back({model::decode<model::GradeRequest>(job.at("request")),
                         nlohmann::json(job.at("key")).get<Key>()});
  }
  return task;
}

void do_task(Scheduler& scheduler, const SlurmTask& task) {
  for (const auto& [request, key] : task.jobs) {
    execution::LabBuilders& builders =
        scheduler.this_host().builders_for(request.course, request.assignment);
    Key here = KeyMaker(builders, request.options, KeyMaker::Place::cluster)
                   .key_for(key.submission, backend_for(builders.course(), builders.assignment(),
                                                        request.submission, request.options));
    here.device = key.device;  // A node need not have the checkers that the login node has.
    if (key != here)
      throw UsageError("The course or gpulab has changed since this task was submitted.");
  }
  scheduler.grade_into(task.store, task.jobs, scheduler.this_host());
}

}  // namespace gpulab::jobs

#include "classroom/slurm.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <thread>

#include "classroom/marker.hpp"
#include "classroom/sbatch.hpp"
#include "classroom/serial.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

constexpr int most_fruitless_rounds = 3;

struct Answer {
  bool succeeded = false;
  std::string output;
};

Answer ask_slurm(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_quote);
  const Descriptor output = memory_file();
  const int status = std::system(fmt::format("{} </dev/null >/proc/{}/fd/{} 2>&1",
                                             fmt::join(words, " "), ::getpid(), output.get())
                                     .c_str());
  return {status == 0, std::string(trim(read_file(fmt::format("/proc/self/fd/{}", output.get()))))};
}

// Each core may run a submission or a compiler, and the grader holds the cases' arrays.
unsigned memory_mib_for(const course::Limits& limits) {
  return static_cast<unsigned>(limits.memory_mib * (limits.cores + 1));
}

class Array {
 public:
  Array(const execution::LabBuilders& builders, const Store& store, const grading::Options& options,
        const ClusterOptions& cluster)
      : builders_(&builders),
        options_(&options),
        site_(cluster.sbatch),
        in_container_(cluster.in_container),
        folder_(fs::canonical(store.folder()) / "slurm"),
        name_("gpulab-" + digest(folder_.string()).substr(0, 12)),
        needs_{.cores = static_cast<unsigned>(builders.assignment().limits.cores),
               .memory_mib = memory_mib_for(builders.assignment().limits),
               .gpu = options.device.value_or(course::DeviceKind::gpu) == course::DeviceKind::gpu} {
  }

  // Where the site refuses something that only gpulab asked for, it asks again for less.
  void submit(const std::vector<Key>& keys, std::size_t per_task) {
    while (true) {
      const std::size_t task_count = std::min((keys.size() + per_task - 1) / per_task, most_tasks_);
      const fs::path plan = write_plan(keys, task_count);
      std::vector<std::string> words = site_.sbatch_command(needs_, task_count);
      words.insert(words.end(),
                   {"--job-name=" + name_, "--chdir=" + folder_.string(), "--output=%A_%a.log",
                    fmt::format(R"(--wrap=exec {} task {} "$SLURM_ARRAY_TASK_ID"{})",
                                shell_quote(builders_->host().installation.program()),
                                shell_quote(plan), in_container_ ? " --isolation container" : "")});
      const Answer answer = ask_slurm(words);
      if (answer.succeeded) return;
      fs::remove(plan);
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

  // Until the queue has none of this folder's jobs.
  void wait(const std::function<void()>& meanwhile) const {
    constexpr int most_failures = 20;
    int failures = 0;
    for (double pause_seconds = 0.5;; pause_seconds = std::min(pause_seconds * 1.2, 30.0)) {
      const Answer queue = ask_slurm(site_.squeue_command(name_));
      meanwhile();
      if (queue.succeeded && !contains(queue.output, "job ")) return;
      failures = queue.succeeded ? 0 : failures + 1;
      if (failures == most_failures)
        throw GraderError("Slurm does not answer: " + excerpt(queue.output, 3));
      std::this_thread::sleep_for(std::chrono::duration<double>(pause_seconds));
    }
  }

 private:
  [[nodiscard]] fs::path write_plan(const std::vector<Key>& keys, std::size_t task_count) const {
    std::vector<std::vector<Key>> tasks(task_count);
    for (std::size_t i = 0; i < keys.size(); ++i) tasks[i % tasks.size()].push_back(keys[i]);
    fs::path plan = folder_ / fmt::format("plan-{:016x}.json", random_number());
    const auto& device = options_->device;
    replace_private_file(
        plan,
        nlohmann::json{{"course", fs::canonical(builders_->course().root())},
                       {"assignment", builders_->assignment().id},
                       {"backend", options_->backend},
                       {"device", device ? std::optional(static_cast<int>(*device)) : std::nullopt},
                       {"check_command", options_->check_command},
                       {"seeds", options_->seeds},
                       {"tasks", tasks}}
            .dump());
    return plan;
  }

  const execution::LabBuilders* builders_;
  const grading::Options* options_;
  SiteOptions site_;
  bool in_container_;
  fs::path folder_;
  std::string name_;
  TaskNeeds needs_;
  std::size_t most_tasks_ = 1000;  // Slurm's default limit on an array.
};

}  // namespace

void grade_on_cluster(const execution::LabBuilders& builders, const Store& store,
                      std::vector<Key> keys, const grading::Options& options,
                      const ClusterOptions& cluster) {
  if (keys.empty()) return;
  if (!find_program("sbatch") || !find_program("squeue")) {
    throw UsageError(
        "--slurm needs sbatch and squeue on PATH. Run this on the cluster's login node.");
  }
  Array array(builders, store, options, cluster);
  const std::size_t total = keys.size();
  const Tally tally(total, builders.host().progress);
  const auto count_results = [&] {
    if (std::erase_if(keys, [&](const Key& key) { return store.has_result(key); }) > 0) {
      tally.set(total - keys.size());
    }
  };
  tally.set(0);
  array.wait(count_results);
  // After the first round each task has one submission, so that none can take others down with it.
  // An error gets those rounds too, since another node may do better.
  std::size_t per_task = grading::most_heat_entrants;
  for (int fruitless = 0; !keys.empty() && fruitless < most_fruitless_rounds; per_task = 1) {
    const std::size_t before = keys.size();
    builders.host().progress(fmt::format("Submitting {} to Slurm{}", counted(before, "submission"),
                                         per_task == 1 ? " again" : ""));
    array.submit(keys, per_task);
    array.wait(count_results);
    fruitless = keys.size() == before ? fruitless + 1 : 0;
  }
}

Task read_task(const fs::path& plan, std::size_t number) {
  const auto json = nlohmann::json::parse(read_file(plan));
  Task task{json.at("course"),
            json.at("assignment"),
            plan.parent_path().parent_path(),
            {.backend = json.at("backend").get<std::optional<std::string>>(),
             .secret = "",  // The seeds stand in for it.
             .seeds = json.at("seeds"),
             .check_command = json.at("check_command")},
            json.at("tasks").at(number)};
  if (!json.at("device").is_null())
    task.options.device = json.at("device").get<course::DeviceKind>();
  return task;
}

void do_task(execution::LabBuilders& builders, const Task& task) {
  const Store store(task.folder);
  Keys keys(builders, task.options, Keys::Place::cluster);
  std::vector<Key> left;
  for (const Key& key : task.keys) {
    Key here = keys.of(key.submission,
                       backend_for(builders, store.submission(key.submission), task.options));
    here.device = key.device;  // A node need not have the checkers that the login node has.
    if (key != here) {
      throw UsageError("The course or gpulab has changed since this task was submitted.");
    }
    if (!store.has_result(key)) left.push_back(key);
  }
  grade_all(builders, store, left, task.options);
}

}  // namespace gpulab::classroom

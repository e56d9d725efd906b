#include "classroom/slurm.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <thread>

#include "classroom/marker.hpp"
#include "classroom/serial.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

constexpr std::size_t most_tasks = 1000;  // Slurm's default limit on an array.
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

class Array {
 public:
  Array(const trial::Rigs& rigs, const Store& store, const grading::Options& options,
        std::vector<std::string> site_options)
      : rigs_(&rigs),
        options_(&options),
        site_options_(std::move(site_options)),
        folder_(fs::canonical(store.folder()) / "slurm"),
        name_("gpulab-" + digest(folder_.string()).substr(0, 12)) {}

  void submit(const std::vector<Key>& keys, std::size_t per_task) const {
    per_task = std::max(per_task, (keys.size() + most_tasks - 1) / most_tasks);
    std::vector<std::vector<Key>> tasks((keys.size() + per_task - 1) / per_task);
    for (std::size_t i = 0; i < keys.size(); ++i) tasks[i % tasks.size()].push_back(keys[i]);
    const fs::path plan = folder_ / fmt::format("plan-{:016x}.json", random_number());
    const auto& device = options_->device;
    replace_private_file(
        plan,
        nlohmann::json{{"course", fs::canonical(rigs_->course().root())},
                       {"assignment", rigs_->assignment().id},
                       {"backend", options_->backend},
                       {"device", device ? std::optional(static_cast<int>(*device)) : std::nullopt},
                       {"check_command", options_->check_command},
                       {"seeds", options_->seeds},
                       {"tasks", tasks}}
            .dump());

    // The site's options come after the defaults and so replace them.
    std::vector<std::string> words{
        "sbatch", "--nodes=1", "--ntasks=1", "--time=60",
        fmt::format("--cpus-per-task={}", rigs_->assignment().limits.cores)};
    if (wants_default_gpu()) words.emplace_back("--gres=gpu:1");
    words.insert(words.end(), site_options_.begin(), site_options_.end());
    words.insert(words.end(),
                 {"--job-name=" + name_, fmt::format("--array=0-{}", tasks.size() - 1),
                  "--chdir=" + folder_.string(), "--output=%A_%a.log",
                  fmt::format(R"(--wrap=exec {} task {} "$SLURM_ARRAY_TASK_ID")",
                              shell_quote(rigs_->workshop().kit.program()), shell_quote(plan))});
    if (const Answer answer = ask_slurm(words); !answer.succeeded) {
      throw UsageError(fmt::format(
          "Slurm did not take the job. Pass your site's options with --sbatch=OPTION.\n{}",
          excerpt(answer.output, 6)));
    }
  }

  // Until the queue has none of this folder's jobs.
  void wait(const std::function<void()>& meanwhile) const {
    constexpr int most_failures = 20;
    int failures = 0;
    for (double pause_seconds = 0.5;; pause_seconds = std::min(pause_seconds * 1.2, 30.0)) {
      const Answer queue =
          ask_slurm({"squeue", "--noheader", "--me", "--name=" + name_, "--format=job %i"});
      meanwhile();
      if (queue.succeeded && !contains(queue.output, "job ")) return;
      failures = queue.succeeded ? 0 : failures + 1;
      if (failures == most_failures)
        throw GraderError("Slurm does not answer: " + excerpt(queue.output, 3));
      std::this_thread::sleep_for(std::chrono::duration<double>(pause_seconds));
    }
  }

 private:
  [[nodiscard]] bool wants_default_gpu() const {
    return options_->device.value_or(course::DeviceKind::gpu) == course::DeviceKind::gpu &&
           std::ranges::none_of(site_options_, [](const std::string& option) {
             return option.starts_with("--gres") || option.starts_with("--gpus") ||
                    option.starts_with("-G");
           });
  }

  const trial::Rigs* rigs_;
  const grading::Options* options_;
  std::vector<std::string> site_options_;
  fs::path folder_;
  std::string name_;
};

}  // namespace

void grade_on_cluster(const trial::Rigs& rigs, const Store& store, std::vector<Key> keys,
                      const grading::Options& options,
                      const std::vector<std::string>& sbatch_options) {
  if (keys.empty()) return;
  if (!find_program("sbatch") || !find_program("squeue")) {
    throw UsageError(
        "--slurm needs sbatch and squeue on PATH. Run this on the cluster's login node.");
  }
  const Array array(rigs, store, options, sbatch_options);
  const std::size_t total = keys.size();
  const Tally tally(total, rigs.workshop().progress);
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
    rigs.workshop().progress(fmt::format("Submitting {} to Slurm{}", counted(before, "submission"),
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

void do_task(trial::Rigs& rigs, const Task& task) {
  const Store store(task.folder);
  Keys keys(rigs, task.options, Keys::Place::cluster);
  std::vector<Key> left;
  for (const Key& key : task.keys) {
    if (key != keys.of(key.submission,
                       backend_for(rigs, store.submission(key.submission), task.options))) {
      throw UsageError("The course or gpulab has changed since this task was submitted.");
    }
    if (!store.has_result(key)) left.push_back(key);
  }
  grade_all(rigs, store, left, task.options);
}

}  // namespace gpulab::classroom

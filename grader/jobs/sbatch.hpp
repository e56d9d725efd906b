// The command lines of Slurm's sbatch and squeue: what a task needs, merged with a site's options.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpulab::jobs {

struct TaskNeeds {
  unsigned cores = 1;
  std::optional<unsigned> memory_mib;
  bool gpu = false;
};

// What the user gave with --sbatch. Where it differs from a task's needs, it has the last word.
class SiteOptions {
 public:
  explicit SiteOptions(std::vector<std::string> words) : words_(std::move(words)) {}

  [[nodiscard]] std::vector<std::string> sbatch_command(const TaskNeeds& needs,
                                                        std::size_t task_count) const;
  // It prints a line that starts with "job " for each of the user's jobs of that name.
  [[nodiscard]] std::vector<std::string> squeue_command(const std::string& job_name) const;

 private:
  // The last value of an option, as in "--array=V", "--array V", "-aV" or "-a V".
  [[nodiscard]] std::optional<std::string> value_of(const std::string& name,
                                                    const std::string& letter = {}) const;
  [[nodiscard]] bool has_option_starting(std::string_view start) const;

  std::vector<std::string> words_;
};

// Whether sbatch's message says that the array is larger than the site allows.
bool refuses_so_many_tasks(std::string_view message);

}  // namespace gpulab::jobs

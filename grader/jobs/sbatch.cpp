#include "jobs/sbatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gpulab::jobs {

std::optional<std::string> SiteOptions::value_of(const std::string& name,
                                                 const std::string& letter) const {
  std::optional<std::string> value;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    const std::string& word = words_[i];
    if ((word == name || word == letter) && i + 1 < words_.size()) {
      value = words_[++i];
    } else if (word.starts_with(name + "=")) {
      value = word.substr(name.size() + 1);
    } else if (!letter.empty() && word.starts_with(letter)) {
      value = word.substr(letter.size());
    }
  }
  return value;
}

bool SiteOptions::has_option_starting(std::string_view start) const {
  return std::ranges::any_of(words_,
                             [&](const std::string& word) { return word.starts_with(start); });
}

std::vector<std::string> SiteOptions::sbatch_command(const TaskNeeds& needs,
                                                     std::size_t task_count) const {
  // Of two equal options, sbatch takes the later.
  std::vector<std::string> words{"sbatch", "--nodes=1", "--ntasks=1", "--time=60",
                                 fmt::format("--cpus-per-task={}", needs.cores)};
  const bool sets_memory = value_of("--mem") || has_option_starting("--mem-per-");
  if (needs.memory_mib && !sets_memory)
    words.push_back(fmt::format("--mem={}M", *needs.memory_mib));
  words.insert(words.end(), words_.begin(), words_.end());

  // A shard, or a share under MPS, is a part of a GPU.
  const std::string resources = value_of("--gres").value_or("");
  const bool sets_gpu = has_option_starting("--gpus") || has_option_starting("-G") ||
                        std::ranges::any_of(split("gpu shard mps none"), [&](const auto& name) {
                          return contains(lower_case(resources), name);
                        });
  if (needs.gpu && !sets_gpu)
    words.push_back("--gres=gpu:1" + (resources.empty() ? "" : "," + resources));

  // "%4" lets only four tasks run at once.
  const std::string array = value_of("--array", "-a").value_or("");
  words.push_back(fmt::format("--array=0-{}{}", task_count - 1,
                              array.substr(std::min(array.find('%'), array.size()))));
  return words;
}

std::vector<std::string> SiteOptions::squeue_command(const std::string& job_name) const {
  // Each of these variables would hide some jobs.
  std::vector<std::string> words = split(
      "env -u SQUEUE_ACCOUNT -u SQUEUE_LICENSES -u SQUEUE_PARTITION -u SQUEUE_QOS -u SQUEUE_STATES "
      "squeue --all --noheader --me");
  words.insert(words.end(), {"--name=" + job_name, "--format=job %i"});
  const std::string clusters =
      value_of("--clusters", "-M").value_or(environment_variable("SBATCH_CLUSTERS"));
  if (!clusters.empty()) words.push_back("--clusters=" + clusters);
  return words;
}

bool refuses_so_many_tasks(std::string_view message) {
  return contains(message, "MaxSubmitJob") || contains(message, "job submit limit") ||
         contains(message, "Invalid job array specification");
}

}  // namespace gpulab::jobs

#include "jobs/sbatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.hpp"
#include "testing/catch.hpp"

namespace gpulab::jobs {

TEST_CASE("A site's options are merged with what a task needs", "[jobs]") {
  const auto [site, ending] = GENERATE(table<std::string, std::string>({
      {"", "--mem=4096M --gres=gpu:1 --array=0-2"},
      {"--array=0-99%4", "--mem=4096M --array=0-99%4 --gres=gpu:1 --array=0-2%4"},
      {"-a %2 --mem-per-cpu=1G", "-a %2 --mem-per-cpu=1G --gres=gpu:1 --array=0-2%2"},
      {"--gres=tmpdisk:10G --mem 8G",
       "--gres=tmpdisk:10G --mem 8G --gres=gpu:1,tmpdisk:10G --array=0-2"},
      {"--gres=gpu:a100:1", "--mem=4096M --gres=gpu:a100:1 --array=0-2"},
      {"-G1", "--mem=4096M -G1 --array=0-2"},
  }));
  const std::vector<std::string> words =
      SiteOptions(split(site)).sbatch_command({2, 4096, true}, 3);
  CHECK(fmt::format("{}", fmt::join(words, " ")) ==
        "sbatch --nodes=1 --ntasks=1 --time=60 --cpus-per-task=2 " + ending);
}

TEST_CASE("Jobs are looked for on the cluster that they were sent to", "[jobs]") {
  const std::string site = GENERATE("--clusters=north", "-M north", "-Mnorth");
  CHECK(SiteOptions(split(site)).squeue_command("job").back() == "--clusters=north");
}

}  // namespace gpulab::jobs

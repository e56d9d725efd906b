// The program that students are given, and the report that they get. `gpulab verify` sets that
// program, which tests every pair, beside the checker's sweep.
#include <iterator>
#include <sstream>

#include "plugin/text.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace detector {

using gpulab::testing::says;

TEST_CASE("A lattice has gaps of exactly the distance, and they count", "[strips]") {
  using gpulab::plugin::array_of_text;
  const auto problem =
      gpulab::testing::problem_of(gpulab_make_problem, "strips", "n=200,layout=lattice");
  std::istringstream input(std::string(gpulab::plugin::text_of(problem->inputs.at("stdin"))));
  const std::vector<long> numbers(std::istream_iterator<long>(input), {});
  const auto answer_within = [&](long most_squared) {
    std::string text;
    for (std::size_t i = 2; i < numbers.size(); i += 4) {
      std::string list;
      for (std::size_t j = 2; j < numbers.size(); j += 4) {
        const long x = std::max({0L, numbers[i] - numbers[j + 2], numbers[j] - numbers[i + 2]});
        const long y =
            std::max({0L, numbers[i + 1] - numbers[j + 3], numbers[j + 1] - numbers[i + 3]});
        if (i != j && (x * x) + (y * y) <= most_squared) list += " " + std::to_string(j / 4);
      }
      text += std::to_string(std::ranges::count(list, ' ')) + list + "\n";
    }
    return gpulab::plugin::Arrays{{"stdout", array_of_text(text)}};
  };
  CHECK_FALSE(problem->check(answer_within(250000)));
  CHECK_THAT(problem->diagnose(answer_within(249999), {}).advice, says("exactly the distance"));
}

TEST_CASE("A started folder runs, shows a profile, and once solved gets a plot against threads",
          "[strips][slow]") {
  const gpulab::TemporaryFolder folder;
  const auto run = [&](const std::string& command) {
    return gpulab::testing::shell(command, folder.path());
  };
  CHECK(run("gpulab start strips . --backend openmp && make && ./strips < data/five.txt | cmp - "
            "data/five.neighbours.txt")
            .status == 0);
  CHECK_THAT(run("make profile N=5000").output, says("neighbours_of"));
  CHECK_THAT(run("cp " + gpulab::shell_quote(gpulab::Installation::beside_this_program().course()) +
                 "/reference/strips/openmp/handout/strips.cpp . && gpulab check --html r.html && "
                 "cat r.html")
                 .output,
             says("Time against cores") && says("threads=1"));
}

}  // namespace detector

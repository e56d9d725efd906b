// The checker against values worked out independently, and the students' program on real files.

#include <algorithm>
#include <random>

#include "bitonic.hpp"
#include "checker.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace bitonic {
namespace {

using gpulab::plugin::Array;
using gpulab::plugin::Arrays;
using gpulab::testing::says;
using gpulab::testing::shell;

Keys eight() { return {5, -2, 7, 1, 8, 3, -6, 4}; }

Arrays answer(const Keys& keys) { return {{"output", Array::of(keys)}}; }

Keys random_keys(std::size_t n) {
  Keys keys(n);
  std::ranges::generate(keys, std::mt19937(n));
  return keys;
}

// A submission that is right but for one step, which it leaves out, and the key that it pads with.
gpulab::plugin::Rerun submission(Form form, int skipped_step, std::int32_t padding = INT32_MAX) {
  return [=](const gpulab::plugin::Problem& problem) {
    const auto input = problem.inputs.at("input").as<std::int32_t>();
    Keys keys(lab::padded_size(input.size()), padding);
    std::ranges::copy(input, keys.begin());
    for (int number = 1;
         number <= lab::steps_to_run(keys.size(), problem.inputs.at("steps").as<int>()[0]);
         ++number) {
      if (number != skipped_step) run_step(keys, step_number(number), form);
    }
    keys.resize(input.size());
    return answer(keys);
  };
}

std::string diagnosis_of(std::size_t n, const gpulab::plugin::Rerun& rerun) {
  SortProblem problem(random_keys(n), -1);
  const Arrays outputs = rerun(problem).value_or(Arrays{});
  REQUIRE(problem.check(outputs));
  return problem.diagnose(outputs, rerun).message;
}

}  // namespace

TEST_CASE("Both forms of the network are accepted after each step", "[bitonic]") {
  const auto [steps, alternating, flip] = GENERATE(table<int, Keys, Keys>({
      {1, {-2, 5, 7, 1, 3, 8, 4, -6}, {-2, 5, 1, 7, 3, 8, -6, 4}},
      {2, {-2, 1, 7, 5, 4, 8, 3, -6}, {-2, 1, 5, 7, 3, -6, 8, 4}},
      {3, {-2, 1, 5, 7, 8, 4, 3, -6}, {-2, 1, 5, 7, -6, 3, 4, 8}},
      {4, {-2, 1, 3, -6, 8, 4, 5, 7}, {-2, 1, 3, -6, 7, 5, 4, 8}},
      {6, {-6, -2, 1, 3, 4, 5, 7, 8}, {-6, -2, 1, 3, 4, 5, 7, 8}},
  }));
  CHECK_FALSE(SortProblem(eight(), steps).check(answer(alternating)));
  CHECK_FALSE(SortProblem(eight(), steps).check(answer(flip)));
  CHECK(SortProblem(eight(), steps - 1).check(answer(alternating)));
}

TEST_CASE("Sorted output is wrong unless it holds exactly the input's keys", "[bitonic]") {
  SortProblem problem({3, INT32_MIN, 3, 1, INT32_MAX}, -1);
  CHECK_FALSE(problem.check(answer({INT32_MIN, 1, 3, 3, INT32_MAX})));
  CHECK(problem.check(answer({INT32_MIN, 1, 1, 3, INT32_MAX})));
  CHECK(problem.check(answer({INT32_MIN, 2, 2, 3, INT32_MAX})));  // The same sum.
  CHECK(problem.check(answer({0, 0, 0, 0, 0})));
}

TEST_CASE("A wrong answer names the first index and both values", "[bitonic]") {
  CHECK(SortProblem(eight(), -1).check(answer({-6, -2, 1, 4, 3, 5, 7, 8})) ==
        "output[3] is 4, but should be 3 (2 of 8 keys differ).");
  CHECK_THAT(SortProblem(eight(), 1).check(answer({-2, 5, 1, 7, 3, 8, -6, 9})).value_or(""),
             says("output[7] is 9, but should be 4 in the flip form"));
}

TEST_CASE("The first wrong step is found in either form, at any size", "[bitonic]") {
  const Form form = GENERATE(Form::alternating, Form::flip);
  CHECK_THAT(diagnosis_of(256, submission(form, 8)), says("number 8: k = 16, j = 4"));
  CHECK_THAT(diagnosis_of(32768, submission(form, 56)), says("number 56: k = 2048, j = 1024"));
  CHECK_THAT(diagnosis_of(200, submission(form, 8)),
             says("padded to 256") && says("k = 16, j = 4"));
  CHECK_THAT(diagnosis_of(200, submission(form, 0, 0)), says("the padding is not"));
}

TEST_CASE("A started folder, once solved, sorts text files as people save them", "[bitonic]") {
  const gpulab::testing::StudentFolder folder("bitonic", "openmp/naive");
  REQUIRE(folder.run("make").status == 0);
  CHECK(shell("for f in data/*.sorted.txt; do ./bitonic ${f%.sorted.txt}.txt out.txt && cmp "
              "out.txt $f || exit; done",
              folder.path())
            .status == 0);

  const auto sort_file = [&](const std::string& content) {
    gpulab::write_file(folder.path() / "in.txt", content);
    return shell(
               "echo kept > out.txt; ./bitonic in.txt out.txt 2> said.txt || cat said.txt; cat "
               "out.txt",
               folder.path())
        .output;
  };
  for (const char* saved : {"3\n-1\n2\n", "\uFEFF3\r\n-1\r\n\r\n2", "3\r-1\r2\r",
                            " +3 \n\t-1\n002\n\n", "\"3\";;\n\"-1\";;\n;;\n\"2\";;\n"}) {
    CHECK(sort_file(saved) == "-1\n2\n3\n");
  }
  CHECK(sort_file("").empty());
  CHECK_THAT(sort_file("1\n2147483648\n"),
             says("in.txt:2: \"2147483648\" is not one 32-bit integer") && says("kept"));
  CHECK_THAT(sort_file("1\n1,234\n"), says("in.txt:2: \"1,234\""));
  CHECK_THAT(sort_file("keys\n1\n"), says("no heading"));
  CHECK_THAT(sort_file(std::string("\xFF\xFE"
                                   "1\0\n\0",
                                   6)),
             says("UTF-16"));
}

TEST_CASE("The picture steps through the network, and opens at the first wrong step",
          "[bitonic][slow]") {
  using gpulab::testing::StudentFolder;
  if (gpulab::testing::skips_without("chromium")) return;
  CHECK(StudentFolder("bitonic", "openmp/naive")
            .in_browser(R"(
    $('#player button').click();
    await sleep(4500);
    const heights = all('#bars rect').map(bar => +bar.getAttribute('height'));
    return [$('output').textContent, all('#network path').length, all('.wrong').length, heights.every((height, i) => i === 0 || height > heights[i - 1])];
  )",
                        "--case n=8") == "step 6 of 6: k = 8, j = 1,24,0,true");
  CHECK_THAT(StudentFolder("bitonic", "mistakes/openmp_ignores_steps")
                 .in_browser("return [$('output').textContent, $('#about').textContent]"),
             says("the input,") && says("keys are not where the network puts them"));
}

}  // namespace bitonic

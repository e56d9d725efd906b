// The checker against values worked out independently, the students' program, and the picture.
#include <numeric>

#include "checker.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace pi {
namespace {

using gpulab::plugin::Array;
using gpulab::protocol::Profile;
using gpulab::testing::says;
using gpulab::testing::StudentFolder;
using Hits = std::vector<std::uint32_t>;

Arrays answer(const Hits& counts, std::optional<std::uint64_t> total = {}) {
  return {{"block_hits", Array::of(counts)},
          {"total_hits", Array::scalar(total.value_or(
                             std::accumulate(counts.begin(), counts.end(), std::uint64_t{0})))}};
}

// Of threads `first` to `end` of each block.
Hits counts_of(const Draw& draw, std::uint32_t first, std::uint32_t end) {
  Hits counts(draw.blocks);
  for (std::uint32_t block = 0; block < draw.blocks; ++block) {
    counts[block] = draw.hits((block * draw.threads) + first, end - first);
  }
  return counts;
}

std::string feedback_on(const Draw& draw, const Arrays& outputs) {
  CountProblem problem(draw);
  const auto mismatch = problem.check(outputs);
  return mismatch ? *mismatch + " " + problem.diagnose(outputs, {}).message : "right";
}

}  // namespace

TEST_CASE("Philox gives its published words for a zero counter and key", "[pi]") {
  const lab::Counter words = lab::philox({}, 0);
  CHECK(Hits{words.c0, words.c1, words.c2, words.c3} ==
        Hits{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
}

TEST_CASE("Known counts pass, and fail if one is off by one", "[pi]") {
  auto [shape, counts] =
      GENERATE(table<const char*, Hits>({{"seed=0,blocks=1,threads=1,points=8", {7}},
                                         {"seed=1,blocks=2,threads=4,points=5", {15, 19}},
                                         {"seed=42,blocks=3,threads=100,points=7", {552, 519, 559}},
                                         {"seed=81985529216486895,blocks=4,threads=256,points=1000",
                                          {201435, 201048, 200828, 200790}}}));
  const auto problem = gpulab::testing::problem_of(gpulab_make_problem, "pi", shape);
  CHECK_FALSE(problem->check(answer(counts)));
  CHECK_THAT(problem->check(answer(counts, 1)).value_or(""), says("total_hits is 1"));
  --counts.back();
  CHECK_THAT(problem->check(answer(counts)).value_or(""), says("1 too few"));
}

TEST_CASE("Of a huge draw, a skipped block is caught wherever it is", "[pi]") {
  const Draw draw{2011, 1100, 128, 128};
  const Hits right = counts_of(draw, 0, draw.threads);
  CHECK(feedback_on(draw, answer(right)) == "right");
  for (const std::uint32_t block : {0U, 1U, 537U, 1099U}) {
    Hits counts = right;
    counts[block] = 0;
    CHECK_THAT(feedback_on(draw, answer(counts)),
               says("block " + std::to_string(block) + " has 0 hits") && says("checked"));
  }
}

TEST_CASE("A wrong count is traced to the threads that are missing", "[pi]") {
  const Draw draw{42, 3, 100, 7};
  CHECK_THAT(feedback_on(draw, answer(counts_of(draw, 0, 99))),
             says("block 0 has") && says("but should have 552") &&
                 says("One thread's count is missing: that of thread 99"));
  CHECK_THAT(feedback_on(draw, answer(counts_of(draw, 1, 100))), says("that of thread 0"));
  CHECK_THAT(feedback_on(draw, answer(counts_of(draw, 0, 64))), says("first 64 of its 100"));
  CHECK_THAT(feedback_on(draw, answer(counts_of(draw, 0, 1))), says("thread 0 alone"));
  CHECK_THAT(feedback_on(draw, answer(counts_of(draw, 10, 60))),
             says("some 50 of its 100") || says("some 49 of") || says("some 51 of"));
  CHECK_THAT(feedback_on(draw, answer({552, 519, 559}, 1071)), says("first 2 blocks only"));
  CHECK_THAT(diagnose_total(Hits{0xF0000000, 0xF0000000}, 0xE0000000).message, says("low 32 bits"));
}

TEST_CASE("A kernel whose threads never meet has no reduction, whatever it writes", "[pi]") {
  const Draw draw{1, 8, 256, 14};
  Profile counted{.kernels = {{.counts = {.global_writes = 8}}}};
  CHECK(object_to_reduction(draw, counted));
  counted.kernels[0].counts.warp_exchanges = 320;
  CHECK_FALSE(object_to_reduction(draw, counted));
}

TEST_CASE("A started folder, once solved, gives the counts in its data", "[pi]") {
  const StudentFolder folder("pi", "openmp/handout");
  CHECK(folder
            .run("make && for f in small large; do ./pi data/$f.txt out.txt && cmp out.txt "
                 "data/$f.hits.txt || exit; done")
            .status == 0);
  CHECK_THAT(gpulab::read_file(folder.path() / "out.txt"),
             says("210838556 of 268435456") && says("blocks 823397 823619"));
  CHECK_THAT(folder.run("echo 1 1 1025 1 > in.txt; ./pi in.txt").output,
             says("in.txt:1: these sizes are outside"));
  CHECK_THAT(folder.run("echo 1 -1 1 1 > in.txt; ./pi in.txt").output,
             says("\"-1\" is not a whole number"));
}

TEST_CASE("The picture shows the estimate in its band, and names wrong blocks", "[pi][slow]") {
  if (gpulab::testing::skips_without("chromium")) return;
  CHECK(StudentFolder("pi", "openmp/handout")
            .in_browser(R"(
    const end = [...$('.own').points].at(-1);
    return [all('.band').length, $('.band').isPointInFill(new DOMPoint(end.x - 1, end.y)), $('output').textContent];
  )",
                        "--case seed=81985529216486895,blocks=4,threads=256,points=1000") ==
        "2,true,1,024,000 points: 3.14102, off by 0.4σ");
  CHECK_THAT(StudentFolder("pi", "mistakes/openmp_same_points_in_every_block")
                 .in_browser("return $('#wrong').textContent"),
             says("wrong: 1, 2, "));
}

}  // namespace pi

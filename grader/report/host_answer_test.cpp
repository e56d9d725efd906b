#include "report/host_answer.hpp"

#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "testing/catch.hpp"

namespace gpulab::report {
namespace {

using nlohmann::json;

// 40 of 80 firm marks, and all 20 provisional ones.
Result half_right(Status status = Status::graded) {
  Result result{.marks = {status,
                          {},
                          100,
                          {{Stage::correctness, 30, 70},
                           {Stage::safety, 10, 10},
                           {Stage::performance, 20, 20, "estimated", {}, 0, 0}}}};
  if (status == Status::graded) result.marks.score = 60;
  result.observed.findings = {{.code = FindingCode::crash,
                               .message = "It crashed.",
                               .output = R"({"scores":{"Correctness":70}})"}};
  result.observed.skipped = {
      {{.shape = course::Shape("n=31337"), .secret = true}, SkipReason::too_large_for_cpu}};
  return result;
}

}  // namespace

TEST_CASE("A host's score leaves provisional marks out, unless the course opts in", "[report]") {
  const json firm = json::parse(answer_for_host(half_right(), {.points = 10}));
  CHECK(firm["score"] == 5);
  CHECK(firm["tests"].size() == 2);
  CHECK(json::parse(answer_for_host(half_right(), {.provisional = true}))["score"] == 60);
  CHECK(json::parse(answer_for_host(half_right(), {Host::prairielearn}))["score"] == 0.5);
  CHECK(lines_of(answer_for_host(half_right(), {Host::autolab})).back() ==
        R"({"scores":{"Correctness":30.0,"Safety":10.0,"Performance":10.0},"scoreboard":[50.0]})");
}

TEST_CASE("No host is given a number for a review or a failure, or a hidden case", "[report]") {
  const Result result = half_right(GENERATE(Status::needs_review, Status::grader_error));
  const json gradescope = json::parse(answer_for_host(result, {}));
  CHECK_FALSE((gradescope.contains("score") || gradescope.contains("tests")));
  CHECK_THAT(gradescope["output"].get<std::string>(),
             testing::says("No score") && !testing::says("31337"));
  const json prairielearn = json::parse(answer_for_host(result, {Host::prairielearn}));
  CHECK(prairielearn["gradable"] == false);
  CHECK_FALSE(prairielearn.contains("score"));
  CHECK(lines_of(answer_for_host(result, {Host::autolab})).back() ==
        R"({"scores":{"Correctness":null,"Safety":null,"Performance":null}})");
}

TEST_CASE("Gradescope's score is out of the autograder's own question", "[report]") {
  const auto points = [](const std::string& outline) {
    const TemporaryFolder folder;
    write_file(folder.path() / "m.json",
               R"({"assignment": {"total_points": "50.0", "outline": )" + outline + "}}");
    return points_in_metadata(folder.path() / "m.json");
  };
  CHECK(points(R"([{"type": "FreeResponseQuestion", "title": "Write-up", "weight": "20.0"},
                   {"type": "ProgrammingQuestion", "title": "Code", "weight": "30.0"}])") == 30);
  CHECK(points("null") == 50);
  CHECK_THROWS_WITH(points(R"([{"weight": 20}, {"weight": 30}])"),
                    testing::says("no question for the autograder"));
}

}  // namespace gpulab::report

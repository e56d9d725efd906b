#include "server/leaderboard.hpp"

#include "testing/catch.hpp"

namespace gpulab::server {
namespace {

// The hand-out reference takes 2 ms.
model::Result timed_at(double ratio) {
  model::Result result{.assignment = "pi", .backend_title = "CUDA"};
  result.marks.sections.push_back({.stage = model::Stage::performance, .score = 20});
  result.observed.speed = model::Speed{
      .handout = {model::MedianInterval::exactly(0.002), model::MedianInterval::exactly(ratio)},
      .naive_over_handout = 50};
  return result;
}

}  // namespace

TEST_CASE("The leaderboard has the top few and one's neighbours, under aliases", "[server]") {
  const TemporaryFolder term;
  Database database(term.path());
  const Accounts accounts(database);
  for (int i = 1; i <= 20; ++i)
    record_time(database, "student" + std::to_string(i), timed_at(i + 0.5));
  record_time(database, "student12", timed_at(40));  // The best time stays.
  model::Result estimated = timed_at(0.1);
  estimated.marks.sections[0].provisional = model::Message("estimated");
  record_time(database, "student12", estimated);
  model::Result wrong = timed_at(0.1);
  wrong.observed.cases.push_back({{}, model::FindingCode::wrong_answer});
  record_time(database, "student12", wrong);

  const Json rows = leaderboards(database, accounts, "pi", {"student12"}).at(0).at("rows");
  std::vector<int> places;
  for (const Json& row : rows) places.push_back(row.value("place", 0));
  CHECK(places == std::vector{0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 0});
  CHECK((rows[8]["name"] == "You" && rows[8]["time"] == "25.0 ms"));
  CHECK_THAT(rows.dump(), !testing::says("student"));
  CHECK_THAT(leaderboards(database, accounts, "pi", {"sam", true}).dump(),
             testing::says("student1"));
}

}  // namespace gpulab::server

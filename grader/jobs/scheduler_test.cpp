// The scheduler with a fake executor, which grades nothing, and the keys of results.
#include "jobs/scheduler.hpp"

#include "model/json.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::jobs {
namespace {

class FakeExecutor : public Executor {
 public:
  // Says whether a job gets its result in a round. Rounds count from 1.
  using Rule = std::function<bool(const std::string& submission, int round)>;

  explicit FakeExecutor(Rule finishes) : finishes_(std::move(finishes)) {}

  void run(const Round& round) override {
    retries.push_back(round.is_retry);
    for (const Job* job : round.unfinished()) {
      offered += job->key.submission;
      if (finishes_(job->key.submission, static_cast<int>(retries.size())))
        round.finish(*job, {.assignment = "double"});
    }
  }

  std::string offered;        // Each job's letter, each time that it was offered.
  std::vector<bool> retries;  // By round.

 private:
  Rule finishes_;
};

bool always(const std::string& /*submission*/, int /*round*/) { return true; }

struct ThreeJobs {
  TemporaryFolder folder;
  Store store{folder.path()};
  std::vector<Job> jobs{{.key = {"a"}}, {.key = {"b"}}, {.key = {"c"}}};
  Scheduler scheduler{testing::host()};

  void run(Executor& executor) const { scheduler.grade_into(store, jobs, executor); }
  [[nodiscard]] std::string stored() const {
    std::string letters;
    for (const Job& job : jobs) letters += store.has_result(job.key) ? job.key.submission : "";
    return letters;
  }
};

Key key_in(const testing::CommandFixture& fixture, const std::string& secret = "a secret") {
  const course::Course course(fixture.path() / "course", Installation::beside_this_program());
  execution::LabBuilders builders(testing::host(), course, course.assignment("double"));
  return KeyMaker(builders, {.secret_seeds = model::secret_seeds(builders.assignment(), secret)},
                  KeyMaker::Place::here)
      .key_for("work", &course.backend("openmp"));
}

}  // namespace

TEST_CASE("A job whose result is stored is not graded again", "[scheduler]") {
  const ThreeJobs three;
  three.store.save(three.jobs[1].key, {}, {});
  FakeExecutor first(always);
  three.run(first);
  CHECK(first.offered == "ac");
  CHECK(three.stored() == "abc");

  FakeExecutor second(always);
  three.run(second);
  CHECK(second.retries.empty());
}

TEST_CASE("Only a lost job is tried again", "[scheduler]") {
  const ThreeJobs three;
  FakeExecutor executor([](const std::string& job, int round) { return job != "b" || round == 3; });
  three.run(executor);
  CHECK(executor.offered == "abcbb");
  CHECK(executor.retries == std::vector{false, true, true});
  CHECK(three.stored() == "abc");
}

TEST_CASE("A job that is always lost is given up, and costs the others nothing", "[scheduler]") {
  const ThreeJobs three;
  FakeExecutor executor([](const std::string& job, int) { return job != "b"; });
  three.run(executor);
  CHECK(executor.offered == "abcbbb");
  CHECK(three.stored() == "ac");
}

TEST_CASE("A result that another process saves counts", "[scheduler]") {
  const ThreeJobs three;
  FakeExecutor executor([&](const std::string& job, int) {
    Store(three.folder.path()).save({job}, {}, {});
    return false;
  });
  three.run(executor);
  CHECK(executor.offered == "abc");
}

TEST_CASE("Several processes can keep one submission at the same time", "[scheduler]") {
  submission::Submission work;
  for (int i = 0; i < 200; ++i) work.files[std::to_string(i) + ".cpp"] = "int unused;";
  const TemporaryFolder folder;
  const Store store(folder.path());
  std::array<std::string, 8> keys;
  parallel_for(keys.size(), keys.size(), [&](std::size_t i) {
    keys.at(i) = store.keep(work, [](const fs::path&) { throw std::logic_error("set aside"); });
  });
  for (const std::string& key : keys) CHECK(store.submission(key).files == work.files);
}

TEST_CASE("Cancelling keeps the results so far, and starts nothing more", "[scheduler]") {
  ThreeJobs three;
  FakeExecutor executor([&](const std::string& job, int) {
    three.scheduler.cancel();
    return job == "a";
  });
  CHECK_THROWS_AS(three.run(executor), Cancelled);
  CHECK(executor.retries.size() == 1);
  CHECK(three.stored() == "a");
  CHECK_THROWS_AS(three.scheduler.grade({testing::course_folder(), "double"}), Cancelled);
}

TEST_CASE("The scheduler says how far it has got", "[scheduler]") {
  const ThreeJobs three;
  std::vector<std::string> told;
  execution::HostContext host = testing::host();
  host.progress = [&](std::string_view text) { told.emplace_back(text); };
  FakeExecutor executor(always);
  Scheduler(host).grade_into(three.store, three.jobs, executor);
  REQUIRE(told.size() == 4);
  CHECK(told.front() == "Graded 0 of 3");
  CHECK(told.back() == "Graded 3 of 3");
}

TEST_CASE("A request that has been through JSON gives the same result", "[scheduler]") {
  const course::Assignment lab = testing::small_course().assignment("double");
  const std::string source = testing::solution("// \xFF is not UTF-8.\nif (n % 2 == 0) " +
                                               std::string(testing::do_the_work));
  const model::GradeRequest request{
      testing::course_folder(),
      lab.id,
      submission::clean_submission("work", {{"solution.cpp", source}}, {}),
      {.secret_seeds = testing::seeds_of(lab),
       .timing = model::Timing::none,
       .only = model::Stage::correctness}};
  const auto sent =
      model::decode<model::GradeRequest>(model::Json::parse(model::dump(model::encode(request))));
  CHECK(sent.submission.files == request.submission.files);

  const std::vector<model::Result> results = Scheduler(testing::host()).grade({request, sent});
  CHECK(testing::codes_of(results[0]) == std::vector<std::string>{"wrong-answer"});
  const model::Json written = model::encode(results[0]);
  CHECK(model::encode(results[1]) == written);
  auto read = model::decode<model::Result>(written);
  read.submission.files = request.submission.files;  // A result has only its sources' names.
  CHECK(model::encode(read) == written);
}

TEST_CASE("A result's key changes only with what can change the result", "[scheduler]") {
  const testing::CommandFixture fixture;
  const Key key = key_in(fixture);
  CHECK(key.grader == "rules " + std::to_string(grading_rules_version));
  CHECK(key_in(fixture, "another secret") != key);

  fixture.edit(testing::manifest, R"(marks="30")", R"(marks="35")");
  fixture.edit(testing::manifest, "</assignment>",
               R"(<milestone title="All" groups="basic odd"/></assignment>)");
  CHECK(key_in(fixture) == key);
  fixture.edit(testing::manifest, "n=5001", "n=5003");
  CHECK(key_in(fixture).assignment != key.assignment);
}

}  // namespace gpulab::jobs

#include "server/fair_queue.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <utility>

#include "testing/catch.hpp"

namespace gpulab::server {
namespace {

using namespace std::chrono_literals;

// Runs the queue with one worker, and a clock that each job moves on.
class OneWorker {
 public:
  FairQueue queue{1};

  void add(const std::string& id, const std::string& owner, JobKind kind = JobKind::submission) {
    queue.add({id, kind, owner});
  }
  std::string start() { return queue.start_next(now_).value_or(QueuedJob{}).id; }
  void finish(const std::string& id, std::chrono::seconds taken = 10s) {
    queue.finish(id, now_ += taken);
  }
  std::string run_next(std::chrono::seconds taken = 10s) {
    std::string id = start();
    finish(id, taken);
    return id;
  }

 private:
  FairQueue::Clock::time_point now_ = FairQueue::Clock::time_point(1h);
};

}  // namespace

TEST_CASE("One student's 100 jobs hold another's check up for one job at most", "[server]") {
  OneWorker worker;
  for (int i = 0; i < 100; ++i) worker.add("flood" + std::to_string(i), "ana");
  const std::string running = worker.start();
  worker.add("check", "bo", JobKind::check);
  CHECK(worker.queue.position_of("check") == 1);
  worker.finish(running);
  CHECK(worker.run_next() == "check");
  CHECK(worker.run_next() == "flood1");
}

TEST_CASE("The student who has used the least time lately goes first", "[server]") {
  OneWorker worker;
  const auto run_for = [&](const std::string& owner, std::chrono::seconds taken) {
    worker.add("earlier", owner);
    worker.run_next(taken);
  };
  run_for("ana", 100s);
  run_for("bo", 10s);
  worker.add("a", "ana");
  worker.add("b", "bo");
  CHECK(worker.run_next(1s) == "b");
  CHECK(worker.run_next(1s) == "a");

  run_for("cy", 5h);  // By now the 100 s count for less than a new 10 s.
  run_for("bo", 10s);
  worker.add("b", "bo");
  worker.add("a", "ana");
  CHECK(worker.run_next() == "a");
}

TEST_CASE("A newcomer's check goes before other newcomers' submissions", "[server]") {
  OneWorker worker;
  worker.add("submission", "ana");
  worker.add("check", "bo", JobKind::check);
  CHECK(worker.run_next() == "check");
}

TEST_CASE("Full gradings wait for students' jobs, but still advance", "[server]") {
  OneWorker worker;
  worker.add("marking", "marking", JobKind::marking);
  for (int i = 0; i < 30; ++i) worker.add(std::to_string(i), "s" + std::to_string(i));
  int before = 0;
  while (worker.run_next() != "marking") ++before;
  CHECK(before == 8);
}

TEST_CASE("Every job runs once, a student's submissions in order, and one worker stays free",
          "[server]") {
  std::mt19937 random(GENERATE(1U, 2U, 3U, 4U));
  constexpr unsigned workers = 3;
  FairQueue queue(workers);
  FairQueue::Clock::time_point now;
  std::map<std::string, int> last_started;
  int added = 0;
  int started = 0;
  while (added < 200 || !queue.waiting().empty()) {
    now += std::chrono::seconds(random() % 20);
    if (added < 200 && random() % 2 == 0) {
      const auto owner = random() % 9;
      queue.add({std::to_string(++added), owner < 3 ? JobKind::marking : JobKind::submission,
                 std::to_string(owner)});
    }
    std::vector<QueuedJob> running = queue.running();
    if (running.size() == workers || (!running.empty() && random() % 3 == 0))
      queue.finish(running[random() % running.size()].id, now);
    if (const auto job = queue.start_next(now)) {
      ++started;
      REQUIRE(std::exchange(last_started[job->owner], std::stoi(job->id)) < std::stoi(job->id));
    }
    running = queue.running();
    std::set<std::string> owners;
    for (const QueuedJob& job : running) REQUIRE(owners.insert(job.owner).second);
    REQUIRE(std::ranges::count(running, JobKind::marking, &QueuedJob::kind) < workers);
  }
  CHECK(started == 200);
}

}  // namespace gpulab::server

#include "cli/public_check.hpp"

#include <fmt/format.h>

#include <iostream>

#include "jobs/intake_checks.hpp"
#include "model/json.hpp"
#include "report/changes.hpp"
#include "support/hash.hpp"

namespace gpulab::cli {
namespace {

struct LastCheck {
  std::string key;
  model::Result result;
};

// A digest of everything that the report depends on. Nothing if there is no program to run, because
// saying so again is just as quick.
std::optional<std::string> key_of_check(jobs::Scheduler& scheduler,
                                        const model::GradeRequest& request) {
  execution::LabBuilders& builders =
      scheduler.this_host().builders_for(request.course, request.assignment);
  const course::Backend* backend = jobs::backend_for(builders.course(), builders.assignment(),
                                                     request.submission, request.options);
  if (backend == nullptr) return std::nullopt;
  const jobs::Key key = jobs::KeyMaker(builders, request.options, jobs::KeyMaker::Place::here)
                            .key_for(jobs::key_of(request.submission), backend);
  // The kept result has its marks and its messages' keys, so it depends on the rubric and on this
  // very program too.
  return digest(fmt::format(
      "{} {} {} {} {} {}", key.name(), read_file(builders.assignment().folder / "assignment.xml"),
      digest(read_file(scheduler.host().installation.program())), request.options.check_command,
      name_of(request.options.extra), name_of(scheduler.host().sandbox.isolation())));
}

std::optional<LastCheck> read_last_check(const fs::path& file) try {
  const model::Json json = model::Json::parse(read_file(file));
  return LastCheck{json.at("key"), model::decode<model::Result>(json.at("result"))};
} catch (const std::exception&) {
  return std::nullopt;  // There has been no check yet, or the cache is damaged.
}

}  // namespace

model::Result check_own_work(const Invocation& invocation, const course::Course& course,
                             const OwnWork& work, const submission::Submission& sources) {
  jobs::Scheduler scheduler = invocation.scheduler(Code::own, {}, course.root());
  const model::GradeRequest request{course.root(), work.assignment.id, sources, work.options};
  if (work.options.is_replay()) {
    model::Result result = scheduler.grade(request);
    invocation.deliver(result);
    return result;
  }

  const fs::path file =
      scheduler.host().cache / ("check-" + digest(fs::weakly_canonical(work.folder).string()));
  const std::optional<std::string> key = key_of_check(scheduler, request);
  std::optional<LastCheck> last = read_last_check(file);
  if (last && last->key == key && !invocation.option("again")) {
    last->result.submission = sources;
    invocation.deliver(last->result);
    std::cerr << "Nothing has changed, so that is the last check's report. `gpulab check --again` "
                 "runs the check again.\n";
    return last->result;
  }

  model::Result result = scheduler.grade(request);
  // A result that ran no test case is no baseline, so the next check is compared with the one
  // before.
  const bool ran_cases = !result.observed.cases.empty() && !result.observed.grader_error;
  if (last && ran_cases && !last->result.observed.cases.empty() &&
      last->result.assignment == result.assignment) {
    result.since_last_check = report::changes_between(last->result, result);
  }
  invocation.deliver(result);
  if (ran_cases) {
    const bool can_be_reused = key && !result.observed.machine_was_busy;
    replace_private_file(
        file, model::dump({{"key", can_be_reused ? *key : ""}, {"result", model::encode(result)}}));
  }
  return result;
}

}  // namespace gpulab::cli

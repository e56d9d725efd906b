#include "cli/public_check.hpp"

#include <fmt/format.h>

#include <iostream>

#include "classroom/store.hpp"
#include "grading/candidate.hpp"
#include "protocol/wire.hpp"
#include "support/hash.hpp"

namespace gpulab::cli {
namespace {

struct LastCheck {
  std::string key;
  Exit exit = Exit::done;
  Reports reports;

  static auto fields(auto& self) { return std::tie(self.key, self.exit, self.reports); }
};

// Nothing if there is no program to run, since saying so is as quick.
std::optional<std::string> key_of_check(const Invocation& invocation,
                                        execution::LabBuilders& builders, const OwnWork& work,
                                        const submission::Submission& sources) {
  const course::Backend* backend = classroom::backend_for(builders, sources, work.options);
  if (backend == nullptr || work.options.is_replay()) return std::nullopt;
  const classroom::Key key = classroom::Keys(builders, work.options, classroom::Keys::Place::here)
                                 .of(sources.hash(), backend);
  return digest(fmt::format(
      "{} {} {} {} {} {} {} {}", key.name(), read_file(work.assignment.folder / "assignment.xml"),
      work.options.check_command, static_cast<int>(work.options.extra),
      static_cast<int>(builders.host().sandbox.isolation()), invocation.style().colour,
      invocation.style().width, invocation.option("html").has_value()));
}

Exit exit_of(const grading::Result& result) {
  if (result.marks.status == grading::Status::grader_error) return Exit::failed;
  return result.observed.findings.empty() ? Exit::done : Exit::found_something;
}

}  // namespace

Exit check_own_work(const Invocation& invocation, const course::Course& course, const OwnWork& work,
                    submission::Submission sources) {
  execution::LabBuilders builders(invocation.host(Code::own, {}, course.root()), course,
                                  work.assignment);
  const auto key = key_of_check(invocation, builders, work, sources);
  const fs::path file =
      builders.host().cache / ("check-" + digest(fs::weakly_canonical(work.folder).string()));
  if (key && !invocation.option("again") && fs::exists(file)) {
    if (const auto last = protocol::decode<LastCheck>(read_file(file)); last && last->key == *key) {
      invocation.deliver(last->reports);
      std::cerr << "Nothing has changed, so that is the last check's report. `gpulab check "
                   "--again` runs it anew.\n";
      return last->exit;
    }
  }

  const grading::Result result =
      grading::Candidate(builders, std::move(sources), work.options).finish();
  const LastCheck made{key.value_or(""), exit_of(result), invocation.reports_of(result)};
  invocation.deliver(made.reports);
  if (key && made.exit != Exit::failed && !result.observed.machine_was_busy)
    replace_private_file(file, protocol::encode(made));
  return made.exit;
}

}  // namespace gpulab::cli

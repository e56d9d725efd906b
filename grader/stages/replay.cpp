#include "stages/replay.hpp"

#include <fmt/format.h>

#include "support/display.hpp"

namespace gpulab::stages {
namespace {

std::string arguments_for(const course::Case& test_case, const std::vector<course::Case>& earlier) {
  std::string arguments;
  for (const course::Case& one : earlier)
    arguments += "--after " + shell_quote(one.shape.text()) + " ";
  return arguments + "--case " + shell_quote(test_case.shape.text());
}

}  // namespace

bool is_hidden(const StageContext& context, const course::Case& test_case) {
  const auto makes_it_known = [&](const CaseOutcome& one) {
    return one.test_case.shape == test_case.shape && (!one.test_case.secret || one.failure);
  };
  if (test_case.has_secret_data) return true;
  return test_case.secret && !context.options.reveal &&
         std::ranges::none_of(context.earlier.cases, makes_it_known);
}

Message name_for_student(const StageContext& context, const course::Case& test_case) {
  return is_hidden(context, test_case) ? say("case.secret")
                                       : say("case", {{"shape", test_case.shape.text()}});
}

std::string shown_output(const StageContext& context, std::string_view output) {
  return excerpt(output, context.options.is_replay() ? 500 : 8);
}

std::string replay_command(const StageContext& context, const std::string& arguments) {
  return printable(context.options.check_command + " " + arguments);
}

std::string replay_stage(const StageContext& context, Stage stage) {
  return replay_command(context, "--only " + name_of(stage));
}

std::string replay_case(const StageContext& context, const course::Case& test_case,
                        const std::vector<course::Case>& earlier) {
  if (test_case.has_secret_data) return {};
  std::string arguments = arguments_for(test_case, earlier);
  if (const plugin::Seed seed = context.shown_seed(test_case); seed != execution::public_seed) {
    arguments += fmt::format(" --seed {}", static_cast<std::uint64_t>(seed));
  }
  return replay_command(context, arguments);
}

std::string replay_publicly(const StageContext& context, const course::Case& test_case,
                            const std::string& arguments,
                            const std::vector<course::Case>& earlier) {
  const auto hidden = [&](const course::Case& one) { return is_hidden(context, one); };
  if (hidden(test_case) || std::ranges::any_of(earlier, hidden)) return {};
  return replay_command(context, arguments_for(test_case, earlier) + " " + arguments);
}

Message Reproduction::remark() const {
  if (earlier.empty()) return {};
  return say("failure.needs-earlier-call",
             {{"shape", earlier.front().shape.text()}, {"several", earlier.size() > 1}});
}

std::optional<Reproduction> reproduce(
    const execution::LabBuilder& lab, const execution::Program& program, const protocol::Plan& plan,
    const std::vector<course::Case>& before, const course::Case& test_case, plugin::Seed seed,
    const std::function<bool(const execution::CaseRun&)>& shows_failure) {
  std::vector<std::vector<course::Case>> histories{{}};
  if (before.size() > 1) histories.insert(histories.end(), {{before.front()}, {before.back()}});
  if (!before.empty()) histories.push_back(before);
  for (std::vector<course::Case>& earlier : histories) {
    // The runner must end first, because `shows_failure` may run programs too.
    execution::CaseRun run = [&] {
      execution::Runner runner(lab, program, plan);
      for (const course::Case& one : earlier) (void)runner.attempt(one, seed);
      return runner.attempt(test_case, seed);
    }();
    if (shows_failure(run)) return Reproduction{std::move(earlier), std::move(run)};
  }
  return std::nullopt;
}

RunInSequence CaseSequence::run(const course::Case& test_case, plugin::Seed seed) {
  RunInSequence made{runner_.attempt(test_case, seed), before_};
  before_.push_back(test_case);
  if (!made.run.passed()) before_.clear();  // A failure ends the process.
  return made;
}

}  // namespace gpulab::stages

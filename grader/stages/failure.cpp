#include "stages/failure.hpp"

#include <cmath>
#include <csignal>

#include "stages/checkers.hpp"
#include "stages/replay.hpp"
#include "support/display.hpp"

namespace gpulab::stages {
namespace {

using protocol::Cause;
using protocol::EventKind;

struct Explanation {
  FindingCode code{};
  Message happened;
  Message advice;
};

// The advice for the message KEY is the message KEY.advice.
Explanation explanation(FindingCode code, const std::string& key, std::vector<Fact> facts = {}) {
  return {code, say(key, std::move(facts)), say(key + ".advice")};
}

Explanation explain_signal(int signal) {
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
      return explanation(FindingCode::crash, "ended.segmentation-fault");
    case SIGABRT:
      return explanation(FindingCode::crash, "ended.abort");
    case SIGFPE:
      return explanation(FindingCode::crash, "ended.division-by-zero");
    default:
      return explanation(FindingCode::crash, "ended.signal", {{"signal", signal}});
  }
}

Explanation explain_ending(const execution::StepOutcome& step, protocol::Ending ending,
                           const course::Limits& limits) {
  using enum FindingCode;
  switch (ending.cause) {
    case Cause::exited:
      return step.is_whole_run
                 ? explanation(reported_failure, "ended.failure-status", {{"status", ending.code}})
                 : explanation(crash, "ended.exit", {{"status", ending.code}});
    case Cause::signalled:
      return explain_signal(ending.code);
    case Cause::cpu_limit:
      return explanation(timeout, "ended.cpu-limit", {{"seconds", step.budget.cpu_seconds}});
    case Cause::wall_limit:
      return explanation(timeout, "ended.wall-limit", {{"seconds", step.budget.wall_seconds}});
    case Cause::memory_limit:
      return explanation(memory_limit, "ended.memory-limit", {{"mib", limits.memory_mib}});
    case Cause::output_limit:
      return explanation(output_limit, "ended.output-limit", {{"size", step.budget.output_bytes}});
    case Cause::disk_limit:
      return step.is_whole_run
                 ? explanation(output_limit, "ended.answer-too-long")
                 : explanation(output_limit, "ended.disk-limit", {{"mib", limits.disk_mib}});
    case Cause::thread_limit:
      return explanation(process_limit, "ended.thread-limit", {{"threads", limits.threads}});
    default:
      return explanation(crash, "ended.killed");
  }
}

Explanation explain(const execution::CaseRun& failed, const course::Limits& limits) {
  if (failed.saw(protocol::DefectKind::budget_exhausted))
    return explanation(FindingCode::timeout, "ended.endless-kernel");
  if (failed.step.ending) return explain_ending(failed.step, *failed.step.ending, limits);
  if (failed.step.state == protocol::CallState::device_failed)
    return explanation(FindingCode::crash, "ended.device-failed");
  if (failed.step.state == protocol::CallState::arrays_not_placed)
    return explanation(FindingCode::crash, "ended.arrays-not-placed");
  if (failed.step.returned != 0) {
    return explanation(FindingCode::reported_failure, "ended.returned-failure",
                       {{"status", failed.step.returned}});
  }
  if (failed.outputs.changed_late)
    return explanation(FindingCode::wrong_answer, "ended.late-output");
  return explanation(FindingCode::wrong_answer, "ended.wrong-answer",
                     {{"mismatch", failed.mismatch.value_or("")}});
}

std::string replay_on_public_seed(const StageContext& context, const course::Case& test_case) {
  return test_case.has_secret_data
             ? ""
             : replay_command(context, "--case " + shell_quote(test_case.shape.text()));
}

}  // namespace

FindingCode code_of(const execution::CaseRun& failed) { return explain(failed, {}).code; }

Message what_happened(const execution::CaseRun& failed, const course::Limits& limits) {
  return explain(failed, limits).happened;
}

void add_refusal(Finding& failure, const Finding& refusal) {
  if (failure.advice.key != "failure.after-call.advice") return;
  failure.message.set("refusal", refusal.message);
  failure.advice = refusal.advice;
}

Message failed_call(const protocol::Event& error, const Lines& lines) {
  return say("failure.call", {{"is_launch", contains(error.site.call, "Launch")},
                              {"call", error.site.call},
                              {"place", first_place(lines)},
                              {"error", error.text}});
}

Finding describe_failure(const execution::HostContext& host, const execution::Program& program,
                         const execution::CaseRun& failed, const course::Limits& limits,
                         Message where) {
  const auto [code, happened, advice] = explain(failed, limits);
  Finding finding{
      .code = code,
      .lines = execution::lines_of_event(host, program, failed.event(EventKind::signal)),
      .message = say("failure", {{"where", std::move(where)}, {"what", happened}}),
      .advice = advice};

  // The first thing that went wrong on the device says more than whatever followed from it.
  if (const std::vector<Finding> defects = simulator_findings(host, program, failed.log);
      !defects.empty()) {
    const Finding& first = code == FindingCode::timeout ? defects.back() : defects.front();
    finding.message.set("first_error",
                        first.code == FindingCode::timeout
                            ? first.message
                            : say("failure.after-defect", {{"defect", first.message}}));
    finding.advice = first.advice;
    finding.lines = first.lines;
    finding.thread = first.thread;
    return finding;
  }
  for (const protocol::Event& event : failed.log.trace) {
    if (event.kind != EventKind::device_error && event.kind != EventKind::machine_error) continue;
    const Lines lines = execution::lines_of_event(host, program, &event);
    finding.message.set("first_error",
                        say("failure.after-call", {{"call", failed_call(event, lines)}}));
    finding.advice = say("failure.after-call.advice");
    if (finding.lines.empty()) finding.lines = lines;
    break;
  }
  if (const std::optional<Finding> refusal = refused_launch_in(host, program, failed.log))
    add_refusal(finding, *refusal);
  return finding;
}

Finding describe_failure(const StageContext& context, const execution::CaseRun& failed, Stage stage,
                         Message where) {
  Finding finding = describe_failure(
      context.host(), context.program, failed, context.assignment().limits,
      failed.phase == protocol::Phase::setup ? say("where.setup") : std::move(where));
  finding.stage = stage;
  finding.output = shown_output(context, failed.log.output);
  return finding;
}

Message on_case(const course::Case& test_case) {
  return say("where.case", {{"case", say("case", {{"shape", test_case.shape.text()}})}});
}

Finding describe_secret_failure(const execution::CaseRun& failed, Stage stage,
                                const course::Case& test_case) {
  const std::string key = test_case.has_secret_data ? "failure.secret-data" : "failure.secret-only";
  return {
      .code = code_of(failed),
      .stage = stage,
      .message = say(key, {{"shape", test_case.shape.text()}, {"code", name_of(code_of(failed))}}),
      .advice = say(key + ".advice")};
}

Finding describe_unsupported(const StageContext& context, const course::Case& test_case) {
  const execution::CaseRun run = test_case.has_secret_data
                                     ? execution::CaseRun{}
                                     : context.run_case(test_case, execution::public_seed);
  Finding finding = describe_defect(
      context.host(), context.program,
      run.log.defect_report(protocol::DefectKind::unsupported).value_or(execution::DefectReport{}));
  finding.replay = replay_on_public_seed(context, test_case);
  return finding;
}

Finding describe_slow_run(const StageContext& context, const course::Case& test_case) {
  Message message = say("too-slow", {{"where", on_case(test_case)}});
  if (const auto& naive = test_case.naive_instructions)
    message.set("times", std::round(test_case.instruction_budget.value_or(0) / *naive));
  return {.code = FindingCode::too_slow_to_simulate,
          .effect = Effect::needs_review,
          .message = message,
          .advice = say("too-slow.advice"),
          .replay = replay_on_public_seed(context, test_case)};
}

std::string add_diagnosis(const StageContext& context, const course::Case& test_case,
                          Finding& finding) {
  execution::Runner runner(context.lab, context.program);
  int reruns_left = 200;
  const plugin::Rerun rerun = [&](const plugin::Problem& problem) -> std::optional<plugin::Arrays> {
    if (--reruns_left < 0) return std::nullopt;
    execution::CaseRun run = runner.run(problem, test_case);
    return run.step.succeeded() ? std::optional(std::move(run.outputs.arrays)) : std::nullopt;
  };

  const auto problem = context.lab.problems().make(test_case, context.shown_seed(test_case));
  const auto outputs = rerun(*problem);
  if (!outputs) return {};
  if (!problem->check(*outputs)) {
    finding.message.set("remark", say("failure.passes-alone"));
    finding.advice = say("failure.passes-alone.advice");
    finding.replay = replay_stage(context, finding.stage);
    return "does not repeat";
  }
  const plugin::Diagnosis diagnosis = problem->diagnose(*outputs, rerun);
  finding.message.set("remark", diagnosis.message);
  if (!diagnosis.advice.empty()) finding.advice = diagnosis.advice;
  return diagnosis.cause;
}

Finding not_checked(Message what, Message advice, std::string replay) {
  return {.code = FindingCode::not_checked,
          .effect = Effect::needs_review,
          .message = say("not-checked", {{"what", std::move(what)}}),
          .advice = std::move(advice),
          .replay = std::move(replay)};
}

Finding report_missing(const StageContext& context, Stage stage, Message what) {
  return {.code = FindingCode::report_missing,
          .effect = Effect::needs_review,
          .message = say("report-missing", {{"what", std::move(what)}}),
          .advice = say("report-missing.advice"),
          .replay = replay_stage(context, stage)};
}

}  // namespace gpulab::stages

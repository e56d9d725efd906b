#include "grading/failure.hpp"

#include <fmt/format.h>

#include <csignal>

#include "grading/defects.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

using protocol::Cause;
using protocol::EventKind;

struct Account {
  std::string code;
  std::string happened;
  std::string advice;
};

Account account_of_signal(int signal) {
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
      return {"crash", "the program crashed with a segmentation fault.",
              "It touched memory that is not its own. Look for an index past the end of an array, "
              "a null pointer, a device pointer used on the host, or a large array on the stack."};
    case SIGABRT:
      return {"crash", "the program aborted.",
              "A failed assert, an exception that nothing caught and a damaged heap all end so. "
              "Its output usually says which."};
    case SIGFPE:
      return {"crash", "the program crashed dividing an integer by zero.",
              "Check every / and %, on the smallest inputs too."};
    default:
      return {"crash", fmt::format("the program was ended by signal {}.", signal),
              "One cause is a function that should return a value and runs off its end."};
  }
}

Account account_of_ending(const execution::StepOutcome& step, protocol::Ending ending,
                          const course::Limits& limits) {
  switch (ending.cause) {
    case Cause::exited:
      if (step.is_whole_run) {
        return {
            "reported-failure",
            fmt::format("the program exited with status {}, which means that it failed.",
                        ending.code),
            "Return 0 from main when the work is done. If an error check fired, its message names "
            "the call that failed."};
      }
      return {"crash",
              fmt::format("the program exited with status {} in place of returning.", ending.code),
              "If one of your own error checks ended it, its message names the call that failed."};
    case Cause::signalled:
      return account_of_signal(ending.code);
    case Cause::cpu_limit:
      return {"timeout",
              fmt::format("the program was still working after {:g} s of processor time.",
                          step.budget.cpu_seconds),
              "Look for a loop whose condition never turns false, such as an unsigned counter "
              "tested with >= 0, or a stride that stays the same. If the loops do end, they do too "
              "much work for an input of this size."};
    case Cause::wall_limit:
      return {
          "timeout",
          fmt::format("the program was still waiting after {:g} s.", step.budget.wall_seconds),
          "Look for a deadlock, such as a barrier that only some threads reach, or for a sleep."};
    case Cause::memory_limit:
      return {"memory-limit",
              fmt::format("the program used more than {:g} MiB of host memory.", limits.memory_mib),
              "Check the sizes that you allocate, and free what a loop allocates."};
    case Cause::output_limit:
      return {"output-limit",
              fmt::format("the program printed more than {}.", in_bytes(step.budget.output_bytes)),
              "Remove the printing that you used for debugging."};
    case Cause::disk_limit:
      if (step.is_whole_run) {
        return {
            "output-limit", "the program wrote far more than the answer takes.",
            "Write only the files that the hand-out asks for, and only what it asks for in them."};
      }
      return {"output-limit",
              fmt::format("the program wrote more files than fit in {:g} MiB.", limits.disk_mib),
              "A solution needs to write no files."};
    case Cause::thread_limit:
      return {"process-limit",
              fmt::format("the program ran more than {:g} threads and processes at once.",
                          limits.threads),
              "Use about as many threads as there are cores."};
    default:
      return {"crash", "the program was killed.",
              "A machine that runs out of memory does that. Check the sizes that you allocate."};
  }
}

Account account_of(const execution::CaseRun& failed, const course::Limits& limits) {
  if (failed.saw(protocol::DefectKind::budget_exhausted)) {
    return {"timeout", "a kernel did not end.",
            "Look for a loop whose condition never turns false."};
  }
  if (failed.step.ending) return account_of_ending(failed.step, *failed.step.ending, limits);
  if (failed.step.returned != 0) {
    return {
        "reported-failure",
        fmt::format("your function returned {}, which means that it failed.", failed.step.returned),
        "Return 0 when the work is done. If an error check fired, its message names the call that "
        "failed."};
  }
  if (failed.outputs.changed_late) {
    return {"wrong-answer", "the output was still being written after your function had returned.",
            "Wait for every stream, queue and thread before you return."};
  }
  return {"wrong-answer", printable(failed.mismatch.value_or("")),
          "Replay the case, and compare your output with the expected one at that place."};
}

}  // namespace

std::string code_of(const execution::CaseRun& failed) { return account_of(failed, {}).code; }

std::string what_happened(const execution::CaseRun& failed, const course::Limits& limits) {
  return account_of(failed, limits).happened;
}

std::string failed_call_in_words(const protocol::Event& error, const Lines& lines) {
  return printable(fmt::format("{}{} failed with {}",
                               contains(error.site.call, "Launch") ? "the launch" : error.site.call,
                               lines.empty() ? "" : " at " + lines.front().text(), error.text));
}

Finding describe_failure(const execution::HostContext& host, const execution::Program& program,
                         const execution::CaseRun& failed, const course::Limits& limits,
                         const std::string& where) {
  const Account account = account_of(failed, limits);
  Finding finding{
      .code = account.code,
      .lines = execution::lines_of_event(host, program, failed.event(EventKind::signal)),
      .message = fmt::format("{}, {}", where, account.happened),
      .advice = account.advice};

  // The first thing that went wrong on the device is a better lead than whatever followed from it.
  if (const std::vector<Finding> leads = simulator_findings(host, program, failed.log);
      !leads.empty()) {
    const Finding& lead = account.code == "timeout" ? leads.back() : leads.front();
    finding.message += (lead.code == "timeout" ? " " : " Before that: ") + lead.message;
    finding.advice = lead.advice;
    finding.lines = lead.lines;
    finding.thread = lead.thread;
    return finding;
  }
  for (const protocol::Event& event : failed.log.trace) {
    if (event.kind != EventKind::device_error && event.kind != EventKind::machine_error) continue;
    const Lines lines = execution::lines_of_event(host, program, &event);
    finding.message += fmt::format(" Before that, {}.", failed_call_in_words(event, lines));
    finding.advice =
        "Start with that error. It comes from the call's own arguments or, if the call waits for "
        "the device, from a kernel that ran before it.";
    if (finding.lines.empty()) finding.lines = lines;
    break;
  }
  return finding;
}

Finding describe_failure(const Exam& exam, const execution::CaseRun& failed, Stage stage,
                         const std::string& where) {
  Finding finding =
      describe_failure(exam.builder.host(), exam.program, failed, exam.builder.assignment().limits,
                       failed.phase == protocol::Phase::setup ? "In setup()" : where);
  finding.stage = stage;
  finding.output = exam.shown(failed.log.output);
  return finding;
}

Finding describe_unsupported(const Exam& exam, const course::Case& test_case) {
  const execution::DefectReport unknown{{.detail = "something that a secret input leads to"}};
  Finding finding = describe_defect(exam.builder.host(), exam.program,
                                    exam.attempt_afresh(test_case, execution::public_seed)
                                        .log.defect_report(protocol::DefectKind::unsupported)
                                        .value_or(unknown));
  finding.replay = exam.replay("--case " + shell_quote(test_case.shape.text()));
  return finding;
}

Finding describe_slow_run(const Exam& exam, const course::Case& test_case) {
  const std::string reference =
      test_case.naive_instructions
          ? fmt::format(" after {:.0f} times the work of the course's simplest solution",
                        test_case.instruction_budget.value_or(0) / *test_case.naive_instructions)
          : "";
  return {.code = too_slow_code,
          .effect = Effect::needs_review,
          .message = printable(
              fmt::format("On {}, the simulator stopped your kernels{}. They may be slow, or they "
                          "may never end, so a person will decide the mark.",
                          test_case.shape.text(), reference)),
          .advice =
              "Look for a loop that never ends on large inputs, such as one with a 16-bit counter. "
              "If every loop ends, do less work for each element.",
          .replay = exam.replay("--case " + shell_quote(test_case.shape.text()))};
}

Finding describe_secret_failure(const execution::CaseRun& failed, Stage stage,
                                const course::Case& test_case) {
  return {
      .code = code_of(failed),
      .stage = stage,
      .message = fmt::format(
          "A secret input of the shape {} failed, though the public input of that shape passes.",
          test_case.shape.text()),
      .advice =
          "The bug depends on the values, on timing or on earlier calls. Look for a race, memory "
          "that is read before it is written, and state that is kept between calls."};
}

std::string add_diagnosis(const Exam& exam, const course::Case& test_case, Finding& finding) {
  const auto lock = exam.builder.host().lock_machine(sandbox::Use::shared);
  execution::Runner runner(exam.builder, exam.program);
  int reruns_left = 200;
  const plugin::Rerun rerun = [&](const plugin::Problem& problem) -> std::optional<plugin::Arrays> {
    if (--reruns_left < 0) return std::nullopt;
    execution::CaseRun attempt = runner.run(problem, test_case);
    return attempt.step.succeeded() ? std::optional(std::move(attempt.outputs.arrays))
                                    : std::nullopt;
  };
  const auto problem = exam.builder.problems().make(test_case, exam.shown_seed(test_case));
  const auto outputs = rerun(*problem);
  if (!outputs) return {};
  if (!problem->check(*outputs)) {
    finding.message += " Run again by itself, this case passed.";
    finding.advice =
        "The bug depends on timing or on earlier calls. Look for a race, and for state that is "
        "kept between calls.";
    finding.replay = exam.replay("--only " + name_of(finding.stage));
    return "does not repeat";
  }
  const plugin::Diagnosis diagnosis = problem->diagnose(*outputs, rerun);
  if (!diagnosis.message.empty()) finding.message += " " + printable(diagnosis.message);
  if (!diagnosis.advice.empty()) finding.advice = printable(diagnosis.advice);
  return diagnosis.cause;
}

}  // namespace gpulab::grading

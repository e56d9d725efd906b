// Explains a run that failed, and a check that could not be made.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// If a failed call is what explains the failure, this says why the launch was refused.
void add_refusal(Finding& failure, const Finding& refusal);

FindingCode code_of(const execution::CaseRun& failed);
// The end of a sentence: "the program crashed with a segmentation fault."
Message what_happened(const execution::CaseRun& failed, const course::Limits& limits);
// "cudaMemcpy at solution.cu:12 failed with cudaErrorInvalidValue"
Message failed_call(const protocol::Event& error, const Lines& lines);

// The finding for a failed run of any program. `where` opens the message. The finding has no stage,
// output or replay command yet.
Finding describe_failure(const execution::HostContext& host, const execution::Program& program,
                         const execution::CaseRun& failed, const course::Limits& limits,
                         Message where);
// The finding for a failed run of the submission on an input that may be shown. It has no replay
// command yet.
Finding describe_failure(const StageContext& context, const execution::CaseRun& failed, Stage stage,
                         Message where);
// "On the test case n=5"
Message on_case(const course::Case& test_case);

// The finding for a failure that shows only on secret input. It gives away the shape and the code.
Finding describe_secret_failure(const execution::CaseRun& failed, Stage stage,
                                const course::Case& test_case);
// For a case that reaches something the simulator lacks. The public input is run, to find out what.
Finding describe_unsupported(const StageContext& context, const course::Case& test_case);
// For a case whose instruction budget ran out before a slow kernel could be told from an endless
// one.
Finding describe_slow_run(const StageContext& context, const course::Case& test_case);

// Asks the lab's plug-in to say more about a wrong answer. Returns the plug-in's name for the
// cause.
std::string add_diagnosis(const StageContext& context, const course::Case& test_case,
                          Finding& finding);

// The submission kept a check from running. `what` is a sentence that says which.
Finding not_checked(Message what, Message advice, std::string replay);
// The submission's process did not send the report that a stage needs. That is never a pass.
Finding report_missing(const StageContext& context, Stage stage, Message what);

}  // namespace gpulab::stages

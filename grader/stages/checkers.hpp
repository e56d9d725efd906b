// Turns what the checkers reported about one run into findings. These have no replay command yet.
//
// A back end lists its checkers, and checkers.cpp has the table that gives each one its reader.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// The findings of all the back end's checkers.
std::vector<Finding> checker_findings(const course::Backend& backend,
                                      const execution::HostContext& host,
                                      const execution::Program& program,
                                      const execution::RunLog& log);

// The simulator also reports failed assertions, endless kernels and what it does not support. A
// defect that only follows from another is left out, such as the unwritten value that a race reads.
std::vector<Finding> simulator_findings(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const execution::RunLog& log);
std::vector<Finding> sanitizer_findings(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const execution::RunLog& log);
std::vector<Finding> oclgrind_findings(const execution::HostContext& host,
                                       const execution::Program& program,
                                       const execution::RunLog& log);

bool uses_oclgrind(const course::Backend& backend);
// Whether it is a use to store a value in global memory. A branch or an address always is.
enum class Stores : bool { ignored, count };
// The first use of an unwritten value, in a run whose plan has `traces_unwritten`.
std::optional<Finding> oclgrind_unwritten(const execution::Program& program,
                                          const execution::RunLog& log, Stores stores);

std::vector<Finding> archer_findings(const execution::HostContext& host,
                                     const execution::Program& program,
                                     const execution::RunLog& log);

// Adds the frame that a line of a sanitizer's report names, if it is one of the program's own.
void add_sanitizer_frame(const std::string& line, protocol::Stack& stack);

// Why the simulator refused a launch in this run, if it did. The checkers' findings leave that out,
// since an empty launch for an empty input does no harm.
std::optional<Finding> refused_launch_in(const execution::HostContext& host,
                                         const execution::Program& program,
                                         const execution::RunLog& log);
Finding describe_defect(const execution::HostContext& host, const execution::Program& program,
                        const execution::DefectReport& report);

// The advice for a safety finding that has none more specific.
Message general_advice(FindingCode code);

// Set if this machine cannot check any of `cases` with the back end's checkers.
std::optional<Gap> gap_in_checkers(const execution::LabBuilder& lab,
                                   const std::vector<course::Case>& cases);
// Those of `cases` that the checkers on this machine can run in reasonable time.
std::vector<course::Case> affordable_for_checkers(const execution::LabBuilder& lab,
                                                  const std::vector<course::Case>& cases);

// Records that the checkers could not finish, as the sentence `what` says. If they fail on the
// naive reference too, safety is not examined here. Otherwise a person must mark it.
void note_unfinished_checkers(const StageContext& context, execution::BuildType build_type,
                              const Message& what, const std::string& output, StageResult& seen);

// How the debug build is run.
inline protocol::Plan checking_plan() { return {.simulation = {.checks = true}}; }

}  // namespace gpulab::stages

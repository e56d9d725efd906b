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
void note_unfinished_checkers(const StageContext& context, const Message& what,
                              const std::string& output, StageResult& seen);

// How the debug build is run.
inline protocol::Plan checking_plan() { return {.simulation = {.checks = true}}; }

}  // namespace gpulab::stages

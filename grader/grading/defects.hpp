// Puts what the checkers saw in one run into a student's words. The findings have no replay yet.
#pragma once

#include "grading/observations.hpp"

namespace gpulab::grading {

// Also a failed assertion, an exhausted budget and whatever is unsupported. A defect that only
// follows from another, as undefined values do from a race, is left out.
std::vector<Finding> simulator_findings(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const execution::RunLog& log);
Finding describe_defect(const execution::HostContext& host, const execution::Program& program,
                        const execution::DefectReport& defect_report);

std::vector<Finding> sanitizer_findings(const execution::HostContext& host,
                                        const execution::Program& program, std::string_view output);
std::vector<Finding> oclgrind_findings(const execution::Program& program, std::string_view output);

// From the events of a process's exit. `when` ends the message.
struct Leak {
  Finding finding;
  protocol::Site site;
};
std::vector<Leak> find_leaks(const execution::HostContext& host, const execution::Program& program,
                             const protocol::Trace& trace, const std::string& when);

// What to try for a finding with one of the safety codes.
std::string safety_advice(const std::string& code);

// Adds a finding unless its code is known at its lines. It is only listed under another if that is
// a race on the same memory, or there are already a few of its code.
void add_once(std::vector<Finding>& findings, Finding finding);

}  // namespace gpulab::grading

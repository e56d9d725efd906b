// The calls in a program that can be made to fail, and the findings for those that are not checked.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// A call as the student sees it in the source. The compiler may have made several copies of it.
struct FaultSite {
  protocol::Fault fault = protocol::Fault::none;
  std::string call;
  Lines lines;
  std::vector<protocol::Site> copies;
  std::size_t run_index = 0;  // The heaviest run that reaches it. There, skipping it must show.
};

// A run that has listed the sites that it reached.
struct TracedRun {
  const execution::CaseRun* run = nullptr;  // Null for a run that does not count.
  std::size_t weight = 0;
};

std::vector<FaultSite> find_fault_sites(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const std::vector<TracedRun>& runs,
                                        const std::vector<course::FaultClass>& classes);

constexpr std::size_t most_fault_sites = 256;

// Keeps at most that many sites, sorted by line, and returns the rest. Every line is kept once
// before any line is kept for a second caller.
std::vector<FaultSite> keep_to_limit(std::vector<FaultSite>& sites);

SiteOutcome outcome_of(const FaultSite& site, Handling handling);

// Adds the finding for a failure that was not handled, and returns it. Its message still needs the
// fact "consequence". Returns null if the failure was handled, or if `findings` has its cause.
Finding* add_fault_finding(std::vector<Finding>& findings, const FaultSite& site, Handling handling,
                           const course::Backend& backend);

// What the program did after the call failed, as the end of a sentence.
Message consequence(const execution::HostContext& host, const execution::Program& program,
                    const execution::CaseRun& run, Handling handling, const course::Limits& limits);

// The code of the finding for a call of this class whose failure is not checked.
FindingCode code_for_unchecked(course::FaultClass fault_class);

}  // namespace gpulab::stages

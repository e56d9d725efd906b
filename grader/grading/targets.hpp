// The calls of a program that can be made to fail, and the words for what came of that.
#pragma once

#include "grading/observations.hpp"

namespace gpulab::grading {

// A site as the student sees it. The compiler may have made several of it.
struct Target {
  protocol::Fault fault = protocol::Fault::none;
  std::string call;
  Lines lines;
  std::vector<protocol::Site> sites;
  std::size_t visit = 0;  // The heaviest route that reaches it, where skipping it must show.
};

// A run that has listed its sites.
struct Route {
  const execution::CaseRun* attempt = nullptr;  // Null for one that does not count.
  std::size_t weight = 0;
};

std::vector<Target> find_targets(const execution::HostContext& host,
                                 const execution::Program& program,
                                 const std::vector<Route>& routes,
                                 const std::vector<course::FaultClass>& classes);

constexpr std::size_t most_fault_sites = 256;

// Keeps that many, every line once before any line by a second route, and sorts them by line.
// Returns the others.
std::vector<Target> keep_to_limit(std::vector<Target>& targets);

SiteOutcome outcome_of(const Target& target, Handling handling);

// The finding that is added, whose message is still to be ended by a consequence. Null if the fault
// was handled, or its cause is among the findings.
Finding* add_fault_finding(std::vector<Finding>& findings, const Target& target, Handling handling);

std::string consequence(const execution::HostContext& host, const execution::Program& program,
                        const execution::CaseRun& attempt, Handling handling,
                        const course::Limits& limits);

}  // namespace gpulab::grading

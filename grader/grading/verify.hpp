// Tests an assignment's tests: each reference earns its marks, each template earns none, and each
// known mistake is caught for the reason that it states.
#pragma once

#include "grading/grade.hpp"

namespace gpulab::grading {

struct Verdict {
  std::string subject;                  // "cuda/naive", "mistakes/leaks_buffer"
  std::vector<std::string> complaints;  // None if it is as it should be.
  std::optional<std::string> skipped;   // Why this machine cannot tell.
  std::string summary;
};

// Reports each verdict as it is reached. `options` may narrow it to a back end or a device.
// Given `seeds`, it only tries that many.
void verify(const execution::HostContext& host, const course::Course& course,
            const course::Assignment& assignment, const Options& options,
            std::optional<std::size_t> seeds, const std::function<void(const Verdict&)>& report);

// The cases on which the next three run references: the timed one too, but on the simulator only
// the small ones.
std::vector<course::Case> cases_to_repeat(const execution::LabBuilder& builder);

// Runs the hand-out rung on so many random inputs of each case.
Verdict try_seeds(const execution::LabBuilder& builder, std::size_t count);

// No case but a trivial one may be passed by zeros, a constant or a copy of an input.
Verdict check_shortcuts(const execution::LabBuilder& builder);

// Every reference must still pass with the tolerances halved.
Verdict check_margin(const execution::LabBuilder& builder);

// Every way in which a result differs from what was expected of it.
std::vector<std::string> differences(const Result& result, const course::Expectation& expected);

}  // namespace gpulab::grading

// The `authoring` module: the tools with which staff make a lab, test it and pack it. It has one
// file for each of the commands `new` (copy_lab), `verify`, `bench`, `calibrate` and `package`.
// Nothing here gives a student a mark. Start with verify(), below.
//
// verify() tests a lab's tests: each reference must earn its marks, each template must earn none,
// and each known mistake must be caught for the reason that it states.
#pragma once

#include "course/known_mistake.hpp"
#include "jobs/scheduler.hpp"

namespace gpulab::authoring {

using namespace model;

struct VerifyCheck {
  std::string subject;                  // "cuda/naive", "mistakes/leaks_buffer"
  std::vector<std::string> complaints;  // None if the check passed.
  std::optional<std::string> skipped;   // Why this machine cannot make the check.
  std::string summary;
  std::optional<Result> result;  // If the subject is a program that was graded.
};

// Reports each check as soon as it is made. `options` may narrow the work to one back end or one
// device. With `seeds`, it only calls try_seeds().
void verify(jobs::Scheduler& scheduler, const course::Course& course,
            const course::Assignment& assignment, const GradeOptions& options,
            std::optional<std::size_t> seeds,
            const std::function<void(const VerifyCheck&)>& report);

// The cases on which the next three functions run references. They include the timed case, but on
// the simulator they are only the small cases.
std::vector<course::Case> cases_to_repeat(const execution::LabBuilder& builder);

// Runs the hand-out reference on `count` random inputs of each case.
VerifyCheck try_seeds(const execution::LabBuilder& builder, std::size_t count);
// Zeros, a constant or a copy of an input must not pass any case that is not marked trivial.
VerifyCheck check_shortcuts(const execution::LabBuilder& builder);
// Every reference must still pass when the tolerances are halved.
VerifyCheck check_margin(const execution::LabBuilder& builder);

// Every way in which a result differs from what was expected of it.
std::vector<std::string> differences(const Result& result, const course::Expectation& expected);

}  // namespace gpulab::authoring

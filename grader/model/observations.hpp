// What the stages saw. The marks are a function of this and of the rubric, and of nothing else.
//
// From a run on secret input it holds only the case's shape and the code of the failure, so that a
// report made from it gives no secret away. The one exception is `timed_seed`.
#pragma once

#include <set>

#include "course/assignment.hpp"
#include "model/measurements.hpp"

namespace gpulab::model {

struct CaseOutcome {
  course::Case test_case;
  std::optional<FindingCode> failure;

  // The simulator gave up, so the case has neither passed nor failed.
  [[nodiscard]] bool is_undecided() const {
    return failure == FindingCode::unsupported || failure == FindingCode::too_slow_to_simulate;
  }
};

// The first three are in the order of course::DeviceKind.
enum class SkipReason : std::uint8_t {
  needs_gpu,
  needs_cpu,
  needs_simulator,
  too_large_for_cpu,
  too_large_for_simulator
};
constexpr auto names_of(SkipReason /*tag*/) {
  return std::array{"meant for a gpu", "meant for a cpu", "meant for a simulator",
                    "too large for this CPU", "too large for the simulator"};
}

// A test case that this device does not run, for any submission.
struct SkippedCase {
  course::Case test_case;
  SkipReason reason = SkipReason::needs_gpu;
};

// A section that this machine cannot examine, for any submission.
struct Gap {
  Stage stage = Stage::performance;
  Message reason;  // A clause: "Oclgrind is not installed".
  Message remedy;  // A sentence that says what would examine the section.
};

// What a program did after one of its calls was made to fail, from best to worst.
enum class Handling : std::uint8_t { recovered, reported, silent, unchecked };
constexpr auto names_of(Handling /*tag*/) {
  return std::array{"recovered", "reported", "silent", "unchecked"};
}

struct SiteOutcome {
  course::FaultClass fault_class = course::FaultClass::device;
  Message fault;  // "cudaMalloc fails"
  Lines lines;
  Handling handling = Handling::unchecked;

  [[nodiscard]] bool is_handled() const { return handling < Handling::silent; }
};

// The arrays that `gpulab view` draws.
struct Picture {
  std::string shape;
  plugin::Arrays arrays;
};

// What `check --save` writes.
struct SavedCase {
  FileSet files;
  // What makes the lab's main.cpp read those files. "{dir}" stands for their folder.
  std::optional<std::string> arguments;
};

// All the launches of one kernel, as a profiler measured them on a device.
struct ProfiledKernel {
  std::string name;
  std::size_t launches = 0;
  double seconds = 0;
  double occupancy = 0;  // From 0 to 1.
  double bytes_per_second = 0;
};

// One run on the public seed, for the student to look at.
struct TriedCase {
  std::string shape;
  bool passed = false;
  std::string output;  // What the program printed. It is printable.
  std::vector<ProfiledKernel> kernels;
  FileSet files;  // The profiler's own report.
};

struct Observations {
  std::set<Stage> stages;                         // The stages that were asked for.
  std::vector<course::FaultClass> fault_classes;  // The classes that apply to this back end.
  std::vector<CaseOutcome> cases;
  std::vector<SkippedCase> skipped;
  std::map<std::string, std::size_t> case_counts;  // By group. Skipped cases count too.
  std::vector<Gap> gaps;
  std::vector<SiteOutcome> sites;
  std::optional<Speed> speed;
  std::vector<SweptSize> sizes;    // Time against input size.
  std::vector<SweptSize> scaling;  // Time against the number of cores.
  std::optional<Picture> picture;
  std::optional<SavedCase> saved_case;
  std::optional<TriedCase> tried;
  std::optional<Counts> counts;
  std::set<Stage> withheld;  // Sections that a person must mark. A finding says why.
  std::vector<Finding> findings;
  std::vector<Message> notes;
  bool checked_in_full = true;    // The debug build compiled, and ran every case to its end.
  bool machine_was_busy = false;  // Timing the submission again may well give another result.
  std::optional<std::string> grader_error;
  std::optional<plugin::Seed> timed_seed;  // The input on which timing failed. For staff only.

  [[nodiscard]] bool has(Effect effect) const;
  [[nodiscard]] bool has(FindingCode code) const;
  [[nodiscard]] const Gap* gap_in(Stage stage) const;
  // Whether any case that is not `trivial` has passed.
  [[nodiscard]] bool did_real_work() const;
};

std::set<Stage> all_stages();

}  // namespace gpulab::model

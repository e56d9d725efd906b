// Grades one submission: runs the stages in order, and marks what they saw.
#pragma once

#include "course/course.hpp"
#include "grading/marks.hpp"
#include "submission/submission.hpp"

namespace gpulab::grading {

// How much the performance stage measures. A brief one leaves out what no mark depends on.
enum class Timing : std::uint8_t { none, brief, full };

// What is wanted beyond marks.
enum class Extra : std::uint8_t { nothing, sizes, picture };

// How many submissions of a class are timed in one series.
constexpr std::size_t most_heat_entrants = 8;

using Seeds = std::map<std::string, std::uint64_t>;  // By case.

// Of the secret cases, which are the same for every student.
Seeds secret_seeds(const course::Assignment& assignment, const std::string& secret);

struct Options {
  std::optional<std::string> backend;  // Else detected.
  std::optional<course::DeviceKind> device;
  std::optional<std::string> secret;       // Without it, only the public cases are run.
  Seeds seeds;                             // Recorded ones, which take the place of the secret's.
  std::optional<plugin::Seed> timed_seed;  // The same, for an input on which the timing failed.
  bool reveal = false;                     // Findings show the secret runs themselves.

  Timing timing = Timing::full;
  Extra extra = Extra::nothing;

  // These narrow a run to replay a finding.
  std::optional<course::Shape> shape;
  std::vector<course::Shape> earlier;  // Calls that come before that one, in the same process.
  std::optional<plugin::Seed> seed;    // For those shapes, in place of the public one.
  std::optional<Stage> only;
  std::optional<std::string> fault_line;  // "solution.cu:31"

  // How a replay command starts.
  std::string check_command = "gpulab check";

  [[nodiscard]] bool is_replay() const { return shape || only || fault_line; }
};

struct Result {
  std::string assignment;
  std::string title;
  std::string backend;  // Empty if none could be told.
  std::string backend_title;
  std::optional<execution::Device> device;
  std::string compiler;
  sandbox::Isolation isolation = sandbox::Isolation::bubblewrap;
  bool secret_cases = false;
  bool replay = false;
  submission::Submission submission;
  Observations observed;
  Marks marks;
};

// Less the shapes of secret cases that no finding tells of.
Result without_hidden_cases(Result result);

// Those of the assignment's back ends that fit the options. Throws UsageError if none does.
std::vector<const course::Backend*> backends_to_run(const course::Course& course,
                                                    const course::Assignment& assignment,
                                                    const Options& options);

// A failure of the grader or the machine is a result too. Only a UsageError is thrown.
Result grade(const execution::HostContext& host, const course::Course& course,
             const course::Assignment& assignment, submission::Submission submission,
             const Options& options);

}  // namespace gpulab::grading

// Everything that a grading needs to be told. It holds no pointers, so it can be saved, sent to
// another machine, and graded there.
#pragma once

#include "model/observations.hpp"
#include "submission/submission.hpp"

namespace gpulab::model {

// How much the performance stage measures. `brief` leaves out what no mark depends on.
enum class Timing : std::uint8_t { none, brief, full };
constexpr auto names_of(Timing /*tag*/) { return std::array{"none", "brief", "full"}; }

// What is wanted besides marks.
enum class Extra : std::uint8_t { nothing, sizes, picture, saved_case, output, profile };
constexpr auto names_of(Extra /*tag*/) {
  return std::array{"nothing", "sizes", "picture", "saved_case", "output", "profile"};
}

// The seed of each secret case, under the name that seed_name() gives the case.
using Seeds = std::map<std::string, plugin::Seed>;
std::string seed_name(const course::Assignment& assignment, const course::Case& test_case);
// Every student gets the same seeds. The secret cannot be worked out from them.
Seeds secret_seeds(const course::Assignment& assignment, const std::string& secret);

struct GradeOptions {
  std::optional<std::string> backend;  // By default it is detected from the files.
  std::optional<course::DeviceKind> device;
  std::optional<Seeds> secret_seeds;       // Without them, only the public cases are run.
  std::optional<plugin::Seed> timed_seed;  // For an appeal: the input on which timing failed.
  bool reveal = false;                     // Findings may show the secret runs themselves.
  Timing timing = Timing::full;
  Extra extra = Extra::nothing;

  // These narrow the grading, to replay one finding.
  std::optional<course::Shape> shape;
  std::vector<course::Shape> earlier;  // Calls to make before that case, in the same process.
  std::optional<plugin::Seed> seed;    // For those cases, in place of the public seed.
  std::optional<Stage> only;
  std::optional<std::string> fault_line;  // "solution.cu:31"

  // The first words of every replay command.
  std::string check_command = "gpulab check";

  [[nodiscard]] bool is_replay() const { return shape || only || fault_line; }
};

struct GradeRequest {
  fs::path course;
  std::string assignment;
  submission::Submission submission;
  GradeOptions options;
};

}  // namespace gpulab::model

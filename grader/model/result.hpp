// The `model` module: the plain data that the other modules pass to each other.
//
//   GradeRequest (request.hpp) -> Observations (observations.hpp) -> Marks (marks.hpp) -> Result
//
// Nothing in this module runs a program, decides a mark or chooses a word. json.hpp turns all of
// it into JSON and back. Start with Result, below, and with Finding, in finding.hpp.
#pragma once

#include "model/marks.hpp"
#include "model/request.hpp"
#include "sandbox/isolation.hpp"

namespace gpulab::model {

// Which cases were run.
enum class Scope : std::uint8_t { all_cases, public_cases, replay };
constexpr auto names_of(Scope /*tag*/) { return std::array{"all", "public", "replay"}; }

struct Result {
  std::string assignment;
  std::string title;
  std::map<std::string, std::string> group_titles;  // By the groups' names.
  std::optional<std::string> backend;               // None if it could not be detected.
  std::string backend_title;
  std::optional<Device> device;
  std::string compiler;
  sandbox::Isolation isolation = sandbox::Isolation::bubblewrap;
  Scope scope = Scope::public_cases;
  std::optional<Stage> only;  // Set if a replay ran the whole of this one stage.
  submission::Submission submission;
  Observations observed;
  Marks marks;
  std::vector<Message> since_last_check;

  // Takes the lab's name and titles from its manifest.
  void name_after(const course::Assignment& lab);
  // The name by which people know a group of cases.
  [[nodiscard]] std::string title_of_group(const std::string& name) const;
};

// Hides the input sizes of secret cases, unless a finding already names them.
Result without_hidden_cases(Result result);

// What `gpulab run` found in a program that belongs to no lab.
struct StandaloneCheck {
  Device device;
  std::string compiler;
  FileSet sources;
  std::optional<protocol::Ending> ending;  // None if the program did not compile.
  std::vector<Finding> findings;
  std::vector<SiteOutcome> sites;
  std::optional<Counts> counts;
  std::vector<Message> notes;

  [[nodiscard]] bool is_clean() const { return findings.empty() && ending && ending->succeeded(); }
};

}  // namespace gpulab::model

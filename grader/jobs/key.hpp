// A stored result is named by everything that can change it. So it is reused for as long as none of
// that changes, and no result ever goes stale.
#pragma once

#include <nlohmann/json.hpp>

#include "execution/lab_builders.hpp"
#include "model/request.hpp"

namespace gpulab::jobs {

// Raise this with every change to gpulab that can change what the stages observe for a submission:
// a new checker, a changed limit, a corrected verdict. Every stored result is then graded again.
// Changes to wording, scoring or speed leave it alone, and regrade nobody.
constexpr int grading_rules_version = 6;

// Each part is a digest. The rubric is not a part, because marks are worked out again on loading.
struct Key {
  std::string submission;
  std::string assignment;  // The manifest, the lab's code, its references and the back end.
  std::string secret;
  std::string grader;  // The version of the grading rules.
  std::string device;  // With the compiler, and the checkers that are installed.

  [[nodiscard]] std::string name() const;
  auto operator<=>(const Key&) const = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Key, submission, assignment, secret, grader, device)

std::string key_of(const submission::Submission& submission);

// A class may mix back ends. A device that was asked for applies only to those that can run on it.
model::GradeOptions options_for(const course::Backend* backend, model::GradeOptions options);

// Makes the keys for one lab and one set of options. It works out each part only once.
class KeyMaker {
 public:
  // A cluster's devices cannot be seen from here. For a cluster, the key has the kind of device
  // that was asked for.
  enum class Place : bool { here, cluster };

  KeyMaker(execution::LabBuilders& builders, model::GradeOptions options, Place place);

  // `submission` comes from key_of(). `backend` is null if the files fit none.
  Key key_for(const std::string& submission, const course::Backend* backend);

 private:
  [[nodiscard]] std::string describe_device(const course::Backend& backend) const;

  execution::LabBuilders* builders_;
  model::GradeOptions options_;
  Place place_;
  Key common_;
  std::map<std::string, Key> by_backend_;
};

}  // namespace gpulab::jobs

// A submission half way through its grading: checked, which may be done beside others, and not yet
// timed, which may not.
#pragma once

#include "execution/lab_builders.hpp"
#include "grading/exam.hpp"

namespace gpulab::grading {

class Candidate {
 public:
  // Runs every stage that needs no clock. Only a UsageError is thrown, here and below.
  Candidate(execution::LabBuilders& builders, submission::Submission submission, Options options);
  Candidate(const Candidate&) = delete;
  Candidate& operator=(const Candidate&) = delete;
  ~Candidate() = default;

  // Null unless it is waiting to be timed.
  [[nodiscard]] Exam* waiting() { return waits_ && exam_ ? &*exam_ : nullptr; }

  // Times it, unless a heat has, and marks it. Call it once, without the machine lock.
  Result finish();

 private:
  void check(const execution::LabBuilder& builder);
  void account_for_unread_files();
  [[nodiscard]] bool is_untouched_template() const;
  void guarded(const std::function<void()>& work);

  Options options_;
  execution::LabBuilders* builders_;
  Result result_;
  std::optional<Exam> exam_;  // Once it has been built.
  bool waits_ = false;
};

// A heat times waiting candidates of one rig in one series, with one set of reference rungs. It
// settles only what is clear: one that fails, is too noisy or was timed on a busy machine is left
// for finish() to time by itself. Several heats run at once, each with a share of the cores, so
// each must have a device of its own.
void run_heats(const std::vector<std::vector<Exam*>>& heats);

}  // namespace gpulab::grading

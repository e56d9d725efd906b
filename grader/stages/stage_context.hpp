// What every stage is given, and what every stage returns.
#pragma once

#include "execution/symbols.hpp"
#include "model/result.hpp"
#include "stages/naive_reference.hpp"

namespace gpulab::stages {

using namespace model;

struct StageContext {
  const execution::LabBuilder& lab;
  const GradeOptions& options;
  const Observations& earlier;        // What the stages before this one saw.
  const execution::Program& program;  // The submission, optimised. Empty until it is built.
  NaiveReference& naive;

  [[nodiscard]] const course::Assignment& assignment() const { return lab.assignment(); }
  [[nodiscard]] const course::Backend& backend() const { return lab.backend(); }
  [[nodiscard]] const execution::HostContext& host() const { return lab.host(); }
  // False in a release for students.
  [[nodiscard]] bool has_references() const { return !lab.reference_set().released; }

  // The seed of the input on which a case is graded.
  [[nodiscard]] plugin::Seed seed_for(const course::Case& test_case) const {
    if (!test_case.secret || !options.secret_seeds)
      return options.seed.value_or(execution::public_seed);
    if (test_case.group.empty() && options.timed_seed) return *options.timed_seed;
    return options.secret_seeds->at(seed_name(assignment(), test_case));
  }

  // The seed of the input on which a failure of the case may be shown to the student.
  [[nodiscard]] plugin::Seed shown_seed(const course::Case& test_case) const {
    return options.reveal || !test_case.secret ? seed_for(test_case) : execution::public_seed;
  }

  // Runs the submission on one case, in a new process.
  [[nodiscard]] execution::CaseRun run_case(const course::Case& test_case, plugin::Seed seed,
                                            const protocol::Plan& plan = {}) const {
    return execution::Runner(lab, program, plan).attempt(test_case, seed);
  }

  [[nodiscard]] Lines lines_of(const protocol::Event* event) const {
    return lines_of_event(host(), program, event);
  }
};

// Only what one stage saw. combine() adds it to what the stages before it saw.
struct StageResult : Observations {
  // A checker's finding, and the test case on which it showed.
  struct DefectOnCase {
    std::string shape;
    FindingCode code;
    SourceLine line;
  };
  // The timed case failed in a way that a finding of the correctness stage already explains.
  struct RepeatedFailure {
    std::string shape;
    FindingCode code;
  };

  std::vector<DefectOnCase> defects;
  std::map<std::string, Finding> refusals;  // Of a launch, by the shape of a case that failed.
  std::optional<RepeatedFailure> repeated_failure;

  // Leaves a section for a person to mark. The finding says why.
  void withhold(Stage section, Finding finding);
};

}  // namespace gpulab::stages

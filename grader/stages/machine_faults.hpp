// Tells a submission's failure from one that the machine or the course's own files caused.
// Only the first kind may cost marks.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// Whether a busy or broken machine could have caused this failure.
bool may_be_the_machine(const StageContext& context, const execution::CaseRun& run);

// Throws a GraderError unless the naive reference passes this case now.
void require_working_machine(const StageContext& context, const course::Case& test_case);

// Confirms the failures of one submission's test cases. Use it from one thread.
class FailureConfirmer {
 public:
  // Returns the run that is to count. A failure that may be the machine's is run again, alone on
  // the machine. Throws a GraderError if the naive reference fails the same case.
  execution::CaseRun confirm(const StageContext& context, execution::CaseRun run,
                             const course::Case& test_case);

 private:
  std::set<course::SizeClass> sizes_that_work_;
  std::set<std::pair<protocol::Cause, course::SizeClass>> confirmed_;
};

}  // namespace gpulab::stages

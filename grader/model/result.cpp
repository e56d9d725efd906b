#include "model/result.hpp"

namespace gpulab::model {

void Result::name_after(const course::Assignment& lab) {
  assignment = lab.id;
  title = lab.title;
  for (const course::Rubric::Group& group : lab.rubric.groups)
    group_titles[group.name] = group.title;
}

std::string Result::title_of_group(const std::string& name) const {
  return group_titles.contains(name) ? group_titles.at(name) : name;
}

Result without_hidden_cases(Result result) {
  for (CaseOutcome& outcome : result.observed.cases) {
    if (outcome.test_case.secret && !outcome.failure) outcome.test_case.shape = {};
  }
  std::erase_if(result.observed.skipped,
                [](const SkippedCase& one) { return one.test_case.secret; });
  return result;
}

}  // namespace gpulab::model

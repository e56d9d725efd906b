// Reads a manifest's <technique>.
#include "course/manifest_parts.hpp"

namespace gpulab::course {
namespace {

Requirement read_requirement(const Element& require, const Assignment& assignment) {
  require.allow("code marks shape uses count at-most advice");
  Requirement rule{
      .code = require.identifier("code"),
      .judged = require.has("shape") ? read_large_case(require) : assignment.example_case(),
      .advice = require.text("advice", "")};
  if (require.has("uses")) rule.used = require.one_of<Requirement::Feature>("uses");
  if (require.has("count") || require.has("at-most")) {
    rule.limited = require.one_of<Requirement::Quantity>("count");
    rule.most = require.number("at-most", {0, 1e15});
  }
  if (rule.used && rule.limited)
    require.reject("<require> has both uses and count", "write a <require> for each");
  if (!rule.used && !rule.limited &&
      (assignment.has_file_cases() || !assignment.generated.empty())) {
    require.reject("this lab has no plug-in to judge the rule",
                   R"(add uses="…", or count="…" and at-most="…")");
  }
  return rule;
}

}  // namespace

void read_technique(const Element& technique, Assignment& assignment) {
  assignment.device_work_floor =
      technique.allow("device-work-floor", "forbid require").number("device-work-floor", {0, 1}, 0);
  for (const Element& forbid : technique.all("forbid")) {
    if (!forbid.allow("name kernel symbol").has("kernel") && !forbid.has("symbol")) {
      forbid.reject("<forbid> has nothing to look for",
                    R"(add kernel="PATTERN" or symbol="PATTERN")");
    }
    assignment.forbidden.push_back(
        {forbid.text("name"), forbid.text("kernel", ""), forbid.text("symbol", "")});
  }
  for (const Element& require : technique.all("require")) {
    const Requirement& rule =
        assignment.requirements.emplace_back(read_requirement(require, assignment));
    if (!assignment.rubric.penalties.emplace(rule.code, require.number("marks", marks_range))
             .second) {
      require.reject(rule.code + " is already required", "remove one of the two");
    }
  }
}

}  // namespace gpulab::course

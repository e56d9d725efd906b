#include "stages/harness_faults.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "stages/stages.hpp"
#include "support/text.hpp"

namespace gpulab::stages {

bool HarnessFaults::is_in_harness(const SourceLine& line) const {
  return std::ranges::any_of(builder_->assignment().harnesses, [&](const course::Harness& harness) {
    return fs::exists(harness.folder / line.file);
  });
}

bool HarnessFaults::excuses(const std::string& fault, const Lines& lines) {
  // A solution's own lines, further out, differ from the reference's.
  std::vector<std::string> places;
  for (auto line = lines.begin(); line != lines.end() && is_in_harness(*line); ++line)
    places.push_back(line->text());
  if (places.empty()) return false;
  // A release for students has no reference to ask.
  if (builder_->reference_set().released) return true;
  const std::string site = fmt::format("{} at {}", fault, fmt::join(places, ", called from "));
  if (is_collecting_ && known_) known_->insert(site);
  return all().contains(site);
}

bool HarnessFaults::excuses(const Finding& finding) {
  return finding.code != FindingCode::unsupported &&
         (!finding.other || is_in_harness(*finding.other)) &&
         excuses(finding.name(), finding.lines);
}

const std::set<std::string>& HarnessFaults::all() {
  if (known_) return *known_;
  const std::string key = fmt::format(
      "harness {} {} {} {}", protocol::encode(builder_->reference(course::Role::naive).files),
      execution::digest_of_problems(builder_->assignment()), builder_->device().name,
      protocol::encode(execution::installed_checkers(builder_->backend())));
  const FileSet kept = builder_->host().cached(key, [&] {
    return FileSet{{"sites", fmt::format("{}", fmt::join(find_in_reference(), "\n"))}};
  });
  const std::vector<std::string> sites = split(kept.at("sites"), "\n");
  return known_.emplace(sites.begin(), sites.end());
}

std::set<std::string> HarnessFaults::find_in_reference() const {
  const execution::LabBuilder& lab = *builder_;
  lab.host().progress("Looking for faults in the course's own code, once");
  NaiveReference naive(lab);
  naive.harness_faults.is_collecting_ = true;
  naive.harness_faults.known_.emplace();

  Observations passed{all_stages(), lab.assignment().fault_classes};
  for (const course::Case& test_case : lab.assignment().cases) {
    if (test_case.only_on.value_or(lab.device().kind) == lab.device().kind)
      passed.cases.push_back({test_case});
  }
  const GradeOptions options;
  const StageContext context{lab, options, passed, naive.program(), naive};
  const FileSet sources = lab.reference_sources(name_of(course::Role::naive));
  for (const execution::BuildType type : execution::builds_to_check(lab.backend(), sources)) {
    if (const auto checked = lab.build(sources, type).program)
      (void)run_checkers(context, *checked);
  }
  const CallSiteTrace trace = trace_call_sites(context);
  (void)check_error_handling(context, trace);
  (void)check_safety(context, trace);
  return naive.harness_faults.all();
}

}  // namespace gpulab::stages

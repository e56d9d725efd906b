#include "stages/harness_faults.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "stages/stages.hpp"
#include "support/text.hpp"

namespace gpulab::stages {

std::optional<SourceLine> HarnessFaults::place_in_course(const execution::Program& program,
                                                         const SourceLine& line) const {
  const std::vector<course::Harness>& harnesses = builder_->assignment().harnesses;
  if (std::ranges::any_of(harnesses, [&](const course::Harness& one) {
        return fs::exists(one.folder / line.file);
      }))
    return line;
  // With no reference to ask, a fault on a template's line may well be the student's.
  if (harnesses.empty() || builder_->reference_set().released || !program.files.contains(line.file))
    return std::nullopt;

  // If several lines have the same text, they are matched in order.
  const std::vector<std::string> own = lines_of(program.files.at(line.file));
  if (line.line < 1 || line.line > std::ssize(own)) return std::nullopt;
  const auto is_same = [words = split(own[static_cast<std::size_t>(line.line - 1)])](
                           const std::string& other) { return split(other) == words; };
  const auto occurrence = std::count_if(own.begin(), own.begin() + line.line, is_same);
  for (const auto& [name, content] :
       builder_->assignment().read_template(builder_->backend().name)) {
    SourceLine place{name, 0};
    std::ptrdiff_t seen = 0;
    for (const std::string& given : lines_of(content)) {
      ++place.line;
      if (is_same(given) && ++seen == occurrence) return place;
    }
  }
  return std::nullopt;
}

bool HarnessFaults::excuses(const execution::Program& program, const std::string& fault,
                            const Lines& lines) {
  // A solution's own lines, further out, differ from the reference's.
  std::vector<std::string> places;
  for (const SourceLine& line : lines) {
    const std::optional<SourceLine> place = place_in_course(program, line);
    if (!place) break;
    places.push_back(place->text());
  }
  if (places.empty()) return false;
  // A release for students has no reference to ask.
  if (builder_->reference_set().released) return true;
  const std::string site = fmt::format("{} at {}", fault, fmt::join(places, ", called from "));
  if (is_collecting_ && known_) known_->insert(site);
  return all().contains(site);
}

bool HarnessFaults::excuses(const execution::Program& program, const Finding& finding) {
  return finding.code != FindingCode::unsupported &&
         (!finding.other || place_in_course(program, *finding.other)) &&
         excuses(program, finding.name(), finding.lines);
}

const std::set<std::string>& HarnessFaults::all() {
  if (known_) return *known_;
  const std::string key =
      fmt::format("harness {} {} {} {} {}",
                  protocol::encode(builder_->assignment().read_template(builder_->backend().name)),
                  protocol::encode(builder_->reference(course::Role::naive).files),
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

#include "classroom/annotations.hpp"

#include <fmt/format.h>

#include <regex>

#include "scoring/scoring.hpp"
#include "stages/fault_sites.hpp"
#include "submission/names.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

bool names_file(const std::string& given, const std::string& file) {
  return ("/" + lower_case(file)).ends_with("/" + lower_case(replace_all(given, "\\", "/")));
}

// Error handling is marked from the calls that were made to fail, and not from the findings.
bool stands_for(const model::Finding& finding, const model::SiteOutcome& site) {
  if (site.handling == model::Handling::silent)
    return finding.code == model::FindingCode::silent_failure;
  return finding.code == stages::code_for_unchecked(site.fault_class) &&
         finding.lines == site.lines;
}

}  // namespace

AttemptName AttemptName::of(const Entry& entry, std::size_t number) {
  return {number, digest(entry.is_from_server ? entry.source : entry.submission + entry.documents)
                      .substr(0, 8)};
}

AttemptName AttemptName::in(const StaffSheet& sheet, const Sheet::Row& row, Sheet::Column column) {
  static const std::regex tagged(R"((\d{1,6}) *\(#([0-9a-f]{8})\))");
  const std::string text = lower_case(Sheet::cell(row, column).substr(0, 40));
  if (std::smatch match; std::regex_match(text, match, tagged))
    return {std::stoul(match[1]), match[2]};
  return {static_cast<std::size_t>(sheet.ordinal(row, column))};
}

std::string AttemptName::text() const { return fmt::format("{} (#{})", number, tag); }

bool AttemptName::covers(const AttemptName& attempt) const {
  return tag.empty() ? number == 0 || number == attempt.number : tag == attempt.tag;
}

std::string Comment::key() const {
  return digest(fmt::format("{}\n{}\n{}\n{}", lower_case(file), line,
                            as_label(value_in(row, "item")), text))
      .substr(0, 16);
}

bool Waiver::covers(const model::Finding& finding) const {
  if (as_label(finding.name()) != as_label(code) || !can_be_waived(finding)) return false;
  model::Lines places = finding.lines;
  if (finding.other) places.push_back(*finding.other);
  return (line == 0 && file.empty()) ||
         std::ranges::any_of(places, [&](const model::SourceLine& one) {
           return (line == 0 || one.line == line) && (file.empty() || names_file(file, one.file));
         });
}

std::optional<std::string> why_not_waivable(model::FindingCode code) {
  using enum course::FindingCategory;
  const course::FindingKind& kind = kind_of(code);
  if (kind.category == wrong_result && !kind.can_cost_safety_marks)
    return "it is a failed test case";
  if (kind.category == cannot_run || kind.category == not_examined ||
      code == model::FindingCode::device_unused)
    return "it means that some of the work was not examined";
  return std::nullopt;
}

bool can_be_waived(const model::Finding& finding) {
  using enum model::Stage;
  return !why_not_waivable(finding.code) &&
         (finding.stage == technique || finding.stage == error_handling || finding.stage == safety);
}

void mark_without(const std::set<std::size_t>& waived, model::Result& result,
                  const course::Rubric& rubric) {
  if (waived.empty()) return;
  model::Observations charged = result.observed;
  charged.findings.clear();
  for (std::size_t i = 0; i < result.observed.findings.size(); ++i) {
    model::Finding& finding = result.observed.findings[i];
    if (!waived.contains(i)) {
      charged.findings.push_back(finding);
      continue;
    }
    finding.effect = model::Effect::none;
    for (model::SiteOutcome& site : charged.sites) {
      if (!site.is_handled() && stands_for(finding, site))
        site.handling = model::Handling::reported;
    }
  }
  result.marks = scoring::mark(charged, rubric);
}

std::string file_commented_on(const Comment& comment, const FileSet& files) {
  std::vector<std::string> fitting;
  for (const auto& [name, content] : files) {
    const bool fits = files.contains(comment.file) ? name == comment.file
                      : comment.file.empty()       ? submission::is_program(name)
                                                   : names_file(comment.file, name);
    if (fits) fitting.push_back(name);
  }
  const bool has_line =
      fitting.size() == 1 && std::ssize(lines_of(files.at(fitting[0]))) >= comment.line;
  return has_line ? fitting[0] : "";
}

}  // namespace gpulab::classroom

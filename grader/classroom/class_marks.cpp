#include "classroom/class_marks.hpp"

#include <fmt/format.h>

#include <cmath>

#include "classroom/sheet.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/json_optional.hpp"

namespace gpulab::classroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineComment, file, line, item, section, marks, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WaivedFinding, index, code, place, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegradeRequest, section, asked, reason, answer)
// A field that an older class.json lacks has its default.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SectionMark, title, score, max_score, provisional,
                                                override_score, override_reason, firm_score,
                                                firm_max_score, rubric_marks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(
    Row, student, name, email, team, aliases, status, score, max_score, raw_score, late_penalty,
    override_score, override_reason, sections, firm_score, firm_max_score, not_examined,
    firm_late_penalty, rubric_penalty, slip_days, comment, comments, waived, regrades, findings,
    review, remarks, backend, device, submitted, days_late, attempt, attempts, attempt_tag,
    commented_attempts, source, feedback_prefix, attachment, key, rubric, result, feedback)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClassMarks, format, assignment, title, course, backend, sheets,
                                   sheets_digest, last_deadline, gradings, rows, unknown, notices)

namespace {

using Cells = std::vector<std::pair<std::string, std::string>>;  // With their headings.

Cells cells_of(const Row& row) {
  std::vector<std::string> overrides;
  std::vector<std::string> reasons;
  std::vector<std::string> provisional;
  if (!row.override_reason.empty()) reasons.push_back(row.override_reason);
  Cells sections;
  for (const SectionMark& section : row.sections) {
    const std::string heading = replace_all(as_label(section.title), " ", "_");
    sections.emplace_back(heading, marks_text(section.score));
    if (section.provisional) provisional.push_back(heading);
    if (!section.override_score) continue;
    overrides.push_back(fmt::format("{} {:g}", heading, *section.override_score));
    reasons.push_back(section.override_reason);
  }
  std::vector<std::string> review = row.review;
  review.insert(review.end(), row.remarks.begin(), row.remarks.end());
  const auto joined = [](const std::vector<std::string>& all, const char* between) {
    return fmt::format("{}", fmt::join(all, between));
  };
  Cells cells{{"student", row.student},
              {"name", row.name},
              {"team", row.team},
              {"status", row.status},
              {"score", marks_text(row.score)},
              {"max_score", marks_text(row.max_score)},
              {"firm_score", marks_text(row.firm_score)},
              {"firm_max_score", marks_text(row.firm_max_score)},
              {"raw_score", marks_text(row.raw_score)},
              {"late_penalty", marks_text(row.late_penalty)},
              {"override", marks_text(row.override_score)},
              {"section_overrides", joined(overrides, ", ")},
              {"override_reason", joined(reasons, " / ")}};
  cells.insert(cells.end(), sections.begin(), sections.end());
  cells.insert(cells.end(), {{"provisional", joined(provisional, ", ")},
                             {"backend", row.backend},
                             {"submitted", row.submitted},
                             {"days_late", std::to_string(row.days_late)},
                             {"attempt", std::to_string(row.attempt)},
                             {"attempts", std::to_string(row.attempts)},
                             {"review", replace_all(joined(review, " "), "\n", " ")},
                             {"email", row.email},
                             {"source", row.source},
                             {"feedback", row.feedback},
                             {"result", row.result},
                             {"rubric_penalty", marks_text(row.rubric_penalty)},
                             {"slip_days", std::to_string(row.slip_days)}});
  return cells;
}

// In format 1 a section was firm or provisional as a whole.
void upgrade_from_format_1(nlohmann::json& class_marks) {
  class_marks["format"] = 2;
  for (nlohmann::json& row : class_marks.at("rows")) {
    row["attachment"] = row.at("source");
    row["not_examined"] = nlohmann::json::array();
    for (nlohmann::json& section : row.at("sections")) {
      const bool provisional = section.at("provisional");
      section["firm_score"] = provisional ? nlohmann::json(0) : section.at("score");
      section["firm_max_score"] = provisional ? nlohmann::json(0) : section.at("max_score");
      if (!provisional) continue;
      row["not_examined"].push_back(
          fmt::format("The marks for {} are provisional.", lower_case(section.at("title"))));
    }
  }
}

std::optional<std::string> differing_maxima(const ClassMarks& class_marks) {
  std::map<double, std::vector<const Row*>> by_maximum;
  for (const Row& row : class_marks.rows) {
    // Work that names no back end has run on no device.
    if (row.backend.empty() || !row.raw_score) continue;
    double maximum = 0;
    for (const SectionMark& section : row.sections) maximum += section.firm_max_score;
    by_maximum[std::round(100 * maximum) / 100].push_back(&row);
  }
  if (by_maximum.size() < 2) return std::nullopt;
  std::vector<std::string> parts;
  for (const auto& [maximum, rows] : by_maximum) {
    std::set<std::string> backends;
    for (const Row* row : rows) backends.insert(row->backend);
    parts.push_back(fmt::format("{:g} for {} ({})", maximum, counted(rows.size(), "student"),
                                fmt::join(backends, ", ")));
  }
  return fmt::format("The firm maximum differs within the class: {}.", fmt::join(parts, "; "));
}

}  // namespace

std::optional<double> SectionMark::amended_score() const {
  if (override_score || !score) return override_score;
  return std::clamp(*score + rubric_marks, 0.0, std::max(*score, max_score));
}

std::optional<double> SectionMark::amended_firm_score() const {
  if (override_score || !firm_score) return override_score;
  return std::clamp(*firm_score + rubric_marks, 0.0, std::max(*firm_score, firm_max_score));
}

std::string LineComment::with_marks() const {
  if (marks == 0) return text;
  return fmt::format("{} ({}{})", text, signed_marks_text(marks),
                     section == total_section ? "" : " for " + section);
}

bool Row::waits_for_staff() const {
  return !review.empty() || (!remarks.empty() && override_reason.empty()) ||
         std::ranges::count(regrades, "", &RegradeRequest::answer) > 0;
}

std::string signed_marks_text(double marks) {
  return marks == 0 ? "0" : fmt::format("{}{:g}", marks < 0 ? "−" : "+", std::abs(marks));
}

std::string marks_text(std::optional<double> marks) {
  return marks ? fmt::format("{:g}", *marks) : "";
}

std::string summary_of(const ClassMarks& class_marks) {
  std::vector<std::string> parts;
  for (const auto& [status, words] : {std::pair{"graded", "graded"},
                                      {"not_built", "not built"},
                                      {"needs_review", "to review"},
                                      {"grader_error", "that the grader failed on"},
                                      {missing_status, "missing"}}) {
    if (const auto count = std::ranges::count(class_marks.rows, status, &Row::status))
      parts.push_back(fmt::format("{} {}", count, words));
  }
  return fmt::format("{}: {}", counted(class_marks.rows.size(), "student"), fmt::join(parts, ", "));
}

std::vector<std::string> not_examined_in(const ClassMarks& class_marks) {
  std::map<std::string, std::size_t> students;
  for (const Row& row : class_marks.rows) {
    for (const std::string& part : row.not_examined) ++students[part];
  }
  std::vector<std::string> lines;
  lines.reserve(students.size() + 1);
  for (const auto& [part, count] : students)
    lines.push_back(fmt::format("For {}: {}", counted(count, "student"), part));
  if (auto line = differing_maxima(class_marks)) lines.push_back(*std::move(line));
  return lines;
}

bool has_class_marks(const fs::path& folder) { return fs::exists(folder / "class.json"); }

ClassMarks read_class_marks(const fs::path& folder) {
  if (!has_class_marks(folder)) {
    throw UsageError(
        folder.string() +
        " has no class.json. Give the --out folder of a `gpulab batch` that has finished.");
  }
  const fs::path file = folder / "class.json";
  try {
    auto json = nlohmann::json::parse(read_file(file));
    if (json.at("format") == 1) upgrade_from_format_1(json);
    if (json.at("format") != ClassMarks().format)
      throw UsageError(file.string() + " was written by a later gpulab.");
    json.emplace("gradings", nlohmann::json::array());
    return json;
  } catch (const nlohmann::json::exception&) {
    throw UsageError(
        file.string() +
        " is damaged. Remove it, and `gpulab batch` will write it again from the results.");
  }
}

std::string to_json(const ClassMarks& class_marks) {
  return nlohmann::json(class_marks).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

std::string to_gradebook(const ClassMarks& class_marks) {
  std::string text;
  for (const Row& row : class_marks.rows) {
    std::vector<std::string> headings;
    std::vector<std::string> cells;
    for (auto& [heading, cell] : cells_of(row)) {
      headings.push_back(std::move(heading));
      cells.push_back(std::move(cell));
    }
    if (text.empty()) text = csv_line(headings);
    text += csv_line(cells);
  }
  return text;
}

}  // namespace gpulab::classroom

#include "server/marked_source.hpp"

#include <fmt/format.h>

#include "classroom/feedback.hpp"
#include "report/phrases.hpp"
#include "server/staff_forms.hpp"
#include "support/display.hpp"

namespace gpulab::server {
namespace {

// Notes with no line of their own are under the empty SourceLine.
using NotesByLine = std::map<model::SourceLine, Json>;

void add_findings(const MarkedSource& source, const ShownNames& names, NotesByLine& notes) {
  const std::vector<model::Finding>& findings = source.result->observed.findings;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const model::Finding& finding = findings[i];
    const auto waived = std::ranges::find(source.waived, i, &classroom::WaivedFinding::index);
    const bool is_waived = waived != source.waived.end();
    // A helper's line has a finding for each of its callers, and a waiver names just one of them.
    const model::SourceLine named =
        finding.lines.empty() ? model::SourceLine{} : finding.lines.back();
    const model::SourceLine place = finding.lines.empty() ? named : finding.lines.front();
    const auto masked = [&](const std::string& text) { return names.masked(text, *source.row); };
    notes[source.result->submission.files.contains(place.file) ? place : model::SourceLine{}]
        .push_back(
            {{"finding",
              {{"code", finding.name()},
               {"callers", finding.lines.size() > 1 ? masked(report::place_of(finding.lines)) : ""},
               {"message", masked(report::words(finding.message))},
               {"output", masked(excerpt(finding.output, 12))},
               {"also", masked(report::short_list(finding.also))},
               {"waived", is_waived ? waived->reason : ""},
               {"can_waive",
                !source.attempt.empty() && !is_waived && classroom::can_be_waived(finding)},
               {"at_file", named.file},
               {"at_line", named.line > 0 ? Json(named.line) : Json()}}}});
  }
}

void add_comments(const MarkedSource& source, NotesByLine& notes) {
  for (const auto& [comment, row] : source.comments) {
    const bool is_placed = !comment.file.empty();
    notes[is_placed ? model::SourceLine{comment.file, comment.line} : model::SourceLine{}]
        .push_back({{"comment",
                     {{"words", comment.with_marks()},
                      {"lost_line", !is_placed && comment.line > 0 ? Json(comment.line) : Json()},
                      {"was", as_form_value(row)}}}});
  }
}

}  // namespace

std::string render_source(const Visit& visit, const MarkedSource& source) {
  constexpr std::size_t most_lines = 5000;  // Of all files. Beyond that, only lines with notes.
  const ShownNames names(visit, visit.lab().id());
  NotesByLine notes;
  add_findings(source, names, notes);
  add_comments(source, notes);
  const auto notes_on = [&](const model::SourceLine& line) {
    const auto found = notes.find(line);
    return found == notes.end()
               ? ""
               : visit.fragment("notes", {{"notes", found->second}, {"attempt", source.attempt}})
                     .body;
  };
  std::size_t shown = 0;
  Json files = Json::array();
  for (const auto& [name, content] : source.result->submission.files) {
    Json lines = Json::array();
    model::SourceLine where{name};
    for (const std::string& text : lines_of(printable(content))) {
      ++where.line;
      if (++shown > most_lines && !notes.contains(where)) continue;
      lines.push_back({{"number", where.line},
                       {"text", names.masked_code(text, *source.row)},
                       {"notes", notes_on(where)}});
    }
    files.push_back({{"file", name},
                     {"title", names.masked(printable(name), *source.row)},
                     {"lines", lines},
                     {"is_cut", shown > most_lines}});
  }
  return visit.fragment("source", {{"general", notes_on({})}, {"files", files}}).body;
}

std::string render_marks(const Visit& visit, const classroom::Row& row,
                         const model::Result* result) {
  Json lines = Json::array();
  if (result != nullptr) {
    for (const model::Section& section : result->marks.sections) {
      std::vector<std::string> reasons;
      for (const model::Item& item : section.items) {
        if (item.score >= item.max_score && item.firm_max_score == item.max_score) continue;
        reasons.push_back(
            fmt::format("{}: {}", report::words(item.title), report::reason_of(item)));
      }
      std::string marks = "not marked yet";
      if (section.firm_max_score == 0) {
        marks = "not examined";
      } else if (const std::optional<double> score = section.firm_score) {
        marks = fmt::format("{:g} / {:g}", *score, section.firm_max_score);
      }
      lines.push_back(
          {{"title", report::title_of(section.stage)}, {"marks", marks}, {"reasons", reasons}});
    }
  }
  const model::Result nothing{.marks = classroom::nominal_marks(visit.lab().assignment())};
  for (const auto& [title, marks, reason] :
       classroom::adjustments_of(row, result != nullptr ? *result : nothing).lines)
    lines.push_back({{"title", title}, {"marks", marks}, {"reasons", Json::array({reason})}});
  return visit.fragment("marks_table", {{"lines", lines}}).body;
}

}  // namespace gpulab::server

// The half of Staff that reads the sheets that give marks.
#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "classroom/staff.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

double signed_marks_in(const Sheet& sheet, const Sheet::Row& row, std::size_t column, double most) {
  const std::string text = Sheet::cell(row, column);
  const std::optional<double> marks = text.empty() ? 0 : to_number(text);
  if (!marks || text.ends_with('%') || std::abs(*marks) > most) {
    sheet.reject(row,
                 fmt::format("\"{0}\" is not a number of marks from -{1:g} to +{1:g}, which is "
                             "what its section is out of",
                             text, most));
  }
  return *marks;
}

void require_waivable(const Sheet& sheet, const Sheet::Row& row, const std::string& code,
                      const std::vector<std::string>& rules) {
  if (std::ranges::count(rules, as_label(code), as_label) > 0) return;
  const auto known = from_name<model::FindingCode>(replace_all(as_label(code), " ", "-"));
  if (!known || known == model::FindingCode::lab_rule) {
    sheet.reject(row, fmt::format("no finding has the code \"{}\". Copy the code from the "
                                  "student's feedback, such as leak or unchecked-launch",
                                  code));
  }
  if (const auto why = why_not_waivable(*known)) {
    sheet.reject(row, fmt::format("{} cannot be waived, since {}. Set the mark with an override, "
                                  "in overrides.csv",
                                  code, *why));
  }
}

}  // namespace

void Staff::read_marking(const model::Marks& nominal, const std::vector<std::string>& rules) {
  maxima_ = {{total_section, nominal.max_score}};
  for (const model::Section& section : nominal.sections)
    maxima_[as_label(name_of(section.stage))] = section.max_score;
  read_marks();
  read_overrides();
  read_rubric();
  read_comments(sheet("comments.csv"));
  read_waivers(rules);
  read_regrades();
}

std::string Staff::section_in(const Sheet& sheet, const Sheet::Row& row,
                              Sheet::Column column) const {
  std::string name = as_label(Sheet::cell(row, column));
  if (name.empty()) return total_section;
  if (maxima_.contains(name)) return name;
  std::vector<std::string> names;
  names.reserve(maxima_.size());
  for (const auto& [one, most] : maxima_) names.push_back(one);
  sheet.reject(
      row, fmt::format("there is no section \"{}\". There are: {}", name, fmt::join(names, ", ")));
}

void Staff::read_marks() {
  static const std::regex heading(R"((.*?\S) *(?:/|\(/?|\(?out of) *([\d.,]+)\)?)",
                                  std::regex::icase);
  const StaffSheet marks = sheet("marks.csv");
  const Sheet::Column comment = marks.column_for("comment");
  const std::vector<std::string> others = split(
      std::string(student_headings) + "|team|name|full name|comment|comments|feedback|note|notes",
      "|");
  const std::vector<std::string> headings = marks.record_headings();
  std::map<std::size_t, StaffSection> columns;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const std::string text = headings[i].substr(0, 200);
    if (text.empty() || std::ranges::count(others, as_label(text)) > 0) continue;
    std::smatch match;
    if (!std::regex_match(text, match, heading) || to_number(match.str(2)).value_or(0) <= 0) {
      marks.reject(marks.header(),
                   fmt::format(R"(say what "{0}" is out of, as in "{0} / 10")", text));
    }
    const StaffSection& section = sections_.emplace_back(
        columns[i] = {match[1], to_number(match.str(2)).value_or(0), headings[i]});
    if (!maxima_.emplace(as_label(section.title), section.max_score).second) {
      throw UsageError(fmt::format("{}: there is a section called {} already.",
                                   marks.path().string(), section.title));
    }
    maxima_[total_section] += section.max_score;
  }
  for_each_row(marks, {}, [&](const Sheet::Row& row, Decisions& own) {
    own.marks_row = StaffSheet::record_of(row, headings);
    if (!Sheet::cell(row, comment).empty()) own.comment = Sheet::cell(row, comment);
    for (const auto& [column, section] : columns) {
      if (Sheet::cell(row, column).empty()) continue;
      own.marks[as_label(section.title)] = marks.number(row, column, section.max_score);
    }
  });
}

void Staff::read_overrides() {
  const StaffSheet overrides = sheet("overrides.csv");
  const Sheet::Column section = overrides.column_for("section");
  const Sheet::Column attempt = overrides.column_for("attempt");
  const std::size_t score = overrides.required_for("score");
  const std::size_t reason = overrides.required_for("reason");
  const std::vector<std::string> headings = overrides.record_headings();
  for_each_row(overrides, section, [&](const Sheet::Row& row, Decisions& own) {
    const std::string name = section_in(overrides, row, section);
    if (Sheet::cell(row, reason).empty()) overrides.reject(row, "an override needs a reason");
    const bool accepts = name == total_section && as_label(Sheet::cell(row, score)) == "accept";
    own.overrides[name] = {
        accepts ? std::nullopt : std::optional(overrides.number(row, score, maxima_[name])),
        Sheet::cell(row, reason), AttemptName::in(overrides, row, attempt),
        StaffSheet::record_of(row, headings)};
  });
}

void Staff::read_rubric() {
  const StaffSheet rubric = sheet("rubric.csv");
  const std::size_t marks = rubric.required_for("marks");
  const std::vector<std::string> headings = rubric.record_headings();
  std::set<std::string> labels;
  for (const Sheet::Row& row : rubric.rows()) {
    const Record cells = StaffSheet::record_of(row, headings);
    const std::string item = value_in(cells, "item");
    if (item.empty()) rubric.reject(row, "the item has no name");
    if (!labels.insert(as_label(item)).second) rubric.reject(row, item + " is listed twice");
    const std::string section = section_in(rubric, row, rubric.column_for("section"));
    rubric_.push_back({item, section, signed_marks_in(rubric, row, marks, maxima_[section]),
                       value_in(cells, "text"), cells});
  }
}

void Staff::read_comments(const StaffSheet& sheet) {
  const std::size_t who = sheet.required_for("student");
  const Sheet::Column line = sheet.column_for("line");
  const Sheet::Column attempt = sheet.column_for("attempt");
  const std::vector<std::string> headings = sheet.record_headings();
  std::map<std::string, const RubricItem*> items;
  for (const RubricItem& item : rubric_) items[as_label(item.item)] = &item;
  for (const Sheet::Row& row : sheet.rows()) {
    const Record cells = StaffSheet::record_of(row, headings);
    const std::string item = value_in(cells, "item");
    const Comment comment{value_in(cells, "file"),
                          sheet.ordinal(row, line),
                          items[as_label(item)],
                          value_in(cells, "text"),
                          AttemptName::in(sheet, row, attempt),
                          cells};
    if (!item.empty() && comment.item == nullptr)
      sheet.reject(row, fmt::format("rubric.csv has no item \"{}\"", item));
    if (item.empty() && comment.text.empty())
      sheet.reject(row, "a comment needs an item or a text");
    for (const Person* person : named_in(sheet, row, who))
      decisions_[person].comments.push_back(comment);
  }
}

void Staff::bind_comments(const std::vector<Row>& rows_before) {
  for (const Row& row : rows_before) {
    const People found = roster_.with_id(row.student);
    if (found.size() != 1) continue;
    for (Comment& comment : decisions_[found[0]].comments) {
      if (comment.attempt.number != 0) continue;
      const auto known = row.commented_attempts.find(comment.key());
      comment.attempt.tag = known != row.commented_attempts.end() ? known->second : row.attempt_tag;
    }
  }
}

void Staff::read_waivers(const std::vector<std::string>& rules) {
  const StaffSheet waivers = sheet("waivers.csv");
  const std::size_t who = waivers.required_for("student");
  const std::size_t code = waivers.required_for("code");
  const std::size_t reason = waivers.required_for("reason");
  const Sheet::Column line = waivers.column_for("line");
  const Sheet::Column attempt = waivers.column_for("attempt");
  const std::vector<std::string> headings = waivers.record_headings();
  for (const Sheet::Row& row : waivers.rows()) {
    const Record cells = StaffSheet::record_of(row, headings);
    const Waiver waiver{Sheet::cell(row, code),
                        value_in(cells, "file"),
                        waivers.ordinal(row, line),
                        Sheet::cell(row, reason),
                        AttemptName::in(waivers, row, attempt),
                        cells,
                        waivers.place(row)};
    require_waivable(waivers, row, waiver.code, rules);
    if (waiver.reason.empty()) waivers.reject(row, "a waiver needs a reason");
    if (Sheet::cell(row, who) == whole_class) {
      class_waivers_.push_back(waiver);
      continue;
    }
    for (const Person* person : named_in(waivers, row, who))
      decisions_[person].waivers.push_back(waiver);
  }
}

std::map<std::string, std::vector<RegradeRequest>> read_regrade_requests(const StaffSheet& sheet) {
  (void)sheet.required_for("student");
  const std::vector<std::string> headings = sheet.record_headings();
  std::map<std::string, std::vector<RegradeRequest>> requests;
  for (const Sheet::Row& row : sheet.rows()) {
    const Record cells = StaffSheet::record_of(row, headings);
    requests[as_alias(value_in(cells, "student"))].push_back(
        {value_in(cells, "section"), value_in(cells, "asked"), value_in(cells, "reason"),
         value_in(cells, "answer"), cells});
  }
  return requests;
}

// Students write this sheet, and it gives no marks. So a row that fits nobody does not stop the
// run.
void Staff::read_regrades() {
  for (auto& [student, requests] : read_regrade_requests(sheet("regrades.csv"))) {
    if (const People found = roster_.with_id(student); found.size() == 1) {
      std::ranges::move(requests, std::back_inserter(decisions_[found[0]].regrades));
    } else {
      notices_.push_back(fmt::format("regrades.csv: no one student has the id \"{}\".", student));
    }
  }
}

}  // namespace gpulab::classroom

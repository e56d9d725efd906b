#include "classroom/grade_sheet.hpp"

#include <fmt/format.h>

#include <regex>

#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

using Wanted = std::optional<std::string>;

constexpr Headings brightspace_ids = "orgdefinedid|org defined id|username";

// The first group of `pattern` matches an assignment's title. Returns nothing if the sheet has no
// assignment at all, and then the lab's column must be added.
Sheet::Column column_of_lab(const Sheet& sheet, const std::regex& pattern,
                            const ClassMarks& class_marks, const Wanted& wanted) {
  const std::set<std::string> titles =
      wanted ? std::set{as_label(*wanted)}
             : std::set{as_label(class_marks.title), as_label(class_marks.assignment)};
  std::vector<std::string> headings;
  std::vector<std::size_t> fitting;
  for (std::size_t i = 0; i < sheet.header().cells.size(); ++i) {
    const std::string heading = Sheet::cell(sheet.header(), i).substr(0, 300);
    std::smatch match;
    const bool is_assignment = std::regex_match(heading, match, pattern);
    if (is_assignment) headings.push_back(heading);
    if (titles.contains(as_label(heading)) ||
        (is_assignment && titles.contains(as_label(match.str(1)))))
      fitting.push_back(i);
  }
  if (fitting.size() == 1) return fitting[0];
  if (headings.empty()) return std::nullopt;
  sheet.reject(sheet.header(), fmt::format("say with --column which of these is the lab's: {}",
                                           fmt::join(headings, "; ")));
}

void keep_columns(GradeSheet& grades, Headings identifying) {
  for (const std::string& heading : split(identifying, "|")) {
    if (const Sheet::Column column = grades.sheet.column(heading))
      grades.columns_to_keep.insert(*column);
  }
  if (!grades.columns_to_keep.insert(grades.mark).second)
    grades.sheet.reject(grades.sheet.header(),
                        "--column names a column that says who a student is");
}

std::vector<std::string> cells_under(const Sheet& sheet, const Sheet::Row& row, Headings headings) {
  std::vector<std::string> cells;
  for (const std::string& heading : split(headings, "|"))
    cells.push_back(Sheet::cell(row, sheet.column(heading)));
  return cells;
}

std::string name_from_parts(const Sheet& sheet, const Sheet::Row& row) {
  return std::string(trim(Sheet::cell(row, sheet.column("first name|firstname")) + " " +
                          Sheet::cell(row, sheet.column("last name|lastname"))));
}

// Canvas adds an assignment's number to its title. It takes a heading without a number for a new
// assignment.
GradeSheet read_canvas(Sheet given, const ClassMarks& class_marks, const Wanted& wanted) {
  GradeSheet grades{std::move(given)};
  Sheet& sheet = grades.sheet;
  const std::size_t id = sheet.required("id");
  const std::size_t first = sheet.required("student|lastname|last name");
  if (const auto column =
          column_of_lab(sheet, std::regex(R"((.*) \(\d+\))"), class_marks, wanted)) {
    grades.mark = *column;
  } else {
    grades.mark = sheet.add_column(wanted.value_or(class_marks.title));
  }
  keep_columns(grades,
               "student|lastname|last name|firstname|first name|id|sis user id|sis login id|"
               "integration id|root account|section");
  for (const Sheet::Row& row : sheet.rows()) {
    if (!Sheet::cell(row, id).empty()) {
      grades.students.push_back(
          {row, Sheet::cell(row, id), cells_under(sheet, row, "sis login id|sis user id"),
           sheet.column("student") ? Sheet::cell(row, first) : name_from_parts(sheet, row)});
    } else if (as_label(Sheet::cell(row, first)) == "points possible") {
      const bool is_given = !Sheet::cell(row, grades.mark).empty();
      grades.max_score =
          is_given ? sheet.number(row, grades.mark, 1e6) : class_marks.rows.front().max_score;
      if (!is_given) sheet.set(row, grades.mark, class_marks.rows.front().max_score);
      grades.rows_to_keep.insert(row.number);
    }
  }
  return grades;
}

GradeSheet read_moodle(Sheet given, const Wanted& wanted) {
  GradeSheet grades{std::move(given)};
  const Sheet& sheet = grades.sheet;
  if (sheet.rows().empty()) sheet.reject(sheet.header(), "the sheet has no students");
  const std::optional<Worksheet> columns = as_worksheet(sheet);
  if (!columns) {
    sheet.reject(
        sheet.header(),
        "it lacks the participants' numbers or the maximum grade. Use Moodle's grading worksheet");
  }
  grades.mark = wanted ? sheet.required(as_label(*wanted)) : columns->grade;
  grades.comment = sheet.column("feedback comments");
  grades.max_score = sheet.number(sheet.rows().front(), columns->maximum, 1e6);
  for (const Sheet::Row& row : sheet.rows()) {
    std::vector<std::string> ids = cells_under(sheet, row, "username|id number");
    ids.push_back(Sheet::cell(row, columns->email));
    grades.students.push_back({row, columns->participant_in(row), ids,
                               Sheet::cell(row, columns->name), columns->possible_groups_in(row)});
  }
  return grades;
}

// A heading is "Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>". Each row must end in "#".
GradeSheet read_brightspace(Sheet given, const ClassMarks& class_marks, const Wanted& wanted) {
  constexpr Headings ids = brightspace_ids;
  GradeSheet grades{std::move(given)};
  Sheet& sheet = grades.sheet;
  (void)sheet.required(ids);
  const std::regex pattern(R"((.*) Points Grade(?: <.*>)?)", std::regex::icase);
  const Sheet::Column column = column_of_lab(sheet, pattern, class_marks, wanted);
  if (!column) {
    sheet.reject(sheet.header(),
                 "no column is a \"Points Grade\". Export the lab's grade item, with its points");
  }
  grades.mark = *column;
  keep_columns(grades, ids);
  grades.columns_to_keep.insert(sheet.required("end of line indicator"));
  const std::string heading = Sheet::cell(sheet.header(), column);
  if (std::smatch match;
      std::regex_search(heading, match, std::regex(R"(MaxPoints:([\d.,]+))", std::regex::icase)))
    grades.max_score = to_number(match.str(1));
  for (const Sheet::Row& row : sheet.rows()) {
    grades.students.push_back({row, "", cells_under(sheet, row, std::string(ids) + "|email"),
                               name_from_parts(sheet, row)});
  }
  return grades;
}

}  // namespace

Sheet open_grade_sheet(const fs::path& file, Platform platform) {
  constexpr std::array<Headings, 3> headers{"id", "identifier", brightspace_ids};
  return {file, headers.at(static_cast<std::size_t>(platform)), Sheet::Origin::platform};
}

GradeSheet read_grade_sheet(Sheet sheet, Platform platform, const ClassMarks& class_marks,
                            const Wanted& column) {
  if (platform == Platform::canvas) return read_canvas(std::move(sheet), class_marks, column);
  if (platform == Platform::moodle) return read_moodle(std::move(sheet), column);
  return read_brightspace(std::move(sheet), class_marks, column);
}

}  // namespace gpulab::classroom

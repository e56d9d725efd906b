#include "classroom/worksheet.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

std::size_t start_of_last_number(const std::string& text) {
  return text.find_last_not_of("0123456789") + 1;
}

// The first of the columns from `first` to before `end` that has such a cell.
Sheet::Column first_column_with(const std::vector<Sheet::Row>& rows, std::size_t first,
                                std::size_t end, std::string_view part) {
  for (std::size_t i = first; i < end; ++i) {
    const auto has_part = [&](const Sheet::Row& row) {
      return contains(Sheet::cell(row, i), part);
    };
    if (std::ranges::any_of(rows, has_part)) return i;
  }
  return std::nullopt;
}

// The maximum is the last column that has one number in every row.
Sheet::Column column_of_maximum(const Sheet& sheet, const std::vector<Sheet::Row>& rows) {
  if (const Sheet::Column named = sheet.column("maximum grade")) return named;
  for (std::size_t i = sheet.header().cells.size() - 1; i > 2; --i) {
    const std::optional<double> first = to_number(Sheet::cell(rows.front(), i));
    const auto is_same = [&](const Sheet::Row& row) {
      return to_number(Sheet::cell(row, i)) == first;
    };
    if (first > 0.0 && std::ranges::all_of(rows, is_same)) return i;
  }
  return std::nullopt;
}

}  // namespace

std::string Worksheet::participant_in(const Sheet::Row& row) const {
  const std::string text = Sheet::cell(row, id);
  return text.substr(start_of_last_number(text));
}

std::vector<std::string> Worksheet::possible_groups_in(const Sheet::Row& row) const {
  std::vector<std::string> cells;
  for (std::size_t i = name.value_or(id) + 1; i < grade; ++i) cells.push_back(Sheet::cell(row, i));
  return cells;
}

std::optional<Worksheet> as_worksheet(const Sheet& sheet) {
  const std::vector<Sheet::Row> rows = sheet.rows();
  if (rows.empty()) return std::nullopt;
  Worksheet columns{.id = sheet.column("identifier").value_or(0)};
  // Every identifier is the same word, followed by a number.
  constexpr std::size_t shortest_word = 5;
  const std::string first = Sheet::cell(rows.front(), columns.id);
  const std::string word = lower_case(first.substr(0, start_of_last_number(first)));
  const auto is_participant = [&](const Sheet::Row& row) {
    const std::string number = columns.participant_in(row);
    return !number.empty() && lower_case(Sheet::cell(row, columns.id)) == word + number;
  };
  if (word.size() < shortest_word || !std::ranges::all_of(rows, is_participant))
    return std::nullopt;
  const Sheet::Column maximum = column_of_maximum(sheet, rows);
  if (!maximum || *maximum == 0) return std::nullopt;

  columns.maximum = *maximum;
  columns.grade = sheet.column("grade").value_or(*maximum - 1);
  const auto could_be_grade = [&](const Sheet::Row& row) {
    return Sheet::cell(row, columns.grade).empty() || to_number(Sheet::cell(row, columns.grade));
  };
  // If the cells do not look like grades, somebody has moved the columns.
  if (!sheet.column("grade") && !std::ranges::all_of(rows, could_be_grade)) return std::nullopt;
  columns.email = first_column_with(rows, 0, columns.grade, "@");
  // The status comes between the name and the grade.
  const bool is_english = sheet.column("maximum grade").has_value();
  columns.name = is_english || columns.id + 2 >= columns.grade ? sheet.column("full name")
                                                               : Sheet::Column(columns.id + 1);
  columns.submitted = is_english
                          ? sheet.column("last modified (submission)")
                          : first_column_with(rows, *maximum + 1, sheet.header().cells.size(), ":");
  return columns;
}

}  // namespace gpulab::classroom

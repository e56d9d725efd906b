// A CSV file as a spreadsheet saves it: with any usual separator, a BOM, a title above the header,
// empty rows and decimal commas. Every error is a UsageError that names the file, the row and the
// fix.
#pragma once

#include <map>
#include <set>
#include <span>

#include "support/files.hpp"

namespace gpulab::classroom {

// Headings that mean the same, the preferred first: "student|login". They are matched as labels.
using Headings = std::string_view;

// The form in which headings are compared: lower case, with '_' and '-' as spaces, and one space
// between words.
std::string as_label(std::string_view text);

// "7.5", "7,5" or "7.5 %". Nothing for anything else.
std::optional<double> to_number(std::string_view text);

// The text as a cell that no spreadsheet takes for a formula. Sheet::cell() gives the text back.
std::string as_text_cell(std::string_view text);

class Sheet {
 public:
  static constexpr std::uintmax_t most_bytes = 16U << 20U;

  struct Row {
    std::size_t number = 0;  // As a spreadsheet shows it.
    std::vector<std::string> cells;
  };
  using Column = std::optional<std::size_t>;

  // A platform's sheet may have headings in any language, and every cell of it is kept as it is.
  enum class Origin : bool { staff, platform };

  // The header is the first row that has one of these headings.
  Sheet(const fs::path& path, Headings marks_header, Origin origin = Origin::staff);
  // From these bytes, in place of the file's.
  Sheet(fs::path path, std::string text, Headings marks_header, Origin origin = Origin::staff);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] const Row& header() const { return rows_[header_]; }
  [[nodiscard]] std::vector<Row> rows() const;  // Below the header, less the empty ones.

  [[nodiscard]] Column column(Headings headings) const;
  [[nodiscard]] std::size_t required(Headings headings) const;

  // Trimmed, and empty if there is no such column.
  [[nodiscard]] static std::string cell(const Row& row, Column column);
  [[nodiscard]] double number(const Row& row, std::size_t column, double most) const;
  // A whole number from 1 up, or 0 for an empty cell.
  [[nodiscard]] int ordinal(const Row& row, Column column) const;
  [[nodiscard]] std::string place(const Row& row) const;  // "roster.csv, row 7"
  [[noreturn]] void reject(const Row& row, const std::string& problem) const;

  void set(const Row& row, std::size_t column, std::string text);
  void set(const Row& row, std::size_t column, double value);
  const Row& add_row();             // Its cells are empty.
  void remove_row(const Row& row);  // The rows below it are numbered anew.
  std::size_t add_column(const std::string& heading);
  void remove_column(std::size_t column);
  // The header stays too. Rows and columns are numbered anew.
  void keep_only(const std::set<std::size_t>& row_numbers, const std::set<std::size_t>& columns);
  [[nodiscard]] std::string text() const;  // With the separator, line ends and BOM that it had.
  [[nodiscard]] std::string line_of(const Row& row) const;  // As text() has it.
  [[nodiscard]] char separator() const { return separator_; }

 private:
  void check_rows() const;

  fs::path path_;
  std::vector<Row> rows_;
  std::size_t header_ = 0;
  char separator_ = ',';
  bool has_bom_ = false;
  bool has_crlf_ = false;
};

// Where sheets are read from: the disk, unless there is a draft. A change can be tried out on
// drafts before anything is saved.
class SheetFiles {
 public:
  void set_draft(const fs::path& file, std::string text);
  [[nodiscard]] bool has(const fs::path& file) const;
  [[nodiscard]] Sheet open(const fs::path& file, Headings marks_header,
                           Sheet::Origin origin = Sheet::Origin::staff) const;
  void save_drafts() const;

 private:
  std::map<fs::path, std::string> drafts_;
};

// A line of a sheet of gpulab's own. No cell in it can be taken for a formula.
std::string csv_line(std::vector<std::string> cells);

}  // namespace gpulab::classroom

#include "classroom/sheet.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/unicode.hpp"

namespace gpulab::classroom {
namespace {

constexpr std::string_view bom = "\uFEFF";

struct Parse {
  std::vector<Sheet::Row> rows{{1}};
  bool whole = false;  // False if parsing stopped at an error in the last row.
  std::optional<std::size_t> header;

  [[nodiscard]] std::size_t width() const { return header ? rows[*header].cells.size() : 0; }
};

Parse parse_with(std::string_view text, char separator, Sheet::Origin origin) {
  Parse parse;
  const auto add_cell = [](void* cell, std::size_t size, void* to) {
    static_cast<Parse*>(to)->rows.back().cells.emplace_back(
        size > 0 ? static_cast<const char*>(cell) : "", size);
  };
  const auto add_row = [](int /*end*/, void* to) {
    std::vector<Sheet::Row>& rows = static_cast<Parse*>(to)->rows;
    rows.push_back({rows.size() + 1});
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  if (origin == Sheet::Origin::platform) {
    csv_set_space_func(&parser, [](unsigned char /*letter*/) { return 0; });
  }
  parse.whole =
      csv_parse(&parser, text.data(), text.size(), add_cell, add_row, &parse) == text.size() &&
      csv_fini(&parser, add_cell, add_row, &parse) == 0;
  csv_free(&parser);
  if (parse.whole) parse.rows.pop_back();
  return parse;
}

std::string trimmed(std::string_view cell) {
  return std::string(trim(replace_all(std::string(cell), "\u00A0", " ")));
}

std::size_t filled_cells(const Sheet::Row& row) {
  return static_cast<std::size_t>(std::ranges::count_if(
      row.cells, [](const std::string& cell) { return !trimmed(cell).empty(); }));
}

Sheet::Column column_in(const Sheet::Row& row, Headings headings) {
  for (const std::string& heading : split(headings, "|")) {
    const auto found = std::ranges::find(row.cells, heading, as_label);
    if (found != row.cells.end()) return found - row.cells.begin();
  }
  return std::nullopt;
}

std::optional<std::size_t> find_header(const Parse& parse, Headings headings,
                                       Sheet::Origin origin) {
  for (std::size_t i = 0; i < std::min<std::size_t>(parse.rows.size(), 50); ++i) {
    const Sheet::Row& row = parse.rows[i];
    if (column_in(row, headings) || (origin == Sheet::Origin::platform && filled_cells(row) > 2)) {
      return i;
    }
  }
  return std::nullopt;
}

std::string bytes_of(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw UsageError("There is no file " + path.string() + ".");
  if (fs::file_size(path) > Sheet::most_bytes) {
    throw UsageError(
        fmt::format("{} is larger than {}.", path.string(), in_bytes(Sheet::most_bytes)));
  }
  return read_file(path);
}

std::string line_of(std::span<const std::string> cells, char separator) {
  std::vector<std::string> written;
  for (const std::string& cell : cells) {
    std::string& text = written.emplace_back(cell);
    // Semicolons and tabs too, for a spreadsheet that is told to split at them all.
    if (cell.find_first_of(std::string{separator} + ";\t\"\r\n") == std::string::npos) continue;
    text.resize(csv_write(nullptr, 0, cell.data(), cell.size()));
    csv_write(text.data(), text.size(), cell.data(), cell.size());
  }
  return fmt::format("{}", fmt::join(written, std::string{separator}));
}

}  // namespace

std::string as_label(std::string_view text) {
  return lower_case(fmt::format("{}", fmt::join(split(trimmed(text), " \t\r\n_-"), " ")));
}

std::optional<double> to_number(std::string_view text) {
  std::string digits =
      replace_all(trimmed(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))), ",", ".");
  if (digits.starts_with('+')) digits.erase(0, 1);
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto read = std::from_chars(digits.data(), end, value);
  return read.ec == std::errc{} && read.ptr == end && std::isfinite(value) ? std::optional(value)
                                                                           : std::nullopt;
}

Sheet::Sheet(fs::path path, Headings marks_header, Origin origin) : path_(std::move(path)) {
  std::string text = bytes_of(path_);
  has_bom_ = has_byte_order_mark(text);
  text = without_byte_order_mark(std::move(text));
  if (contains(text, std::string_view("\0", 1)) || as_utf8(text) != text) {
    throw UsageError(path_.string() + " is not UTF-8 text. Save it as \"CSV UTF-8\".");
  }
  has_crlf_ = contains(text, "\r\n");
  text = replace_all(std::move(text), "\r\n", "\n");

  // The right separator is the one that splits the header into the most cells.
  Parse best;
  for (const char separator : {',', ';', '\t', '|'}) {
    Parse parse = parse_with(text, separator, origin);
    parse.header = find_header(parse, marks_header, origin);
    if (parse.width() <= best.width()) continue;
    best = std::move(parse);
    separator_ = separator;
  }
  if (!best.header) {
    throw UsageError(fmt::format("{} has no header: no row has a column called {}.", path_.string(),
                                 fmt::join(split(marks_header, "|"), ", or ")));
  }
  header_ = *best.header;
  rows_ = std::move(best.rows);
  if (!best.whole) reject(rows_.back(), "a quotation mark is not closed, or is inside a cell");
  check_rows();
}

void Sheet::check_rows() const {
  const std::vector<std::string>& headings = header().cells;
  for (const Row& row : rows()) {
    for (std::size_t i = headings.size(); i < row.cells.size(); ++i) {
      if (cell(row, i).empty()) continue;
      reject(row, fmt::format("it has more cells than the header. Put quotation marks around a "
                              "cell that has \"{}\" in it",
                              separator_));
    }
  }
}

std::vector<Sheet::Row> Sheet::rows() const {
  std::vector<Row> filled;
  for (const Row& row : std::span(rows_).subspan(header_ + 1)) {
    if (filled_cells(row) > 0 && row.cells != header().cells) filled.push_back(row);
  }
  return filled;
}

Sheet::Column Sheet::column(Headings headings) const {
  const Column found = column_in(header(), headings);
  if (found && std::ranges::count(header().cells, as_label(header().cells[*found]), as_label) > 1) {
    reject(header(), fmt::format("two columns are called \"{}\"", cell(header(), found)));
  }
  return found;
}

std::size_t Sheet::required(Headings headings) const {
  if (const Column found = column(headings)) return *found;
  reject(header(), fmt::format("the header has no column called {}", split(headings, "|").front()));
}

std::string Sheet::cell(const Row& row, Column column) {
  return column && *column < row.cells.size() ? trimmed(row.cells[*column]) : "";
}

double Sheet::number(const Row& row, std::size_t column, double most) const {
  const std::string text = cell(row, column);
  const auto value = to_number(text);
  if (!value || text.ends_with('%') || *value < 0 || *value > most) {
    reject(row, fmt::format("\"{}\" is not a number from 0 to {:g}", text, most));
  }
  return *value;
}

std::string Sheet::place(const Row& row) const {
  return fmt::format("{}, row {}", path_.string(), row.number);
}

void Sheet::reject(const Row& row, const std::string& problem) const {
  throw UsageError(fmt::format("{}: {}.", place(row), problem));
}

void Sheet::set(const Row& row, std::size_t column, std::string text) {
  std::vector<std::string>& cells = rows_.at(row.number - 1).cells;
  cells.resize(std::max(cells.size(), column + 1));
  cells[column] = std::move(text);
}

// Writes a number with the sheet's own decimal mark. If the sheet has no example, semicolons mean
// decimal commas.
void Sheet::set(const Row& row, std::size_t column, double value) {
  const auto has_decimals_after = [&](char mark) {
    const auto shows_it = [&](const std::string& text) {
      const std::size_t place = text.find(mark);
      // A mark with three digits after it may be a thousands separator.
      return place != std::string::npos && text.size() - place != 4 && to_number(text).has_value();
    };
    return std::ranges::any_of(
        rows_, [&](const Row& one) { return std::ranges::any_of(one.cells, shows_it); });
  };
  const bool comma = !has_decimals_after('.') && (separator_ == ';' || has_decimals_after(','));
  set(row, column, replace_all(fmt::format("{:g}", value), ".", comma ? "," : "."));
}

void Sheet::add_row(std::size_t column, std::string text) {
  Row& row =
      rows_.emplace_back(Row{rows_.size() + 1, std::vector<std::string>(header().cells.size())});
  row.cells.at(column) = std::move(text);
}

void Sheet::keep_only(const std::set<std::size_t>& row_numbers,
                      const std::set<std::size_t>& columns) {
  std::vector<Row> kept;
  for (const Row& row : rows_) {
    if (row.number != header().number && !row_numbers.contains(row.number)) continue;
    Row& narrow = kept.emplace_back(Row{kept.size() + 1});
    for (const std::size_t column : columns)
      narrow.cells.push_back(column < row.cells.size() ? row.cells[column] : "");
  }
  rows_ = std::move(kept);
  header_ = 0;
}

std::string Sheet::text() const {
  std::string text(has_bom_ ? bom : "");
  for (const Row& row : rows_) text += line_of(row.cells, separator_) + (has_crlf_ ? "\r\n" : "\n");
  return text;
}

std::string csv_line(std::vector<std::string> cells) {
  for (std::string& cell : cells) {
    cell = printable(cell);
    const std::string_view start = trim(cell).substr(0, 1);
    if (!start.empty() && contains("=+-@", start)) cell.insert(0, "'");
  }
  return line_of(cells, ',') + "\n";
}

}  // namespace gpulab::classroom

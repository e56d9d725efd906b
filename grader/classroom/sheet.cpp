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

std::string joined_cells(std::span<const std::string> cells, char separator) {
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

// Whether the first character that is not an apostrophe would start a formula.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\n");
  return first != std::string_view::npos && contains("=+-@", text.substr(first, 1));
}

fs::path draft_name(const fs::path& file) { return fs::absolute(file).lexically_normal(); }

}  // namespace

std::string as_text_cell(std::string_view text) {
  const bool is_negative_number = text.starts_with('-') && to_number(text).has_value();
  return (looks_like_formula(text) && !is_negative_number ? "'" : "") + printable(text);
}

std::string as_label(std::string_view text) {
  return lower_case(fmt::format("{}", fmt::join(split(trimmed(text), " \t\r\n_-"), " ")));
}

std::optional<double> to_number(std::string_view text) {
  std::string digits =
      replace_all(trimmed(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))), ",", ".");
  if (digits.starts_with('+')) digits.erase(0, 1);
  digits = replace_all(std::move(digits), "\u2212", "-");
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto read = std::from_chars(digits.data(), end, value);
  return read.ec == std::errc{} && read.ptr == end && std::isfinite(value) ? std::optional(value)
                                                                           : std::nullopt;
}

Sheet::Sheet(const fs::path& path, Headings marks_header, Origin origin)
    : Sheet(path, bytes_of(path), marks_header, origin) {}

Sheet::Sheet(fs::path path, std::string text, Headings marks_header, Origin origin)
    : path_(std::move(path)) {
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
    constexpr std::size_t most_bytes_to_header = 65536;
    Parse parse =
        parse_with(std::string_view(text).substr(0, most_bytes_to_header), separator, origin);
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
  best = parse_with(text, separator_, origin);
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
  std::string text = column && *column < row.cells.size() ? trimmed(row.cells[*column]) : "";
  if (text.starts_with('\'') && looks_like_formula(text)) text.erase(0, 1);
  return text;
}

double Sheet::number(const Row& row, std::size_t column, double most) const {
  const std::string text = cell(row, column);
  const auto value = to_number(text);
  if (!value || text.ends_with('%') || *value < 0 || *value > most) {
    reject(row, fmt::format("\"{}\" is not a number from 0 to {:g}", text, most));
  }
  return *value;
}

int Sheet::ordinal(const Row& row, Column column) const {
  const std::string text = cell(row, column);
  if (text.empty()) return 0;
  const double value = to_number(text).value_or(0);
  // "1,000" may be a thousand, or one with three decimals.
  if (value < 1 || value > 1e7 || value != std::floor(value) || text.ends_with(",000") ||
      text.ends_with(".000") || text.ends_with('%')) {
    reject(row, fmt::format("\"{}\" is not a whole number from 1 up, in digits alone", text));
  }
  return static_cast<int>(value);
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

const Sheet::Row& Sheet::add_row() {
  return rows_.emplace_back(Row{rows_.size() + 1, std::vector<std::string>(header().cells.size())});
}

void Sheet::remove_row(const Row& row) {
  const std::size_t number = row.number;
  rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(number) - 1);
  for (Row& below : std::span(rows_).subspan(number - 1)) --below.number;
}

std::size_t Sheet::add_column(const std::string& heading) {
  const std::size_t column = header().cells.size();
  for (const Row& row : rows()) set(row, column, "");
  set(header(), column, heading);
  return column;
}

void Sheet::remove_column(std::size_t column) {
  for (Row& row : std::span(rows_).subspan(header_)) {
    if (column < row.cells.size())
      row.cells.erase(row.cells.begin() + static_cast<std::ptrdiff_t>(column));
  }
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

std::string Sheet::line_of(const Row& row) const {
  return joined_cells(row.cells, separator_) + (has_crlf_ ? "\r\n" : "\n");
}

std::string Sheet::text() const {
  std::string text(has_bom_ ? bom : "");
  for (const Row& row : rows_) text += line_of(row);
  return text;
}

void SheetFiles::set_draft(const fs::path& file, std::string text) {
  if (text.size() > Sheet::most_bytes) {
    throw UsageError(
        fmt::format("{} would be larger than {}.", file.string(), in_bytes(Sheet::most_bytes)));
  }
  drafts_[draft_name(file)] = std::move(text);
}

bool SheetFiles::has(const fs::path& file) const {
  return drafts_.contains(draft_name(file)) || fs::exists(file);
}

Sheet SheetFiles::open(const fs::path& file, Headings marks_header, Sheet::Origin origin) const {
  const auto draft = drafts_.find(draft_name(file));
  return {file, draft != drafts_.end() ? draft->second : bytes_of(file), marks_header, origin};
}

// A sheet may be a link to a shared file, and its permissions may let a colleague edit it.
void SheetFiles::save_drafts() const {
  for (const auto& [file, text] : drafts_) {
    if (fs::exists(file)) {
      replace_file(fs::canonical(file), text, fs::status(file).permissions());
    } else {
      replace_private_file(file, text);
    }
  }
}

std::string csv_line(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = as_text_cell(printable(cell));
  return joined_cells(cells, ',') + "\n";
}

}  // namespace gpulab::classroom

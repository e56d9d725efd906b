// Reads and writes the text files of main.cpp: rows of numbers. The grader does not use this file.
//
// Spaces, tabs, commas or semicolons may part the numbers; with tabs or semicolons, or in quotes, a
// comma is a decimal point. Empty rows, rows that start with #, and titles above the numbers are
// skipped. A heading with the columns' names may give them in another order. A file may be 1 GiB.
#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace lab {

using Words = std::vector<std::string>;

// `place` says where the text came from. An integer may be hexadecimal, after 0x.
template <typename Number>
Number to_number(const std::string& text, const std::string& place) {
  const char* first = text.data() + (text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  const char* last = text.data() + text.size();
  Number value{};
  std::from_chars_result read{};
  if constexpr (std::is_integral_v<Number>) {
    const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    read =
        std::from_chars(is_hexadecimal ? first + 2 : first, last, value, is_hexadecimal ? 16 : 10);
  } else {
    read = std::from_chars(first, last, value);
  }
  if (read.ec == std::errc{} && read.ptr == last && std::isfinite(value)) return value;
  throw std::runtime_error(place + ": \"" + text.substr(0, 40) + "\" is not " +
                           (std::is_integral_v<Number>
                                ? "a whole number from 0 up that fits, in digits only"
                                : "a finite number"));
}

struct Row {
  std::string place;  // "file:line"
  Words cells;

  template <typename Number>
  [[nodiscard]] Number at(std::size_t column) const {
    return to_number<Number>(cells.at(column), place);
  }
};

inline Words cells_of(const std::string& line) {
  const bool commas_part = line.find_first_of(";\t") == std::string::npos;
  Words cells(1);
  bool quoted = false;
  for (const char letter : line) {
    const bool is_comma = letter == ',';
    if (letter == '"') {
      quoted = !quoted;
    } else if (is_comma ? commas_part && !quoted
                        : std::string_view(" \t;\x1A").find(letter) != std::string_view::npos) {
      cells.emplace_back();
    } else {
      cells.back() +=
          is_comma ? '.' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  std::erase(cells, "");
  return cells;
}

inline Words lines_in(const std::string& path) {
  if (struct stat about{}; ::stat(path.c_str(), &about) == 0 && about.st_size > 1L << 30U) {
    throw std::runtime_error(path + " is larger than the 1 GiB that a file may be");
  }
  std::ifstream file(path, std::ios::binary);
  Words lines(1);
  for (char letter = 0; file.get(letter);) {
    if (letter == '\0') throw std::runtime_error(path + " is UTF-16 or not text; save it as UTF-8");
    if (letter == '\r' && file.peek() == '\n') continue;
    if (letter == '\n' || letter == '\r') {
      lines.emplace_back();
    } else {
      lines.back() += letter;
    }
  }
  if (!file.eof()) throw std::runtime_error("cannot read " + path);
  if (lines[0].starts_with("\xEF\xBB\xBF")) lines[0].erase(0, 3);  // A byte order mark.
  return lines;
}

inline bool starts_like_a_number(const std::string& cell) {
  return cell.find_first_of("+-.0123456789") == 0 || cell == "nan" || cell == "inf";
}

// Each row's cells are in the order of `columns`, whose names are in lower case.
inline std::vector<Row> read_rows(const std::string& path, const Words& columns) {
  std::vector<Row> rows;
  Words heading = columns;
  std::size_t number = 0;
  for (const std::string& line : lines_in(path)) {
    const std::string place = path + ":" + std::to_string(++number);
    const Words cells = cells_of(line);
    if (cells.empty() || cells[0].starts_with('#')) continue;
    // A row with a slip in its first cell must not pass for a title.
    const bool is_like_data = starts_like_a_number(cells[0]) ||
                              (cells.size() == columns.size() &&
                               std::all_of(cells.begin() + 1, cells.end(), starts_like_a_number));
    if (rows.empty() && !is_like_data) {
      if (std::ranges::is_permutation(cells, columns)) heading = cells;
      continue;
    }
    if (cells.size() != columns.size()) {
      std::string message = place + ": this row has " + std::to_string(cells.size()) +
                            " values, where it should have";
      for (const std::string& column : columns) message += " " + column;
      throw std::runtime_error(message + "; with decimal commas, part them by semicolons");
    }
    Row& row = rows.emplace_back(Row{place, {}});
    for (const std::string& column : columns) {
      row.cells.push_back(
          cells[static_cast<std::size_t>(std::ranges::find(heading, column) - heading.begin())]);
    }
  }
  return rows;
}

// To stdout if the path is "-".
inline void write_text(const std::string& path, const std::string& text) {
  std::ofstream file;
  if (path != "-") file.open(path);
  if (!((path != "-" ? file : std::cout) << text << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

}  // namespace lab

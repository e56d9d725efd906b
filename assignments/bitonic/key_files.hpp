// Reads and writes the text files of main.cpp: one integer a line, and at most 1 GiB. The grader
// does not use this file.
#pragma once

#include <sys/stat.h>

#include <charconv>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lab {

using Keys = std::vector<std::int32_t>;

inline std::optional<std::int32_t> to_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// Spreadsheets put quotes around a cell, and separators after it for the empty columns.
inline std::string_view cell_of(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // A byte order mark.
  line = line.substr(0, line.find_last_not_of(" \t\",;\x1A") + 1);
  return line.substr(std::min(line.find_first_not_of(" \t\""), line.size()));
}

inline Keys read_keys(const std::string& path) {
  if (struct stat about{}; ::stat(path.c_str(), &about) == 0 && about.st_size > 1L << 30U) {
    throw std::runtime_error(path + " is larger than the 1 GiB that a file may be");
  }
  std::ifstream file(path, std::ios::binary);
  Keys keys;
  std::string line;
  std::size_t number = 1;
  const auto end_line = [&] {
    const std::string_view cell = cell_of(line);
    if (const auto key = to_integer(cell)) {
      keys.push_back(*key);
    } else if (!cell.empty()) {
      const bool binary = line.find('\0') != std::string::npos || line.starts_with("\xFF\xFE");
      throw std::runtime_error(path + ":" + std::to_string(number) + ": " +
                               (binary ? "this is UTF-16 or not text; save it as UTF-8"
                                       : "\"" + std::string(cell.substr(0, 40)) +
                                             "\" is not one 32-bit integer; write one a line, in "
                                             "digits only, with no heading"));
    }
    line.clear();
    ++number;
  };
  for (char letter = 0; file.get(letter);) {
    if (letter == '\r' && file.peek() == '\n') continue;
    if (letter == '\n' || letter == '\r') {
      end_line();
    } else {
      line += letter;
    }
  }
  if (!file.eof()) throw std::runtime_error("cannot read " + path);
  end_line();
  return keys;
}

inline void write_keys(const Keys& keys, const std::string& path) {
  std::ofstream file;
  if (path != "-") file.open(path);
  std::ostream& out = path != "-" ? file : std::cout;
  for (const std::int32_t key : keys) out << key << '\n';
  if (!out.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace lab

// Sorts a text file of integers, one a line, with your bitonic_sort:
//
//   ./bitonic [INPUT [OUTPUT [STEPS]]]
//
// With no OUTPUT, or "-", it prints the keys. The grader does not use this file.
#include <charconv>
#include <chrono>
#include <fstream>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bitonic.hpp"

namespace {

using Keys = std::vector<std::int32_t>;

std::optional<std::int32_t> to_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// Spreadsheets put quotes around a cell, and separators after it for the empty columns.
std::string_view cell_of(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // A byte order mark.
  line = line.substr(0, line.find_last_not_of(" \t\",;\x1A") + 1);
  return line.substr(std::min(line.find_first_not_of(" \t\""), line.size()));
}

Keys read_keys(const std::string& path) {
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

void write_keys(const Keys& keys, const std::string& path) {
  std::ofstream file;
  if (path != "-") file.open(path);
  std::ostream& out = path != "-" ? file : std::cout;
  for (const std::int32_t key : keys) out << key << '\n';
  if (!out.flush()) throw std::runtime_error("cannot write " + path);
}

int run(const std::vector<std::string>& arguments) {
  const auto steps = arguments.size() > 2 ? to_integer(arguments[2]) : -1;
  if (!steps || arguments.size() > 3) {
    throw std::runtime_error("usage: bitonic [INPUT [OUTPUT [STEPS]]]");
  }
  const Keys input = read_keys(arguments.empty() ? "data/eight.txt" : arguments[0]);
  if (*steps >= 0 && input.size() != lab::padded_size(input.size())) {
    throw std::runtime_error("STEPS needs a number of keys that is a power of two");
  }

  if (setup() != 0) throw std::runtime_error("setup() failed");
  Keys output(input.size());
  const auto start = std::chrono::steady_clock::now();
  const int status = bitonic_sort(input.data(), output.data(), input.size(), *steps);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  teardown();
  if (status != 0) throw std::runtime_error("bitonic_sort() failed");

  write_keys(output, arguments.size() > 1 ? arguments[1] : "-");
  std::cerr << input.size() << " keys in " << taken.count() << " ms\n";
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  return run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

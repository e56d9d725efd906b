// Results as text for a terminal.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

struct Style {
  bool colour = false;
  std::size_t width = 100;

  // Uses colour on a terminal, unless NO_COLOR is set.
  static Style for_descriptor(int descriptor);

  [[nodiscard]] std::string strong(const std::string& text) const { return paint("1", text); }
  [[nodiscard]] std::string faint(const std::string& text) const { return paint("2", text); }
  [[nodiscard]] std::string bad(const std::string& text) const { return paint("1;31", text); }
  [[nodiscard]] std::string good(const std::string& text) const { return paint("32", text); }
  [[nodiscard]] std::string middling(const std::string& text) const { return paint("33", text); }
  [[nodiscard]] std::string paint(std::string_view code, const std::string& text) const;
};

// Each line of the text, indented.
std::string indented(std::string_view text, std::size_t spaces);

// Rows of cells. The first column is aligned to the left, and the others to the right.
using Table = std::vector<std::vector<std::string>>;
std::string aligned(const Table& table);

// The profile of a result of the server's Profile. Empty for a plain Run.
std::string profile_text(const Result& result, const Style& style);

std::string to_terminal(const Result& result, const Style& style);
std::string to_terminal(const StandaloneCheck& check, const Style& style);
std::string to_terminal(const std::vector<Finding>& findings, const FileSet& sources,
                        const Style& style);

}  // namespace gpulab::report

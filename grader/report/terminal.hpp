// Results as text for a terminal.
#pragma once

#include "grading/audit.hpp"
#include "grading/verify.hpp"

namespace gpulab::report {

struct Style {
  bool colour = false;
  std::size_t width = 100;

  // Colour on a terminal, unless NO_COLOR is set.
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

std::string to_terminal(const grading::Result& result, const Style& style);
std::string to_terminal(const grading::StandaloneCheck& audit, const Style& style);
std::string to_terminal(const std::vector<grading::Finding>& findings, const FileSet& sources,
                        const Style& style);
std::string to_terminal(const grading::Verdict& verdict, const Style& style);

}  // namespace gpulab::report

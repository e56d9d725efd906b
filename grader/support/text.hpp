// Small operations on strings.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

constexpr std::string_view white_space = " \t\r\n";

// The non-empty pieces between any of the separators.
std::vector<std::string> split(std::string_view text, std::string_view separators = white_space);

// Empty lines included; line ends left out. A lone CR ends a line only in text that has no LF.
std::vector<std::string> lines_of(std::string_view text);

std::string_view trim(std::string_view text);
std::string lower_case(std::string text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// With each @NAME@ replaced.
std::string with_values(std::string text, const std::map<std::string, std::string>& values);

// Empty if there is none.
std::string value_in(const std::map<std::string, std::string>& values, const std::string& name);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace gpulab

#include "submission/changes.hpp"

#include <algorithm>
#include <set>

#include "submission/names.hpp"
#include "submission/tokens.hpp"

namespace gpulab::submission {
namespace {

std::multiset<std::string> lines_of_code(const FileSet& files) {
  std::multiset<std::string> all;
  for (const auto& [name, content] : files) {
    if (!is_source(name)) continue;
    std::map<int, std::string> lines;
    for (const Token& token : tokens_of(content))
      lines[token.line].append(token.spelling).append(" ");
    for (auto& [number, line] : lines) {
      if (line.find_first_not_of("{}(); ") != std::string::npos) all.insert(std::move(line));
    }
  }
  return all;
}

}  // namespace

std::size_t lines_changed(const FileSet& from, const FileSet& to) {
  std::vector<std::string> added;
  std::ranges::set_difference(lines_of_code(to), lines_of_code(from), std::back_inserter(added));
  return added.size();
}

}  // namespace gpulab::submission

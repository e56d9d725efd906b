#include "cli/class_summary.hpp"

#include <fmt/format.h>

#include "support/display.hpp"

namespace gpulab::cli {
namespace {

std::string titled_list(const Invocation& invocation, const std::string& title,
                        const std::vector<std::string>& lines, std::size_t most) {
  if (lines.empty()) return {};
  std::string text;
  for (const std::string& line : lines) text += replace_all(line, "\n", " ") + "\n";
  return fmt::format("\n{}\n{}",
                     invocation.style().strong(fmt::format("{} ({})", title, lines.size())),
                     report::indented(excerpt(text, most), 2));
}

}  // namespace

std::string listed(const Invocation& invocation, const std::string& title,
                   const std::vector<std::string>& lines) {
  return titled_list(invocation, title, lines, 20);
}

std::string listed_changes(const Invocation& invocation,
                           const std::vector<classroom::Change>& changes) {
  std::vector<std::string> lines;
  lines.reserve(changes.size());
  for (const auto& [student, before, after, why] : changes)
    lines.push_back(fmt::format("{}: {} → {}: {}", student, before, after, why));
  return invocation.option("preview")
             ? titled_list(invocation, "Marks that would move", lines, lines.size())
             : listed(invocation, "Marks that moved", lines);
}

}  // namespace gpulab::cli

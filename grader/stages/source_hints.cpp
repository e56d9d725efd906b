#include "stages/source_hints.hpp"

#include "support/text.hpp"

namespace gpulab::stages {
namespace {

// Line N of the file is element N - 1, without its comment.
std::vector<std::string> code_lines(const FileSet& files, const std::string& name) {
  std::vector<std::string> lines = lines_of(files.contains(name) ? files.at(name) : "");
  for (std::string& line : lines) line.erase(std::min(line.find("//"), line.size()));
  return lines;
}

bool has_word(const std::string& line, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(split(line, " \t(){};,"), [&](const std::string& word) {
    return std::ranges::count(words, word) > 0;
  });
}

bool is_barrier(const std::string& line) { return has_word(line, {"__syncthreads", "barrier"}); }

std::ptrdiff_t braces_opened(const std::string& line) {
  return std::ranges::count(line, '{') - std::ranges::count(line, '}');
}

// Whether a loop starts before the line `first`, and is still open at the line `last`.
bool lie_in_one_loop(const std::vector<std::string>& lines, std::size_t first, std::size_t last) {
  std::vector<std::size_t> open_blocks;  // The lines on which they start.
  for (std::size_t i = 0; i < last; ++i) {
    for (const char letter : lines[i]) {
      if (letter == '{') open_blocks.push_back(i);
      if (letter == '}' && !open_blocks.empty()) open_blocks.pop_back();
    }
  }
  return std::ranges::any_of(open_blocks, [&](std::size_t start) {
    const bool brace_stands_alone = start > 0 && trim(lines[start]) == "{";
    return start < first &&
           has_word(lines[brace_stands_alone ? start - 1 : start], {"for", "while", "do"});
  });
}

}  // namespace

std::optional<SourceLine> race_across_iterations(const FileSet& files, const SourceLine& one,
                                                 const SourceLine& other) {
  const std::vector<std::string> lines = code_lines(files, one.file);
  const auto first = static_cast<std::size_t>(std::min(one.line, other.line) - 1);
  const auto last = static_cast<std::size_t>(std::max(one.line, other.line) - 1);
  if (one.file != other.file || last >= lines.size() || !lie_in_one_loop(lines, first, last))
    return std::nullopt;
  // A barrier inside an `if` or an inner loop may be skipped, so it does not count.
  std::ptrdiff_t depth = 0;
  for (std::size_t i = first; i < last; ++i) {
    if (i > first && depth <= 0 && is_barrier(lines[i]) && !has_word(lines[i], {"if"}))
      return std::max(one, other);
    depth += braces_opened(lines[i]);
  }
  return std::nullopt;
}

std::optional<SourceLine> return_before_barrier(const FileSet& files, const SourceLine& line) {
  const std::vector<std::string> lines = code_lines(files, line.file);
  bool passed_barrier = false;
  for (int number = std::min(line.line, static_cast<int>(lines.size())); number > 0; --number) {
    const std::string& text = lines[static_cast<std::size_t>(number - 1)];
    if (has_word(text, {"__global__", "__device__"})) break;
    if (passed_barrier && has_word(text, {"return"})) return SourceLine{line.file, number};
    passed_barrier = passed_barrier || is_barrier(text);
  }
  return std::nullopt;
}

}  // namespace gpulab::stages

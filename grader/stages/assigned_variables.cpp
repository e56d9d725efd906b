#include "stages/assigned_variables.hpp"

#include <algorithm>
#include <functional>

#include "submission/tokens.hpp"
#include "support/text.hpp"

namespace gpulab::stages {
namespace {

using submission::Token;

// The tokens of one line.
class CodeLine {
 public:
  CodeLine(const FileSet& files, const model::SourceLine& line) {
    if (!files.contains(line.file)) return;
    tokens_ = submission::tokens_of(files.at(line.file));
    std::erase_if(tokens_, [&](const Token& token) { return token.line != line.line; });
  }

  [[nodiscard]] std::ptrdiff_t count(std::string_view word) const {
    return std::ranges::count(tokens_, word, &Token::spelling);
  }

  [[nodiscard]] std::vector<AssignedVariable> assignments() const {
    std::vector<AssignedVariable> found;
    for (int i = 0; i < static_cast<int>(tokens_.size()); ++i) {
      AssignedVariable variable = assignment_at(i);
      if (!variable.name.empty()) found.push_back(std::move(variable));
    }
    return found;
  }

 private:
  [[nodiscard]] std::string_view at(int i) const {
    return i >= 0 && i < static_cast<int>(tokens_.size())
               ? tokens_[static_cast<std::size_t>(i)].spelling
               : "";
  }
  [[nodiscard]] bool is_name(int i) const {
    return !at(i).empty() && tokens_[static_cast<std::size_t>(i)].kind == Token::Kind::word &&
           at(i) != "else" && at(i) != "do" && at(i) != "return";
  }
  [[nodiscard]] bool is_one_of(int i, std::string_view signs) const {
    return at(i).size() == 1 && contains(signs, at(i));
  }

  // The index of the bracket that opens the one at `i`.
  [[nodiscard]] int opening_of(int i) const {
    for (int depth = 0; i >= 0; --i) {
      depth += static_cast<int>(is_one_of(i, "])")) - static_cast<int>(is_one_of(i, "[("));
      if (depth == 0) break;
    }
    return i;
  }

  // What the expression that ends at `i` is part of. Nothing if it declares a variable.
  [[nodiscard]] AssignedVariable target_ending_at(int i) const {
    bool is_element = false;
    if (at(i) == ")" && at(opening_of(i) + 1) == "*" && is_name(opening_of(i) + 2))
      return {std::string(at(opening_of(i) + 2)), true};
    for (;;) {
      const int member = !is_name(i)                            ? 0
                         : at(i - 1) == "."                     ? 2
                         : at(i - 1) == ">" && at(i - 2) == "-" ? 3
                                                                : 0;
      if (member == 0 && !is_one_of(i, "])")) break;
      is_element = true;
      i = member != 0 ? i - member : opening_of(i) - 1;
    }
    const bool is_declared = is_name(i - 1) || (is_one_of(i - 1, "*&") && is_name(i - 2));
    if (!is_name(i) || is_declared) return {};
    return {std::string(at(i)), is_element || at(i - 1) == "*"};
  }

  // For `x = y`, which is an update if the line reads x too.
  void classify_assignment(int i, AssignedVariable& variable) const {
    const bool repeats_target =
        !variable.is_element ? count(variable.name) > 1 && at(0) != "for"
                             : i >= 4 && at(i + 1) == variable.name && at(i - 4) == variable.name &&
                                   at(i + 3) == at(i - 2) && at(i + 4) == "]";
    variable.kind = repeats_target ? "update" : "assignment";
    if (!repeats_target) return;
    if (count("max") + count("fmax") > 0) variable.operation = "max";
    if (count("min") + count("fmin") > 0) variable.operation = "min";
    if (at(i + 1) == variable.name && is_one_of(i + 2, "+*")) variable.operation = at(i + 2);
  }

  [[nodiscard]] AssignedVariable assignment_at(int i) const {
    AssignedVariable variable;
    if (at(i) == "=" && at(i + 1) != "=" && !is_one_of(i - 1, "=!<>")) {
      const bool is_compound = is_one_of(i - 1, "+-*/%&|^");
      variable = target_ending_at(i - (is_compound ? 2 : 1));
      variable.kind = "update";
      if (is_one_of(i - 1, "+-*&|^")) variable.operation = at(i - 1) == "-" ? "+" : at(i - 1);
      if (!is_compound) classify_assignment(i, variable);
    } else if (is_one_of(i, "+-") && at(i + 1) == at(i)) {
      variable = is_name(i + 2) ? AssignedVariable{std::string(at(i + 2)), is_one_of(i + 3, "[.-")}
                                : target_ending_at(i - 1);
      variable.kind = "update";
      variable.operation = "+";
    } else if (at(i) == "push_back" || at(i) == "emplace_back" || at(i) == "insert" ||
               at(i) == "push") {
      variable = {target_ending_at(i).name, true, "container"};
    }
    return variable;
  }

  std::vector<Token> tokens_;
};

}  // namespace

AssignedVariable assigned_variable(const FileSet& files, const model::SourceLine& write,
                                   const model::SourceLine& other, bool is_on_heap) {
  const CodeLine line(files, write);
  std::vector<AssignedVariable> candidates = line.assignments();
  const auto prefer = [&](const auto& test) {
    if (std::ranges::any_of(candidates, test)) std::erase_if(candidates, std::not_fn(test));
  };
  // The counter of a parallel loop is private.
  if (CodeLine(files, {write.file, write.line - 1}).count("omp") > 0 && line.count("for") > 0 &&
      !candidates.empty()) {
    std::erase_if(candidates, [counter = candidates.front().name](const AssignedVariable& one) {
      return one.name == counter && !one.is_element;
    });
  }
  prefer([used = CodeLine(files, other)](const AssignedVariable& one) {
    return used.count(one.name) > 0;
  });
  prefer([&](const AssignedVariable& one) { return one.is_element == is_on_heap; });
  const bool is_clear =
      !candidates.empty() && std::ranges::count(candidates, candidates.front().name,
                                                &AssignedVariable::name) == std::ssize(candidates);
  return is_clear ? candidates.front() : AssignedVariable{};
}

}  // namespace gpulab::stages

#include <algorithm>

#include "simulator/translate/builder.hpp"

namespace gpulab::translate {

Opcode::Opcode(std::string_view text) : text_(text), name_(text.substr(0, text.find('.'))) {
  for (std::string_view rest = text.substr(name_.size()); !rest.empty();) {
    const std::string_view word = rest.substr(1, rest.find('.', 1) - 1);
    rest.remove_prefix(word.size() + 1);
    if (const auto type = ptx::type_named(word)) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back(word);
    }
  }
}

Type Opcode::type(std::size_t index) const {
  if (index >= types_.size()) reject();
  return types_[index];
}

bool Opcode::has(std::string_view modifier) const {
  return std::ranges::count(modifiers_, modifier) > 0;
}

bool Opcode::take(std::string_view modifier) { return std::erase(modifiers_, modifier) > 0; }

std::optional<std::size_t> Opcode::take_one_of(Words modifiers) {
  for (const auto* word = modifiers.begin(); word != modifiers.end(); ++word) {
    if (take(*word)) return static_cast<std::size_t>(word - modifiers.begin());
  }
  return std::nullopt;
}

std::size_t Opcode::require_one_of(Words modifiers) {
  const auto found = take_one_of(modifiers);
  if (!found) reject();
  return *found;
}

void Opcode::ignore(Words prefixes) {
  std::erase_if(modifiers_, [&](std::string_view modifier) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
      return modifier == prefix || (prefix.ends_with("::") && modifier.starts_with(prefix));
    });
  });
}

void Opcode::reject() const { throw Unsupported("the instruction " + std::string(text_)); }

}  // namespace gpulab::translate

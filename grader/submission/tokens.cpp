#include "submission/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

namespace gpulab::submission {
namespace {

bool is_in_word(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || byte >= 0x80;
}

std::size_t length_through(std::string_view rest, std::string_view end, std::size_t from) {
  const std::size_t found = rest.find(end, from);
  return found == std::string_view::npos ? rest.size() : found + end.size();
}

// A quote that is never closed ends with its line.
std::size_t length_of_quoted(std::string_view rest) {
  std::size_t at = 1;
  while (at < rest.size() && rest[at] != rest[0] && rest[at] != '\n')
    at += rest[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, rest.size());
}

// The kind and length of the token at the start of `rest`. Spaces and comments have no kind.
std::pair<std::optional<Token::Kind>, std::size_t> first_piece(std::string_view rest) {
  using enum Token::Kind;
  const auto first = static_cast<unsigned char>(rest[0]);
  if (first <= ' ' || first == '\\') return {std::nullopt, 1};

  if (rest.starts_with("//")) return {std::nullopt, length_through(rest, "\n", 2)};
  if (rest.starts_with("/*")) return {std::nullopt, length_through(rest, "*/", 2)};
  if (rest.starts_with("R\"")) return {std::nullopt, length_through(rest.substr(0, 19), "(", 2)};
  if (first == '"' || first == '\'') return {text, length_of_quoted(rest)};
  if (!is_in_word(rest[0])) return {sign, 1};
  const bool is_number = std::isdigit(first) != 0;
  const auto* end = std::ranges::find_if_not(rest, [&](char letter) {
    return is_in_word(letter) || (is_number && (letter == '.' || letter == '\''));
  });
  return {is_number ? number : word, end - rest.begin()};
}

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  for (int line = 1; !source.empty();) {
    const auto [kind, length] = first_piece(source);
    const std::string_view piece = source.substr(0, length);
    if (kind) tokens.push_back({*kind, piece, line});
    line += static_cast<int>(std::ranges::count(piece, '\n'));
    source.remove_prefix(length);
  }
  return tokens;
}

bool has_any_word(std::string_view source, const std::vector<std::string>& words) {
  return std::ranges::any_of(tokens_of(source), [&](const Token& token) {
    return std::ranges::count(words, token.spelling) > 0;
  });
}

}  // namespace gpulab::submission

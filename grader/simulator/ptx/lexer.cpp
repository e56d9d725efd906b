#include "simulator/ptx/lexer.hpp"

#include <algorithm>
#include <charconv>

namespace gpulab::ptx {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$' || c == '%' || c == '.';
}

// The length of `text` up to and including `end`, looked for from `from`.
std::size_t through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

std::size_t comment_length(std::string_view text) {
  if (text.starts_with("//")) return through(text, "\n", 2);
  return text.starts_with("/*") ? through(text, "*/", 2) : 0;
}

std::size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text.front() == '"') return through(text, "\"", 1);
  std::size_t length = 0;
  while (length < text.size()) {
    if (is_word_character(text[length])) {
      ++length;
    } else if (length > 0 && text.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return std::max<std::size_t>(length, 1);
}

}  // namespace

void Lexer::skip_space() {
  while (!rest_.empty()) {
    const std::size_t length =
        static_cast<unsigned char>(rest_.front()) <= ' ' ? 1 : comment_length(rest_);
    if (length == 0) return;
    rest_.remove_prefix(length);
  }
}

void Lexer::advance() {
  skip_space();
  token_ = rest_.substr(0, token_length(rest_));
  rest_.remove_prefix(token_.size());
}

std::string_view Lexer::next() {
  if (done()) throw Unsupported("PTX that ends early");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (accept(token)) return;
  throw Unsupported("PTX with \"" + std::string(token_) + "\" in place of \"" + std::string(token) +
                    "\"");
}

std::uint64_t Lexer::integer() { return integer_of(next()); }

// Most of a debug build's text is skipped, so this does not cut it into tokens.
std::string_view Lexer::skip_braces() {
  const std::string_view inside = rest_;
  std::size_t at = 0;
  for (int depth = 1; depth > 0; ++at) {
    if (at >= inside.size()) throw Unsupported("PTX with an open brace");
    const char c = inside[at];
    if (c == '{') ++depth;
    if (c == '}') --depth;
    if (c == '"') at = through(inside, "\"", at + 1) - 1;
    if (c == '/') at += std::max<std::size_t>(comment_length(inside.substr(at)), 1) - 1;
  }
  rest_.remove_prefix(at);
  advance();
  return inside.substr(0, at - 1);
}

std::string_view Lexer::skip_statement() {
  const std::string_view from(token_.data(), token_.size() + rest_.size());
  const std::size_t length = through(from, ";", 0);
  rest_ = from.substr(length);
  advance();
  return from.substr(0, length - 1);
}

std::uint64_t integer_of(std::string_view word) {
  std::string_view digits = word;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = digits.size() > 1 && digits[0] == '0' ? 8 : 10;
  if (base == 8 && (digits[1] == 'x' || digits[1] == 'X')) base = 16;
  if (base == 8 && (digits[1] == 'b' || digits[1] == 'B')) base = 2;
  if (base == 16 || base == 2) digits.remove_prefix(2);
  std::uint64_t value = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), value, base);
  if (read.ec != std::errc{} || read.ptr != digits.end()) {
    throw Unsupported("the PTX number " + std::string(word));
  }
  return value;
}

}  // namespace gpulab::ptx

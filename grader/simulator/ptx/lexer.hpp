// Splits PTX into tokens: words, strings and punctuation. A word keeps its dots, so "ld.global.f32"
// is one token.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpulab::ptx {

// A feature that the simulator lacks. ptxas has accepted the PTX, so this is never the student's
// error.
struct Unsupported : std::runtime_error {
  explicit Unsupported(const std::string& what) : std::runtime_error(what) {}
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { advance(); }

  [[nodiscard]] bool done() const { return token_.empty(); }
  [[nodiscard]] std::string_view peek() const { return token_; }
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::uint64_t integer();

  // At an opening brace: goes past the one that closes it, and returns what lay between.
  std::string_view skip_braces();
  // Goes past the next semicolon, and returns what lay before it.
  std::string_view skip_statement();

 private:
  void advance();
  void skip_space();

  std::string_view token_;
  std::string_view rest_;
};

// Decimal, octal, hexadecimal or binary.
std::uint64_t integer_of(std::string_view word);

}  // namespace gpulab::ptx

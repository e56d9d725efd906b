// Splits C++, CUDA or OpenCL text into tokens. It accepts anything, so code need not compile.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::submission {

struct Token {
  enum class Kind : std::uint8_t { word, number, text, sign };
  Kind kind = Kind::sign;
  std::string_view spelling;  // A sign is one character.
  int line = 1;
};

// Comments are left out. A raw string is read as code, since that is where kernels are kept.
std::vector<Token> tokens_of(std::string_view source);

// Whether one of the words stands in the code, and not just in a comment or a string.
bool has_any_word(std::string_view source, const std::vector<std::string>& words);

}  // namespace gpulab::submission

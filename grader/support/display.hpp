// Prepares text for a reader. A student's text passes through here, so that it cannot control a
// terminal or a shell.
#pragma once

#include <cstdint>

#include "support/text.hpp"

namespace gpulab {

// With U+FFFD in place of whatever is not UTF-8.
std::string as_utf8(std::string_view bytes);

// Valid UTF-8, with no control characters except tab and newline.
std::string printable(std::string_view bytes);

// The first lines, each cut to a readable length, and a note of how many more there were.
std::string excerpt(std::string_view text, std::size_t line_count);

// Quotes the text, so that a POSIX shell reads it as one word.
std::string shell_quote(const std::string& word);

// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

// "12 bytes", "4 KiB", "1.5 MiB".
std::string in_bytes(std::uint64_t count);

}  // namespace gpulab

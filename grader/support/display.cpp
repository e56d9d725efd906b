#include "support/display.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace gpulab {

std::string as_utf8(std::string_view bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string printable(std::string_view bytes) {
  constexpr std::string_view replacement = "\uFFFD";
  const std::string valid = as_utf8(bytes);
  std::string text;
  for (std::size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    if (byte == '\r' && valid[i + 1] == '\n') continue;
    if (byte == 0xC2 && static_cast<unsigned char>(valid[i + 1]) < 0xA0) {  // U+0080 to U+009F.
      text += replacement;
      ++i;
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F) {
      text += replacement;
    } else {
      text += valid[i];
    }
  }
  // XML has no way to write these two.
  return replace_all(replace_all(text, "\uFFFE", replacement), "\uFFFF", replacement);
}

std::string excerpt(std::string_view text, std::size_t line_count) {
  constexpr std::size_t longest_line = 240;
  std::vector<std::string> lines = lines_of(text.substr(0, text.find_last_not_of(white_space) + 1));
  if (const std::size_t all = lines.size(); all > line_count) {
    lines.resize(line_count);
    lines.push_back(fmt::format("… and {}", counted(all - line_count, "more line")));
  }
  for (std::string& line : lines) {
    if (line.size() > longest_line) line = line.substr(0, longest_line) + "…";
  }
  return printable(fmt::format("{}", fmt::join(lines, "\n")));
}

std::string shell_quote(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           contains("_-+=,.:/", std::string(1, static_cast<char>(letter)));
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return "'" + replace_all(word, "'", R"('\'')") + "'";
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string in_bytes(std::uint64_t count) {
  if (count < 1024) return counted(count, "byte");
  const double kibibytes = static_cast<double>(count) / 1024;
  return kibibytes < 1024 ? fmt::format("{:.4g} KiB", kibibytes)
                          : fmt::format("{:g} MiB", std::round(kibibytes / 1024 * 100) / 100);
}

}  // namespace gpulab

#include "stages/standalone_hints.hpp"

#include "stages/build.hpp"
#include "submission/names.hpp"
#include "submission/tokens.hpp"
#include "support/display.hpp"

namespace gpulab::stages {
namespace {

// The text that follows the first `start`, up to one of the characters `ends`.
std::string text_after(const std::string& log, std::string_view start, const char* ends) {
  const std::size_t found = log.find(start);
  if (found == std::string::npos) return {};
  const std::size_t from = found + start.size();
  return log.substr(from, log.find_first_of(ends, from) - from);
}

std::string as_argument(const fs::path& path) {
  return printable(shell_quote(fs::proximate(path)));
}

// Whether the source has `name(…) {`.
bool defines_function(std::string_view source, std::string_view name) {
  const std::vector<submission::Token> tokens = submission::tokens_of(source);
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (token->spelling != name) continue;
    const auto end = std::ranges::find(token, tokens.end(), ")", &submission::Token::spelling);
    if (tokens.end() - end > 1 && (end[1].spelling == "{" || end[1].spelling == "const"))
      return true;
  }
  return false;
}

Message advice_on_header(const submission::StandaloneSources& standalone,
                         const std::string& header) {
  const auto found = submission::find_nearby(
      standalone, [&](const fs::path& file) { return file.string().ends_with("/" + header); });
  Message advice = say("run.missing-header", {{"header", printable(header)}});
  if (found)
    advice.set("folder",
               as_argument(found->string().substr(0, found->string().size() - header.size() - 1)));
  return advice;
}

Message advice_on_function(const submission::StandaloneSources& standalone,
                           const std::string& function) {
  const std::string name = function.substr(function.rfind(':') + 1);
  const auto found = submission::find_nearby(standalone, [&](const fs::path& file) {
    return submission::is_program(file) && fs::file_size(file) < 1U << 20U &&
           defines_function(read_file(file), name);
  });
  return say("run.missing-function", {{"function", printable(function)},
                                      {"file", found && name != "main" ? as_argument(*found) : ""},
                                      {"has_build_file", !standalone.build_file.empty()}});
}

}  // namespace

Finding describe_standalone_build(const execution::Build& failed,
                                  const submission::StandaloneSources& standalone,
                                  const course::Backend& backend) {
  std::vector<course::Hint> hints = backend.hints;
  std::erase_if(hints, [](const course::Hint& hint) { return hint.is_for_labs; });
  Finding finding = describe_compile_error(failed, standalone.files, hints, 40);
  const std::string header = text_after(failed.log, "fatal error: ", ":\n");
  const std::string function = text_after(failed.log, "undefined reference to `", "('<");
  const Message on_header = contains(failed.log, header + ": No such file") && !header.empty()
                                ? advice_on_header(standalone, header)
                                : Message();
  // A header that the user has is the better fix, even where a hint says to do without it.
  if (on_header.facts.size() > 1 ||
      (!on_header.empty() && finding.advice.key == "build.failed.advice")) {
    finding.advice = on_header;
  } else if (finding.advice.key != "build.failed.advice") {
    return finding;
  } else if (!function.empty()) {
    finding.advice = advice_on_function(standalone, function);
  } else if (contains(failed.log, "multiple definition of")) {
    finding.advice = say("run.defined-twice");
  } else if (contains(failed.log, "links several programs")) {
    finding.advice = say("run.several-programs");
  }
  return finding;
}

}  // namespace gpulab::stages

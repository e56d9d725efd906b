// The build stage: compiles the submission, and explains it if that fails.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "execution/makefile.hpp"
#include "grading/stages.hpp"
#include "submission/names.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

constexpr const char* general_advice =
    "Fix the first error first: the later ones often follow from it.";

bool is_error(const std::string& line) {
  return contains(line, "error") || contains(line, "undefined reference") ||
         contains(line, "multiple definition") || contains(line, ": *** ");
}

// The number that follows `marker` and then ':' (GCC, Clang) or '(' (nvcc).
int number_after(const std::string& line, const std::string& marker) {
  for (auto at = line.find(marker); at != std::string::npos; at = line.find(marker, at + 1)) {
    const std::size_t mark = at + marker.size();
    if (mark >= line.size() || (line[mark] != ':' && line[mark] != '(')) continue;
    int number = 0;
    std::from_chars(line.data() + mark + 1, line.data() + line.size(), number);
    if (number > 0) return number;
  }
  return 0;
}

// The student's line that a line of the log names.
Lines place_in(const std::string& line, const FileSet& sources) {
  Lines best;
  for (const auto& [name, content] : sources) {
    const int number =
        std::max(number_after("/" + line, "/" + name), number_after(line, " " + name));
    if (number > 0 && (best.empty() || name.size() > best[0].file.size())) best = {{name, number}};
  }
  return best;
}

// Takes the sandbox's paths out.
std::string tidy(const std::string& log) {
  const std::string marker = fmt::format("/{}/", protocol::work_folder_name);
  std::string text = log.substr(0, std::size_t{1} << 16U);
  for (auto at = text.find(marker); at != std::string::npos; at = text.find(marker)) {
    const std::size_t start = text.find_last_of(" \n'\"`", at) + 1;
    text.erase(start, at + marker.size() - start);
  }
  return replace_all(replace_all(replace_all("\n" + text, "\n./", "\n"), " ./", " "),
                     ".gpulab/include/", "")
      .substr(1);
}

std::string advice_for(const std::string& errors, const course::Backend& backend) {
  for (const course::Hint& hint : backend.hints) {
    if (std::ranges::any_of(
            hint.patterns, [&](const std::string& pattern) { return contains(errors, pattern); })) {
      return hint.advice;
    }
  }
  return general_advice;
}

// Why a failed build may not be the student's zero.
std::optional<Finding> doubt_about(const execution::Build& failed, const Exam& exam,
                                   const FileSet& sources) {
  if (execution::was_killed(failed.ending, failed.log)) {
    return Finding{
        .code = "build-interrupted",
        .message = "The compiler was killed twice, as happens when a machine runs out of memory.",
        .advice = "Grade it where there is more memory. Thrust and CUB take the most to compile."};
  }
  if (exam.builder.assignment().program && failed.ending.cause == protocol::Cause::exited &&
      failed.ending.code == execution::foreign_build_status) {
    return Finding{.code = "foreign-build",
                   .message =
                       "The Makefile builds the program without the course's compiler, so it "
                       "cannot be checked.",
                   .advice = fmt::format("Compile and link with plain `{}`, as PATH finds it.",
                                         exam.builder.backend().compiler.name)};
  }
  for (const fs::path& file : exam.builder.assignment().student_files) {
    const std::string name = file.filename();
    const std::vector<std::string> log = lines_of(tidy(failed.log));
    const auto error = std::ranges::find_if(log, is_error);
    if (!submission::is_program(name) || sources.contains(name) || error == log.end() ||
        !error->starts_with(name))
      continue;
    return Finding{.code = "foreign-build",
                   .message = printable(fmt::format(
                       "The course's own file {} does not compile with this submission.", name)),
                   .advice =
                       "Check the flags in your Makefile. If they are the template's, tell the "
                       "course's staff.",
                   .output = excerpt(*error, 1)};
  }
  const auto rivals =
      submission::rival_solutions(sources, exam.builder.backend().source_extensions);
  if (rivals.empty()) return std::nullopt;
  return Finding{
      .code = "several-solutions",
      .message = printable(fmt::format(
          "These files each define setup(), so it is not clear which is to be graded: {}.",
          fmt::join(rivals, ", "))),
      .advice = "Keep one, and move the others out of the folder."};
}

}  // namespace

Finding describe_compile_error(const execution::Build& failed, const FileSet& sources,
                               const course::Backend& backend, std::size_t most_lines) {
  Finding finding{
      .code = "build-failed", .effect = Effect::not_built, .message = "The code does not compile."};
  std::vector<std::string> log = lines_of(tidy(failed.log));
  const auto first_error = std::ranges::find_if(
      log, [](const std::string& line) { return is_error(line) && !line.starts_with(' '); });
  // An error in a library's header is the student's at the nearest line before it that is theirs.
  const auto from = first_error != log.end() ? first_error - log.begin() : -1;
  for (auto i = from; i >= 0 && finding.lines.empty(); --i) {
    finding.lines = place_in(log[static_cast<std::size_t>(i)], sources);
  }
  // Warnings must not push the error out of sight.
  if (from > 3 && log.size() > most_lines) log.erase(log.begin(), first_error - 1);

  const std::string text = fmt::format("{}", fmt::join(log, "\n"));
  finding.output = excerpt(text, most_lines);
  finding.advice = advice_for(text, backend);
  if (failed.ending.cause != protocol::Cause::exited &&
      failed.ending.cause != protocol::Cause::output_limit) {
    finding.message = fmt::format(
        "The compiler was stopped at its limits of {:g} s, 4 GiB of memory and 1 GiB of files.",
        failed.limit_seconds);
    finding.advice =
        "Look for a template that never stops expanding, a huge initialised array, or a file that "
        "includes itself.";
  }
  return finding;
}

bool build(Exam& exam, const FileSet& sources) {
  exam.progress("Building");
  const bool with_debug =
      exam.observed.stages.contains(Stage::safety) && !exam.builder.backend().debug_flags.empty();
  auto [optimised, debug] = execution::build_both(
      exam.builder.host(), with_debug,
      [&](execution::BuildType build_type) { return exam.builder.build(sources, build_type); });
  if (!optimised.program) {
    if (!exam.builder.reference_set().released)
      (void)exam.naive.program();  // It throws if the fault is the course's.
    std::optional<Finding> doubt = doubt_about(optimised, exam, sources);
    if (doubt) doubt->effect = Effect::needs_review;
    exam.observed.findings.push_back(
        doubt ? *doubt
              : describe_compile_error(optimised, sources, exam.builder.backend(),
                                       exam.options.is_replay() ? 500 : 12));
    exam.observed.findings.back().replay = exam.replay("--only build");
    return false;
  }
  exam.program = *std::move(optimised.program);
  if (debug) exam.debug_program = std::move(debug->program);
  if (debug && !exam.debug_program) {
    report_unchecked_safety(
        exam,
        "The debug build failed, so the code could not be checked for races and memory errors.",
        excerpt(tidy(debug->log), 4));
  }
  return true;
}

Finding kernel_build_failure(const Exam& exam, const protocol::Event& log) {
  Finding finding{.code = "build-failed",
                  .lines = exam.lines_of(&log),
                  .message = "The kernels do not compile.",
                  .advice = general_advice};
  std::vector<std::string> kernel_files;
  for (const auto& [name, content] : exam.program.files) {
    if (name.ends_with(".cl") && !name.starts_with(execution::gpulab_folder))
      kernel_files.push_back(name);
  }
  // The compiler was given text, not a file, so it has its own name for it. With one kernel file
  // there is no doubt what that stands for.
  std::vector<std::string> lines = lines_of(log.text);
  bool placed = false;
  for (std::string& line : lines) {
    for (const std::string& word : split(line)) {
      const std::string name = word.substr(0, word.find(':'));
      const int number = number_after(word, name);
      if (kernel_files.size() != 1 || number == 0 ||
          (name != "<kernel>" && !name.ends_with(".cl"))) {
        continue;
      }
      line = replace_all(line, name, kernel_files[0]);
      if (is_error(line) && !std::exchange(placed, true)) {
        finding.lines = {{kernel_files[0], number}};
      }
    }
  }
  finding.output = exam.shown(fmt::format("{}", fmt::join(lines, "\n")));
  return finding;
}

}  // namespace gpulab::grading

// The build stage: compiles the submission, and explains the failure if it does not compile.
#include "stages/build.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "execution/makefile.hpp"
#include "stages/checkers.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"
#include "submission/names.hpp"
#include "support/display.hpp"

namespace gpulab::stages {
namespace {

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

// The line of the student's code that a line of the compiler's log names, if it names one.
Lines place_in(const std::string& line, const FileSet& sources) {
  Lines best;
  for (const auto& [name, content] : sources) {
    const int number =
        std::max(number_after("/" + line, "/" + name), number_after(line, " " + name));
    if (number > 0 && (best.empty() || name.size() > best[0].file.size())) best = {{name, number}};
  }
  return best;
}

// Removes the sandbox's paths from a log.
std::string without_sandbox_paths(const std::string& log) {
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

Message advice_for(const std::string& errors, const std::vector<course::Hint>& hints) {
  for (const course::Hint& hint : hints) {
    if (std::ranges::any_of(hint.patterns,
                            [&](const std::string& pattern) { return contains(errors, pattern); }))
      return hint.advice;
  }
  return say("build.failed.advice");
}

// A finding for a person to review, if the failed build may not be the student's fault.
std::optional<Finding> doubt_about(const execution::Build& failed, const StageContext& context,
                                   const FileSet& sources) {
  const auto review = [](FindingCode code, const std::string& key, const std::vector<Fact>& facts) {
    return Finding{.code = code,
                   .effect = Effect::needs_review,
                   .message = say(key, facts),
                   .advice = say(key + ".advice", facts)};
  };
  if (execution::was_killed(failed.ending, failed.log))
    return review(FindingCode::build_interrupted, "build.interrupted", {});
  if (context.assignment().program && failed.ending.cause == protocol::Cause::exited &&
      failed.ending.code == execution::foreign_build_status) {
    return review(FindingCode::foreign_build, "build.other-compiler",
                  {{"compiler", context.backend().compiler.name}});
  }
  const std::vector<std::string> log = lines_of(without_sandbox_paths(failed.log));
  const auto error = std::ranges::find_if(log, is_error);
  for (const fs::path& file : context.assignment().student_files) {
    const std::string name = file.filename();
    if (!submission::is_program(name) || sources.contains(name) || error == log.end() ||
        !error->starts_with(name))
      continue;
    Finding finding = review(FindingCode::foreign_build, "build.course-file", {{"file", name}});
    finding.output = excerpt(*error, 1);
    return finding;
  }
  const auto rivals = submission::rival_solutions(sources, context.backend().source_extensions);
  if (rivals.empty()) return std::nullopt;
  return review(FindingCode::several_solutions, "build.several-solutions",
                {{"files", fmt::format("{}", fmt::join(rivals, ", "))}});
}

}  // namespace

Finding describe_compile_error(const execution::Build& failed, const FileSet& sources,
                               const std::vector<course::Hint>& hints, std::size_t most_lines) {
  Finding finding{.code = FindingCode::build_failed,
                  .effect = Effect::not_built,
                  .message = say("build.failed")};
  std::vector<std::string> log = lines_of(without_sandbox_paths(failed.log));
  const auto first_error = std::ranges::find_if(
      log, [](const std::string& line) { return is_error(line) && !line.starts_with(' '); });
  // If the error is in a library's header, blame the last of the student's lines named before it.
  const auto from = first_error != log.end() ? first_error - log.begin() : -1;
  for (auto i = from; i >= 0 && finding.lines.empty(); --i) {
    finding.lines = place_in(log[static_cast<std::size_t>(i)], sources);
  }
  // Warnings must not push the error out of sight.
  if (from > 3 && log.size() > most_lines) log.erase(log.begin(), first_error - 1);
  const std::string text = fmt::format("{}", fmt::join(log, "\n"));
  finding.output = excerpt(text, most_lines);
  finding.advice = advice_for(text, hints);
  if (failed.ending.cause != protocol::Cause::exited &&
      failed.ending.cause != protocol::Cause::output_limit) {
    finding.message = say("build.over-limit", {{"seconds", failed.limit_seconds}});
    finding.advice = say("build.over-limit.advice");
  }
  return finding;
}

BuildResult build(const StageContext& context, const FileSet& sources) {
  context.host().progress("Building");
  auto [optimised, checked] = execution::build_all(
      context.host(),
      context.earlier.stages.contains(Stage::safety)
          ? execution::builds_to_check(context.backend(), sources)
          : std::vector<execution::BuildType>{},
      [&](execution::BuildType type) { return context.lab.build(sources, type); });

  BuildResult built{.program = std::move(optimised.program)};
  if (!built.program) {
    // This throws if the course's own files are what does not compile.
    if (context.has_references()) (void)context.naive.program();
    const std::optional<Finding> doubt = doubt_about(optimised, context, sources);
    Finding finding = doubt ? *doubt
                            : describe_compile_error(optimised, sources, context.backend().hints,
                                                     context.options.is_replay() ? 500 : 12);
    finding.replay = replay_stage(context, Stage::build);
    built.seen.findings.push_back(std::move(finding));
    return built;
  }
  for (auto& [type, made] : checked) {
    if (made.program) {
      built.checked_programs.push_back(*std::move(made.program));
    } else {
      note_unfinished_checkers(context, type, say("checkers.no-debug-build"),
                               excerpt(without_sandbox_paths(made.log), 4), built.seen);
    }
  }
  return built;
}

Finding describe_kernel_compile_error(const StageContext& context, const protocol::Event& log) {
  Finding finding{.code = FindingCode::build_failed,
                  .lines = context.lines_of(&log),
                  .message = say("build.kernels-failed"),
                  .advice = say("build.failed.advice")};
  std::vector<std::string> kernel_files;
  for (const auto& [name, content] : context.program.files) {
    if (name.ends_with(".cl") && !name.starts_with(execution::gpulab_folder))
      kernel_files.push_back(name);
  }

  // The compiler was given the kernels as text, so its log has a made-up file name. If the
  // submission has only one kernel file, that name can safely be replaced with the real one.
  std::vector<std::string> lines = lines_of(log.text);
  bool placed = false;
  for (std::string& line : lines) {
    for (const std::string& word : split(line)) {
      const std::string name = word.substr(0, word.find(':'));
      const int number = number_after(word, name);
      if (kernel_files.size() != 1 || number == 0 || (name != "<kernel>" && !name.ends_with(".cl")))
        continue;
      line = replace_all(line, name, kernel_files[0]);
      if (is_error(line) && !std::exchange(placed, true))
        finding.lines = {{kernel_files[0], number}};
    }
  }
  finding.output = shown_output(context, fmt::format("{}", fmt::join(lines, "\n")));
  return finding;
}

}  // namespace gpulab::stages

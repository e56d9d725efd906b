#include "execution/program.hpp"

#include <fmt/format.h>

#include "execution/instruments.hpp"
#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "submission/tokens.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::execution {
namespace {

// nvcc passes file names through a shell, and knows only lower-case extensions. So a file with an
// unusual name is compiled through another file that includes it.
void add_unit(Compilation& compilation, const std::string& unit,
              const std::optional<course::Dialect>& dialect) {
  std::string extension = lower_case(fs::path(unit).extension());
  const auto includes_its_header = [&](const auto& file) {
    const bool is_relevant = file.first == unit || !submission::is_program(file.first);
    return is_relevant && !file.first.starts_with(gpulab_folder) &&
           std::ranges::count(submission::included_paths(file.second), dialect->header) > 0;
  };
  if (dialect &&
      (extension == dialect->extension ||
       (extension != ".c" && std::ranges::any_of(compilation.files, includes_its_header))))
    extension = dialect->as_extension;
  if (shell_quote(unit) == unit && !contains(unit, ",") && unit.ends_with(extension)) {
    compilation.arguments.push_back("./" + unit);  // So that no name is taken for an option.
    return;
  }
  const std::string stand_in = fmt::format(".gpulab-{}{}", compilation.arguments.size(), extension);
  compilation.files[stand_in] = fmt::format("#include \"{}\"\n", unit);
  compilation.arguments.push_back(stand_in);
}

bool may_start_threads(const FileSet& sources) {
  return std::ranges::any_of(sources, [](const auto& file) {
    return submission::is_source(file.first) &&
           (submission::has_any_word(file.second, {"omp", "_Pragma", "thread", "jthread", "async",
                                                   "pthread_create", "parallel", "execution"}));
  });
}

// The same compilation with the back end's quick flags, if it is worth trying.
std::optional<Compilation> quick_form_of(const course::Backend& backend,
                                         const Compilation& compilation) {
  if (!backend.quick || compilation.is_script) return std::nullopt;
  const course::QuickFlags& quick = *backend.quick;
  for (const auto& [name, content] : compilation.files) {
    if (!name.starts_with(gpulab_folder) && submission::is_source(name) &&
        submission::has_any_word(content, quick.unless_words))
      return std::nullopt;
  }
  Compilation changed = compilation;
  // The back end's flags come first, and a user's own must still override them.
  std::vector<std::string>& arguments = changed.arguments;
  for (const std::string& flag : quick.dropped) {
    if (const auto found = std::ranges::find(arguments, flag); found != arguments.end())
      arguments.erase(found);
  }
  arguments.insert(arguments.begin(), quick.added.begin(), quick.added.end());
  return changed;
}

// The errors that a student sees always come from the usual flags.
sandbox::Outcome compile(const Toolchain& toolchain, const Compilation& compilation) {
  if (const std::optional<Compilation> quick = quick_form_of(toolchain.backend(), compilation)) {
    sandbox::Outcome outcome = toolchain.compiler().run(*quick);
    if (outcome.ending.succeeded() || outcome.ending.cause != protocol::Cause::exited)
      return outcome;
  }
  return toolchain.compiler().run(compilation);
}

}  // namespace

void append(std::vector<std::string>& arguments, const std::string& words) {
  for (std::string& word : split(words)) arguments.push_back(std::move(word));
}

std::vector<BuildType> builds_to_check(const course::Backend& backend, const FileSet& sources) {
  std::vector<BuildType> types;
  if (!backend.debug_flags.empty()) types.push_back(BuildType::debug);
  if (std::ranges::count(installed_checkers(backend), course::Checker::archer) > 0 &&
      may_start_threads(sources)) {
    types.push_back(BuildType::races);
  }
  return types;
}

Builds build_all(const HostContext& host, const std::vector<BuildType>& checked,
                 const std::function<Build(BuildType)>& build) {
  Builds builds;
  std::vector<std::optional<Build>> others(checked.size());
  std::atomic<bool> has_failed = false;
  parallel_for(checked.size() + 1, host.jobs, [&](std::size_t i) {
    if (i == 0) {
      builds.optimised = build(BuildType::optimised);
      has_failed = !builds.optimised.program;
    } else if (!has_failed) {
      others[i - 1] = build(checked[i - 1]);
    }
  });
  for (std::size_t i = 0; i < checked.size(); ++i) {
    if (std::optional<Build>& other = others[i]) builds.checked[checked[i]] = *std::move(other);
  }
  return builds;
}

Compilation compilation_of(const Toolchain& toolchain, BuildType build_type, const FileSet& sources,
                           const std::vector<std::string>& units) {
  Compilation compilation{toolchain.compile_flags(build_type, sources), sources, {program_file}};
  compilation.files[fmt::format("{}keep", gpulab_folder)];  // The program's folder must exist.
  compilation.files.merge(kit_headers(toolchain.host().installation));
  append(compilation.arguments,
         fmt::format("-I.gpulab/include -I. -I.gpulab/kit -o {}", program_file));
  if (units.size() > 1) append(compilation.arguments, toolchain.backend().several_sources_flags);
  for (const std::string& unit : units) add_unit(compilation, unit, toolchain.backend().dialect);
  return compilation;
}

Build build_program(const Toolchain& toolchain, BuildType build_type, const FileSet& sources,
                    const Compilation& compilation) {
  sandbox::Outcome outcome = compile(toolchain, compilation);
  Build build{std::nullopt, outcome.ending, std::move(outcome.output), compilation.limit_seconds};
  if (outcome.ending.succeeded() && outcome.files.contains(program_file)) {
    outcome.files.insert(sources.begin(), sources.end());
    build.program = Program{std::move(outcome.files), build_type};
  }
  return build;
}

}  // namespace gpulab::execution

#include "execution/program.hpp"

#include <fmt/format.h>

#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::execution {
namespace {

// nvcc passes file names through a shell, and knows only lower-case extensions. So a file with an
// unusual name is compiled through another file that includes it.
void add_unit(Compilation& compilation, const std::string& unit) {
  const std::string extension = lower_case(fs::path(unit).extension());
  if (shell_quote(unit) == unit && !contains(unit, ",") && unit.ends_with(extension)) {
    compilation.arguments.push_back("./" + unit);  // So that no name is taken for an option.
    return;
  }
  const std::string stand_in = fmt::format(".gpulab-{}{}", compilation.arguments.size(), extension);
  compilation.files[stand_in] = fmt::format("#include \"{}\"\n", unit);
  compilation.arguments.push_back(stand_in);
}

}  // namespace

void append(std::vector<std::string>& arguments, const std::string& words) {
  for (std::string& word : split(words)) arguments.push_back(std::move(word));
}

Builds build_both(const HostContext& host, bool with_debug,
                  const std::function<Build(BuildType)>& build) {
  Builds builds;
  std::atomic<bool> has_failed = false;
  parallel_for(with_debug ? 2 : 1, host.jobs, [&](std::size_t i) {
    if (i == 0) {
      builds.optimised = build(BuildType::optimised);
      has_failed = !builds.optimised.program;
    } else if (!has_failed) {
      builds.debug = build(BuildType::debug);
    }
  });
  return builds;
}

Compilation compilation_of(const Toolchain& toolchain, BuildType build_type, const FileSet& sources,
                           const std::vector<std::string>& units) {
  Compilation compilation{toolchain.compile_flags(build_type), sources, {program_file}};
  compilation.files[fmt::format("{}keep", gpulab_folder)];  // The program's folder must exist.
  append(compilation.arguments, fmt::format("-I.gpulab/include -I. -o {}", program_file));
  if (units.size() > 1) append(compilation.arguments, toolchain.backend().several_sources_flags);
  for (const std::string& unit : units) add_unit(compilation, unit);
  return compilation;
}

Build build_program(const Toolchain& toolchain, BuildType build_type, const FileSet& sources,
                    const Compilation& compilation) {
  sandbox::Outcome outcome = toolchain.compiler().run(compilation);
  Build build{std::nullopt, outcome.ending, std::move(outcome.output), compilation.limit_seconds};
  if (outcome.ending.succeeded() && outcome.files.contains(program_file)) {
    outcome.files.insert(sources.begin(), sources.end());
    build.program = Program{std::move(outcome.files), build_type};
  }
  return build;
}

}  // namespace gpulab::execution

#include "trial/rig.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "sandbox/machine_lock.hpp"
#include "submission/submission.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "trial/runner.hpp"

namespace gpulab::trial {
namespace {

void append(std::vector<std::string>& arguments, const std::string& words) {
  for (std::string& word : split(words)) arguments.push_back(std::move(word));
}

// nvcc passes file names through a shell, and knows extensions only in small letters. So a file
// with any but a plain name is compiled through one that includes it.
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

Rig::Rig(const Workshop& workshop, course::Assignment assignment, course::Backend backend,
         std::optional<course::DeviceKind> wanted)
    : workshop_(&workshop),
      assignment_(std::move(assignment)),
      platform_(workshop, std::move(backend), wanted,
                static_cast<unsigned>(assignment_.limits.cores)),
      problems_(workshop, assignment_),
      driver_objects_(compile_driver()) {}

// It takes the same flags as a submission, so flags that this machine rejects are found here, and
// are never taken for a student's compile error.
FileSet Rig::compile_driver() const {
  Compilation compilation{platform_.compile_flags(), sdk_files(workshop_->kit)};
  compilation.files.merge(assignment_files(assignment_));
  append(compilation.arguments, "-c -I.gpulab");
  std::vector<fs::path> sources{".gpulab/driver/driver.cpp",
                                place_of(assignment_, assignment_.adapter)};
  if (const auto& hooks = backend().hooks) {
    compilation.files[sources.emplace_back(own_folder / hooks->filename())] = read_file(*hooks);
  }
  for (const fs::path& source : sources) {
    compilation.arguments.push_back(source);
    compilation.products.push_back(source.stem().string() + ".o");
  }
  return platform_.compiler().run_cached(compilation, "the " + backend().title + " driver");
}

Compilation Rig::compilation_of(const FileSet& sources) const {
  Compilation compilation{
      platform_.compile_flags(), sources, {program_file}, assignment_.limits.build_seconds};
  compilation.files[own_folder / fs::path("include") / assignment_.header.filename()] =
      read_file(assignment_.header);
  append(compilation.arguments, fmt::format("-I.gpulab/include -I. -o {}", program_file));

  const std::vector<std::string> units =
      submission::translation_units(sources, backend().source_extensions);
  if (units.size() > 1) append(compilation.arguments, backend().several_sources_flags);
  for (const std::string& unit : units) add_unit(compilation, unit);
  for (const auto& [name, object] : driver_objects_) {
    compilation.files[own_folder + name] = object;
    compilation.arguments.push_back(own_folder + name);
  }
  append(compilation.arguments,
         fmt::format("-Xlinker --wrap=main {} {}", backend().link_flags, ladder().link_flags));
  return compilation;
}

Build Rig::build(const FileSet& sources) const {
  sandbox::Outcome outcome = platform_.compiler().run(compilation_of(sources));
  Build build{std::nullopt, outcome.ending, std::move(outcome.output)};
  if (outcome.ending.succeeded() && outcome.files.contains(program_file)) {
    outcome.files.insert(sources.begin(), sources.end());
    build.program = Program{std::move(outcome.files)};
  }
  return build;
}

Program Rig::reference(const std::string& name) const {
  const fs::path& folder = ladder().find(name)->folder;
  submission::Submission source = submission::read_submission(folder, assignment_.student_files);
  if (source.problem) {
    throw UsageError(
        fmt::format("The reference {} cannot be built. {}", folder.string(), *source.problem));
  }
  Program program{
      platform_.compiler().run_cached(compilation_of(source.files), "the " + name + " reference")};
  program.files.merge(source.files);
  if (!backend().keeps_cache || !platform_.has_device()) return program;

  const course::Case* timed = assignment_.timed_case(backend().name, platform_.device().kind);
  if (timed == nullptr) return program;
  return {workshop_->cached(
      protocol::encode(program.files) + platform_.device().name + timed->shape.text(), [&] {
        const sandbox::MachineLock lock(sandbox::Use::shared);
        Runner runner(*this, program, {.watch = protocol::Watch::nothing});
        if (!runner.attempt(*timed, public_seed).passed()) {
          throw GraderError(fmt::format("The reference {} fails the timed case on this machine.",
                                        folder.string()));
        }
        return runner.warmed_program().files;
      })};
}

std::vector<Program> Rig::references(const std::vector<std::string>& names) const {
  std::vector<Program> programs(names.size());
  parallel_for(names.size(), workshop_->jobs,
               [&](std::size_t i) { programs[i] = reference(names[i]); });
  return programs;
}

}  // namespace gpulab::trial

#include "trial/rig.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "trial/makefile.hpp"
#include "trial/runner.hpp"

namespace gpulab::trial {

Rig::Rig(const Workshop& workshop, course::Assignment assignment, course::Backend backend,
         std::optional<course::DeviceKind> wanted)
    : workshop_(&workshop),
      assignment_(std::move(assignment)),
      platform_(workshop, std::move(backend), wanted,
                static_cast<unsigned>(assignment_.limits.cores)),
      problems_(workshop, assignment_),
      driver_objects_(compile_driver(Flavour::optimised)) {}

Rig Rig::with_cores(unsigned count) const {
  course::Assignment assignment = assignment_;
  assignment.limits.cores = count;
  return {*workshop_, std::move(assignment), backend(), platform_.device().kind};
}

// It takes the same flags as a submission, so flags that this machine rejects are found here, and
// are never taken for a student's compile error.
FileSet Rig::compile_driver(Flavour flavour) const {
  if (assignment_.program) return {};
  Compilation compilation{platform_.compile_flags(flavour), sdk_files(workshop_->kit)};
  compilation.files.merge(assignment_files(assignment_));
  append(compilation.arguments, "-c -I.gpulab");
  std::vector<fs::path> sources{".gpulab/driver/driver.cpp",
                                place_of(assignment_, assignment_.adapter)};
  if (const auto& hooks = backend().hooks) {
    compilation.files.merge(with_headers(*hooks));
    sources.push_back(own_folder / hooks->filename());
  }
  for (const fs::path& source : sources) {
    compilation.arguments.push_back(source);
    compilation.products.push_back(source.stem().string() + ".o");
  }
  return platform_.compiler().run_cached(
      compilation, fmt::format("the {} driver{}", backend().title,
                               flavour == Flavour::debug ? " for debugging" : ""));
}

Compilation Rig::compilation_of(const FileSet& sources, Flavour flavour,
                                const std::string& link_flags) const {
  const course::Ladder* accepted = assignment_.ladder(backend().name);
  const std::string linked =
      fmt::format("{} {} {}", backend().link_flags, accepted != nullptr ? accepted->link_flags : "",
                  link_flags);
  const double seconds = assignment_.limits.build_seconds * (flavour == Flavour::debug ? 3 : 1);
  if (assignment_.program) {
    FileSet files = assignment_.read_student_files();
    files.insert(sources.begin(), sources.end());
    Compilation whole =
        whole_compilation(platform_, flavour, files, assignment_.program->name, linked);
    whole.limit_seconds = seconds;
    return whole;
  }
  Compilation compilation =
      trial::compilation_of(platform_, flavour, sources,
                            submission::translation_units(sources, backend().source_extensions));
  compilation.limit_seconds = seconds;
  for (auto& [name, content] : assignment_.read_student_files()) {
    if (submission::is_source(name) && !submission::is_program(name)) {
      compilation.files[own_folder / fs::path("include") / name] = std::move(content);
    }
  }
  for (const auto& [name, object] :
       flavour == Flavour::debug ? compile_driver(flavour) : driver_objects_) {
    compilation.files[own_folder + name] = object;
    compilation.arguments.push_back(own_folder + name);
  }
  append(compilation.arguments, "-Xlinker --wrap=main " + linked);
  return compilation;
}

Build Rig::build(const FileSet& sources, Flavour flavour) const {
  return build_program(platform_, flavour, sources, compilation_of(sources, flavour));
}

Program Rig::build_own(const FileSet& sources, const std::string& what,
                       const std::string& link_flags) const {
  Program program{platform_.compiler().run_cached(
      compilation_of(sources, Flavour::optimised, link_flags), what)};
  program.files.insert(sources.begin(), sources.end());
  return program;
}

FileSet Rig::reference_sources(const std::string& name) const {
  course::require_references(assignment_);
  const fs::path& folder = ladder().find(name)->folder;
  submission::Submission source = submission::read_submission(folder, assignment_.file_rules());
  if (source.problem) {
    throw UsageError(
        fmt::format("The reference {} cannot be built. {}", folder.string(), *source.problem));
  }
  return std::move(source.files);
}

Program Rig::reference(const std::string& name) const {
  const FileSet sources = reference_sources(name);
  Program program =
      build_own(sources, "the " + name + " reference", ladder().find(name)->link_flags);
  if (!backend().keeps_cache || !platform_.has_device()) return program;

  const course::Case* timed = assignment_.timed_case(backend().name, platform_.device().kind);
  if (timed == nullptr) return program;
  return {workshop_->cached(
      protocol::encode(program.files) + platform_.device().name + timed->shape.text(), [&] {
        const auto lock = workshop_->lock_machine(sandbox::Use::shared);
        Runner runner(*this, program, {.watch = protocol::Watch::nothing});
        if (!runner.attempt(*timed, public_seed).passed()) {
          throw GraderError(fmt::format("The reference {} fails the timed case on this machine.",
                                        ladder().find(name)->folder.string()));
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

#include "execution/lab_builder.hpp"

#include <fmt/format.h>

#include "execution/makefile.hpp"
#include "execution/runner.hpp"
#include "protocol/wire.hpp"
#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::execution {
namespace {

course::Backend for_lab(course::Backend backend, const course::Assignment& assignment) {
  if (const course::ReferenceSet* accepted = assignment.reference_set(backend.name))
    backend.architecture = accepted->architecture;
  return backend;
}

}  // namespace

LabBuilder::LabBuilder(const HostContext& host, course::Assignment assignment,
                       course::Backend backend, std::optional<course::DeviceKind> wanted)
    : host_(&host),
      assignment_(std::move(assignment)),
      toolchain_(host, for_lab(std::move(backend), assignment_), wanted,
                 static_cast<unsigned>(assignment_.limits.cores)),
      problems_(host, assignment_),
      driver_objects_(compile_driver(BuildType::optimised)) {}

LabBuilder LabBuilder::with_cores(unsigned count) const {
  course::Assignment assignment = assignment_;
  assignment.limits.cores = count;
  return {*host_, std::move(assignment), backend(), toolchain_.device().kind};
}

// The driver is compiled with the same flags as a submission. So flags that this machine rejects
// fail here, and are never mistaken for a student's compile error.
FileSet LabBuilder::compile_driver(BuildType build_type) const {
  if (assignment_.program) return {};
  Compilation compilation{toolchain_.compile_flags(build_type), sdk_files(host_->installation)};
  compilation.files.merge(assignment_files(assignment_));
  append(compilation.arguments, "-c -I.gpulab");
  std::vector<fs::path> sources{".gpulab/driver/driver.cpp",
                                place_of(assignment_, assignment_.adapter)};
  if (const auto& hooks = backend().hooks) {
    compilation.files.merge(with_headers(*hooks));
    sources.push_back(gpulab_folder / hooks->filename());
  }
  for (const fs::path& source : sources) {
    compilation.arguments.push_back(source);
    compilation.products.push_back(source.stem().string() + ".o");
  }
  return toolchain_.compiler().run_cached(
      compilation, fmt::format("the {} driver{}", backend().title,
                               build_type != BuildType::optimised ? " for the checkers" : ""));
}

Compilation LabBuilder::compilation_of(const FileSet& sources, BuildType build_type,
                                       const std::string& link_flags) const {
  const course::ReferenceSet* accepted = assignment_.reference_set(backend().name);
  const std::string linked =
      fmt::format("{} {} {}", backend().link_flags, accepted != nullptr ? accepted->link_flags : "",
                  link_flags);
  const double seconds =
      assignment_.limits.build_seconds * (build_type != BuildType::optimised ? 3 : 1);
  if (assignment_.program) {
    FileSet files = assignment_.read_student_files();
    files.insert(sources.begin(), sources.end());
    Compilation whole =
        whole_compilation(toolchain_, build_type, files, assignment_.program->name, linked);
    whole.limit_seconds = seconds;
    return whole;
  }
  Compilation compilation = execution::compilation_of(
      toolchain_, build_type, sources,
      submission::translation_units(sources, backend().source_extensions));
  compilation.limit_seconds = seconds;
  for (auto& [name, content] : assignment_.read_student_files()) {
    if (submission::is_source(name) && !submission::is_program(name)) {
      compilation.files[gpulab_folder / fs::path("include") / name] = std::move(content);
    }
  }
  for (const auto& [name, object] :
       build_type != BuildType::optimised ? compile_driver(build_type) : driver_objects_) {
    compilation.files[gpulab_folder + name] = object;
    compilation.arguments.push_back(gpulab_folder + name);
  }
  append(compilation.arguments, "-Xlinker --wrap=main " + linked);
  return compilation;
}

Build LabBuilder::build(const FileSet& sources, BuildType build_type) const {
  return build_program(toolchain_, build_type, sources, compilation_of(sources, build_type));
}

Program LabBuilder::build_course_code(const FileSet& sources, const std::string& what,
                                      const std::string& link_flags) const {
  Program program{toolchain_.compiler().run_cached(
      compilation_of(sources, BuildType::optimised, link_flags), what)};
  program.files.insert(sources.begin(), sources.end());
  return program;
}

FileSet LabBuilder::reference_sources(const std::string& name) const {
  course::require_references(assignment_);
  const fs::path& folder = reference_set().find(name)->folder;
  submission::Submission source = submission::read_submission(folder, assignment_.file_rules());
  if (source.problem) {
    throw UsageError(
        fmt::format("The reference {} cannot be built. {}", folder.string(), *source.problem));
  }
  return std::move(source.files);
}

Program LabBuilder::reference(const std::string& name) const {
  const FileSet sources = reference_sources(name);
  Program program = build_course_code(sources, "the " + name + " reference",
                                      reference_set().find(name)->link_flags);
  if (!backend().keeps_cache || !toolchain_.has_device()) return program;

  const course::Case* timed = assignment_.timed_case(backend().name, toolchain_.device().kind);
  if (timed == nullptr) return program;
  return {host_->cached(
      protocol::encode(program.files) + toolchain_.device().name + timed->shape.text(), [&] {
        Runner runner(*this, program, {.watch = protocol::Watch::nothing});
        if (!runner.attempt(*timed, public_seed).passed()) {
          throw GraderError(fmt::format("The reference {} fails the timed case on this machine.",
                                        reference_set().find(name)->folder.string()));
        }
        return runner.warmed_program().files;
      })};
}

std::vector<Program> LabBuilder::references(const std::vector<std::string>& names) const {
  std::vector<Program> programs(names.size());
  parallel_for(names.size(), host_->jobs,
               [&](std::size_t i) { programs[i] = reference(names[i]); });
  return programs;
}

}  // namespace gpulab::execution

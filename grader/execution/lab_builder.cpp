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

std::string harness_include_flags(const FileSet& harness) {
  std::set<std::string> flags;
  for (const auto& [name, content] : harness) {
    const std::string folder = fs::path(name).parent_path();
    if (!folder.empty() && shell_quote(folder) == folder && submission::is_source(name))
      flags.insert("-I./" + folder);
  }
  return fmt::format("{}", fmt::join(flags, " "));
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

// The objects of the harnesses that are libraries, and any that the course has built itself.
FileSet LabBuilder::harness_objects(BuildType build_type) const {
  FileSet objects;
  const auto add = [&](const char* extension, std::string content) {
    objects[fmt::format("{}harness/{:04}{}", gpulab_folder, objects.size(), extension)] =
        std::move(content);
  };
  const FileSet harness = assignment_.read_harness();
  for (const std::string& unit : library_units()) {
    Compilation compilation = execution::compilation_of(toolchain_, build_type, harness, {unit});
    append(compilation.arguments, "-c " + harness_include_flags(harness));
    add(".o",
        toolchain_.compiler().run_cached(compilation, "the course's " + unit).at(program_file));
  }
  for (const auto& [name, content] : harness) {
    if (name.ends_with(".a")) add(".a", content);
  }
  return objects;
}

std::vector<std::string> LabBuilder::library_units() const {
  FileSet files;
  for (const course::Harness& harness : assignment_.harnesses) {
    if (harness.is_library) files.merge(read_folder(harness.folder));
  }
  return submission::translation_units(files, backend().source_extensions);
}

Compilation LabBuilder::compilation_of(const FileSet& sources, BuildType build_type,
                                       const std::string& link_flags) const {
  const course::ReferenceSet* accepted = assignment_.reference_set(backend().name);
  const FileSet harness = assignment_.read_harness();
  FileSet objects = harness_objects(build_type);
  std::string linked;
  for (const auto& [name, object] : objects) linked += name + " ";
  linked += fmt::format("{} {} {}", backend().link_flags,
                        accepted != nullptr ? accepted->link_flags : "", link_flags);
  const double seconds =
      assignment_.limits.build_seconds * (build_type != BuildType::optimised ? 3 : 1);
  FileSet files = assignment_.program ? assignment_.read_student_files() : harness;
  for (const std::string& unit : library_units()) files.erase(unit);
  files.insert(sources.begin(), sources.end());
  Compilation compilation =
      assignment_.program
          ? whole_compilation(toolchain_, build_type, files, assignment_.program->name,
                              harness_include_flags(harness), linked)
          : execution::compilation_of(
                toolchain_, build_type, files,
                submission::translation_units(sources, backend().source_extensions));
  compilation.files.merge(objects);
  compilation.limit_seconds = seconds;
  if (assignment_.program) return compilation;

  append(compilation.arguments, harness_include_flags(harness));
  for (auto& [name, content] : assignment_.read_student_files()) {
    if (submission::is_source(name) && !submission::is_program(name) && !harness.contains(name)) {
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

// A program keeps its sources, so that findings can name their lines.
FileSet LabBuilder::with_harness(const FileSet& sources) const {
  FileSet files = assignment_.read_harness();
  files.insert(sources.begin(), sources.end());
  return files;
}

Build LabBuilder::build(const FileSet& sources, BuildType build_type) const {
  return build_program(toolchain_, build_type, with_harness(sources),
                       compilation_of(sources, build_type));
}

Program LabBuilder::build_course_code(const FileSet& sources, const std::string& what,
                                      const std::string& link_flags) const {
  Program program{toolchain_.compiler().run_cached(
      compilation_of(sources, BuildType::optimised, link_flags), what)};
  program.files.merge(with_harness(sources));
  return program;
}

FileSet LabBuilder::reference_sources(const std::string& name) const {
  course::require_references(assignment_);
  const course::Reference& reference = *reference_set().find(name);
  submission::Submission source = submission::read_reference(reference, assignment_);
  if (source.problem) {
    throw UsageError(fmt::format("The reference {} cannot be built. {}", reference.folder.string(),
                                 *source.problem));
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

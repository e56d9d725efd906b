#include "trial/compiler.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::trial {

std::map<std::string, std::string> plain_environment() {
  return {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
          {"HOME", protocol::work_placeholder},
          {"TMPDIR", protocol::work_placeholder},
          {"LC_ALL", "C"}};
}

Compiler::Compiler(const Workshop& workshop, const std::string& name,
                   const std::vector<std::string>& folders, const std::string& fix)
    : workshop_(&workshop) {
  const auto found = find_program(name, folders);
  if (!found) {
    throw GraderError(fmt::format("The compiler {} is not installed.\n  To fix it: {}", name, fix));
  }
  program_ = *found;
  toolkit_ = program_.parent_path().parent_path();
  const sandbox::Outcome asked =
      workshop.sandbox.run({{{program_, "--version"}, plain_environment()}, {mounts()}});
  if (!asked.ending.succeeded() || asked.output.empty()) {
    throw GraderError(fmt::format("{} does not run: {}\n  To fix it: {}", program_.string(),
                                  excerpt(asked.output, 3), fix));
  }
  // nvcc opens with its copyright.
  version_ = lines_of(asked.output).front();
  for (const std::string& line : lines_of(asked.output)) {
    if (contains(line, "release")) version_ = line;
  }
}

std::vector<fs::path> Compiler::mounts() const {
  // A compiler in /usr/bin or ~/bin has no toolkit, and what lies around it must stay out of sight.
  const bool shared_prefix =
      toolkit_ == "/usr" || toolkit_ == "/usr/local" || toolkit_ == "/" ||
      is_within(fs::weakly_canonical(environment_variable("HOME")), toolkit_);
  return {shared_prefix ? program_ : toolkit_};
}

sandbox::Outcome Compiler::run(const Compilation& compilation) const {
  sandbox::Command command{
      {{program_}, plain_environment(), compilation.files, compilation.products}, {mounts()}};
  protocol::Job& job = command.job;
  job.arguments.insert(job.arguments.end(), compilation.arguments.begin(),
                       compilation.arguments.end());
  job.environment["PATH"].insert(0, program_.parent_path().string() + ":");
  job.limits = {.budget = {compilation.limit_seconds, 3 * compilation.limit_seconds},
                .memory_bytes = 4096ULL << 20U,
                .disk_bytes = 1024U << 20U};

  const auto attempt = [&](sandbox::Use use) {
    const sandbox::MachineLock lock(use);
    return workshop_->sandbox.run(command);
  };
  sandbox::Outcome outcome = attempt(sandbox::Use::shared);
  const bool may_be_the_machine = outcome.ending.cause == protocol::Cause::wall_limit ||
                                  outcome.ending.cause == protocol::Cause::killed ||
                                  contains(outcome.output, "Killed signal terminated program");
  return may_be_the_machine ? attempt(sandbox::Use::alone) : outcome;
}

FileSet Compiler::run_cached(const Compilation& compilation, const std::string& what) const {
  const std::string key = program_.string() + version_ + protocol::encode(compilation.arguments) +
                          protocol::encode(compilation.files);
  return workshop_->cached(key, [&] {
    workshop_->progress("Compiling " + what + ", once");
    sandbox::Outcome outcome = run(compilation);
    if (!outcome.ending.succeeded()) {
      throw GraderError(fmt::format("Compiling {} failed:\n{}", what, excerpt(outcome.output, 20)));
    }
    return std::move(outcome.files);
  });
}

FileSet sdk_files(const Kit& kit) {
  FileSet files;
  for (const std::string part : {"driver/", "plugin/", "protocol/"}) {
    files.merge(read_folder(kit.sdk() / part, own_folder + part));
  }
  std::erase_if(files, [](const auto& file) { return file.first.ends_with("_test.cpp"); });
  return files;
}

}  // namespace gpulab::trial

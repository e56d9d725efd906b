#include "execution/compiler.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::execution {

std::map<std::string, std::string> plain_environment() {
  return {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
          {"HOME", protocol::work_placeholder},
          {"TMPDIR", protocol::work_placeholder},
          {"LC_ALL", "C"}};
}

namespace {

// Finds the folder of the real compiler behind `program`. The sandbox needs that folder in order to
// run the compiler, so this runs outside the sandbox. It involves no student's files.
fs::path home_of(const fs::path& program, const course::Tool& tool,
                 const Installation& installation) {
  if (tool.home_marker.empty()) return program.parent_path();
  protocol::Job job{{program}, plain_environment()};
  job.arguments.insert(job.arguments.end(), tool.home_arguments.begin(), tool.home_arguments.end());
  const sandbox::Sandbox open(sandbox::Isolation::limits_only, installation.supervisor(), {});
  for (const std::string& line : lines_of(open.run({job}).output)) {
    if (const std::size_t marker = line.find(tool.home_marker); marker != std::string::npos) {
      return line.substr(marker + tool.home_marker.size());
    }
  }
  return program.parent_path();
}

// A compiler in /usr/bin or ~/bin is not part of a toolkit, so the sandbox must not show the
// folders around it.
bool is_shared_prefix(const fs::path& prefix) {
  return prefix == "/usr" || prefix == "/usr/local" || prefix == "/" ||
         is_within(fs::weakly_canonical(environment_variable("HOME")), prefix);
}

}  // namespace

Compiler::Compiler(const HostContext& host, const course::Tool& tool) : host_(&host) {
  const auto found = find_program(tool.name, tool.folders, tool.keeps_name);
  if (!found) {
    throw GraderError(
        fmt::format("The compiler {} is not installed.\n  To fix it: {}", tool.name, tool.fix));
  }
  program_ = *found;
  home_ = home_of(program_, tool, host.installation);
  const sandbox::Outcome asked =
      host.sandbox.run({{{program_, "--version"}, plain_environment()}, {mounts()}});
  if (!asked.ending.succeeded() || asked.output.empty()) {
    throw GraderError(fmt::format("{} does not run: {}\n  To fix it: {}", program_.string(),
                                  excerpt(asked.output, 3), tool.fix));
  }
  // nvcc prints its copyright first.
  version_ = lines_of(asked.output).front();
  for (const std::string& line : lines_of(asked.output)) {
    if (contains(line, "release")) version_ = line;
  }
}

std::vector<fs::path> Compiler::mounts() const {
  std::vector<fs::path> mounts;
  for (const fs::path& program : {home_ / program_.filename(), program_}) {
    const fs::path prefix = program.parent_path().parent_path();
    mounts.push_back(is_shared_prefix(prefix) ? program : prefix);
  }
  return mounts;
}

sandbox::Outcome Compiler::run(const Compilation& compilation) const {
  sandbox::Command command{{{compilation.is_script ? "/bin/sh" : program_.string()},
                            plain_environment(),
                            compilation.files,
                            compilation.products},
                           {mounts()}};
  protocol::Job& job = command.job;
  job.arguments.insert(job.arguments.end(), compilation.arguments.begin(),
                       compilation.arguments.end());
  job.environment["PATH"].insert(0, program_.parent_path().string() + ":");
  job.limits = {.budget = {compilation.limit_seconds, 3 * compilation.limit_seconds},
                .memory_bytes = 4096ULL << 20U,
                .disk_bytes = 1024U << 20U};

  const auto attempt = [&](sandbox::Use use) {
    const Turn turn = host_->wait_for_turn(use);
    return host_->sandbox.run(command);
  };
  sandbox::Outcome outcome = attempt(sandbox::Use::shared);
  const bool may_be_the_machine = outcome.ending.cause == protocol::Cause::wall_limit ||
                                  was_killed(outcome.ending, outcome.output);
  return may_be_the_machine ? attempt(sandbox::Use::alone) : outcome;
}

FileSet Compiler::run_cached(const Compilation& compilation, const std::string& what) const {
  const std::string key = program_.string() + version_ + protocol::encode(compilation.arguments) +
                          protocol::encode(compilation.files);
  return host_->cached(key, [&] {
    host_->progress("Compiling " + what + ", once");
    sandbox::Outcome outcome = run(compilation);
    if (!outcome.ending.succeeded()) {
      throw CourseCodeError(
          fmt::format("Compiling {} failed:\n{}", what, excerpt(outcome.output, 20)));
    }
    return std::move(outcome.files);
  });
}

bool was_killed(const protocol::Ending& ending, std::string_view log) {
  return !ending.succeeded() &&
         (ending.cause == protocol::Cause::killed ||
          contains(log, "Killed signal terminated program") || contains(log, "due to signal 9"));
}

FileSet with_headers(const fs::path& source) {
  FileSet files;
  for (const fs::path& file : fs::directory_iterator(source.parent_path())) {
    if (file == source || file.extension() == ".hpp")
      files[gpulab_folder / file.filename()] = read_file(file);
  }
  return files;
}

FileSet kit_headers(const Installation& installation, const std::string& folder) {
  return read_folder(installation.sdk() / "kit", folder + "kit/");
}

FileSet sdk_files(const Installation& installation, const std::string& folder) {
  FileSet files;
  files.merge(kit_headers(installation, folder));
  for (const std::string part : {"driver/", "plugin/", "protocol/"}) {
    files.merge(read_folder(installation.sdk() / part, folder + part));
  }
  std::erase_if(files, [](const auto& file) { return file.first.ends_with("_test.cpp"); });
  return files;
}

}  // namespace gpulab::execution

// A compiler on this machine, run in the sandbox.
#pragma once

#include "course/backend.hpp"
#include "execution/host_context.hpp"
#include "support/errors.hpp"

namespace gpulab::execution {

// The folder for gpulab's own files, in a job's working directory. It cannot clash with a
// submission's files, because those are never hidden.
constexpr const char* gpulab_folder = ".gpulab/";

// The variables that every job gets.
std::map<std::string, std::string> plain_environment();

// The course's own code does not compile.
class CourseCodeError : public GraderError {
 public:
  using GraderError::GraderError;
};

struct Compilation {
  std::vector<std::string> arguments;
  FileSet files;
  std::vector<std::string> products;
  double limit_seconds = 300;
  bool is_script = false;  // The arguments are for the shell, not for the compiler.
};

class Compiler {
 public:
  // Throws a GraderError if the compiler is missing or does not run. The message ends with the
  // tool's `fix`.
  Compiler(const HostContext& host, const course::Tool& tool);

  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] const fs::path& program() const { return program_; }
  [[nodiscard]] fs::path toolkit() const { return home_.parent_path(); }
  [[nodiscard]] std::vector<fs::path> mounts() const;

  [[nodiscard]] sandbox::Outcome run(const Compilation& compilation) const;

  // Compiles the course's own code, and caches the result. Throws CourseCodeError if the code does
  // not compile.
  [[nodiscard]] FileSet run_cached(const Compilation& compilation, const std::string& what) const;

 private:
  const HostContext* host_;
  fs::path program_;
  fs::path home_;  // The real compiler's `bin`.
  std::string version_;
};

// Whether something outside killed the compiler, such as a machine that ran out of memory.
bool was_killed(const protocol::Ending& ending, std::string_view log);

// A back end's source, with the headers that lie beside it, placed in gpulab's own folder.
FileSet with_headers(const fs::path& source);

// The SDK's headers and sources, by default placed for -I.gpulab.
FileSet sdk_files(const Installation& installation, const std::string& folder = gpulab_folder);

// The part of those that any program may include: wb.h and HIP's.
FileSet kit_headers(const Installation& installation, const std::string& folder = gpulab_folder);

}  // namespace gpulab::execution

// A compiler on this machine, run in the sandbox.
#pragma once

#include "trial/workshop.hpp"

namespace gpulab::trial {

// In a job's working directory, gpulab's files are in here. A submission has no hidden files.
constexpr const char* own_folder = ".gpulab/";

// The variables that every job gets.
std::map<std::string, std::string> plain_environment();

struct Compilation {
  std::vector<std::string> arguments;
  FileSet files;
  std::vector<std::string> products;
  double limit_seconds = 300;
};

class Compiler {
 public:
  // Throws a GraderError that ends with `fix` if there is no such compiler, or it does not run.
  Compiler(const Workshop& workshop, const std::string& name,
           const std::vector<std::string>& folders, const std::string& fix);

  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] const fs::path& toolkit() const { return toolkit_; }  // The folder above its `bin`.
  [[nodiscard]] std::vector<fs::path> mounts() const;

  [[nodiscard]] sandbox::Outcome run(const Compilation& compilation) const;

  // For the course's own code: cached, and if it does not compile, throws GraderError.
  [[nodiscard]] FileSet run_cached(const Compilation& compilation, const std::string& what) const;

 private:
  const Workshop* workshop_;
  fs::path program_;
  fs::path toolkit_;
  std::string version_;
};

// The SDK's headers and sources, placed for -I.gpulab.
FileSet sdk_files(const Kit& kit);

}  // namespace gpulab::trial

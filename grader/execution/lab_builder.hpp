// One assignment on one platform: builds programs with the course's flags, header and driver.
#pragma once

#include "execution/problem_maker.hpp"
#include "execution/program.hpp"

namespace gpulab::execution {

class LabBuilder {
 public:
  // Only build_course_code() can do without the assignment accepting the back end.
  LabBuilder(const HostContext& host, course::Assignment assignment, course::Backend backend,
             std::optional<course::DeviceKind> wanted);

  [[nodiscard]] const HostContext& host() const { return *host_; }
  [[nodiscard]] const course::Assignment& assignment() const { return assignment_; }
  [[nodiscard]] const course::ReferenceSet& reference_set() const {
    return *assignment_.reference_set(backend().name);
  }
  [[nodiscard]] const course::Backend& backend() const { return toolchain_.backend(); }
  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const ProblemMaker& problems() const { return problems_; }

  // The same, on so many of a CPU's cores.
  [[nodiscard]] LabBuilder with_cores(unsigned count) const;

  [[nodiscard]] Build build(const FileSet& sources,
                            BuildType build_type = BuildType::optimised) const;

  [[nodiscard]] FileSet reference_sources(const std::string& name) const;

  // Built once and cached. Do not call these while holding the machine lock.
  [[nodiscard]] Program reference(const std::string& name) const;
  [[nodiscard]] std::vector<Program> references(const std::vector<std::string>& names) const;
  // The same, for other code of the course's.
  [[nodiscard]] Program build_course_code(const FileSet& sources, const std::string& what,
                                          const std::string& link_flags = {}) const;

 private:
  [[nodiscard]] FileSet compile_driver(BuildType build_type) const;
  [[nodiscard]] Compilation compilation_of(const FileSet& sources, BuildType build_type,
                                           const std::string& link_flags = {}) const;

  const HostContext* host_;
  course::Assignment assignment_;
  Toolchain toolchain_;
  ProblemMaker problems_;
  FileSet driver_objects_;
};

}  // namespace gpulab::execution

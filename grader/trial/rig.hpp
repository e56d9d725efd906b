// One assignment on one platform: builds programs with the course's flags, header and driver.
#pragma once

#include "trial/problem_maker.hpp"
#include "trial/program.hpp"

namespace gpulab::trial {

class Rig {
 public:
  // Only build_own() can do without the assignment accepting the back end.
  Rig(const Workshop& workshop, course::Assignment assignment, course::Backend backend,
      std::optional<course::DeviceKind> wanted);

  [[nodiscard]] const Workshop& workshop() const { return *workshop_; }
  [[nodiscard]] const course::Assignment& assignment() const { return assignment_; }
  [[nodiscard]] const course::Ladder& ladder() const { return *assignment_.ladder(backend().name); }
  [[nodiscard]] const course::Backend& backend() const { return platform_.backend(); }
  [[nodiscard]] const Platform& platform() const { return platform_; }
  [[nodiscard]] const ProblemMaker& problems() const { return problems_; }

  // The same, on so many of a CPU's cores.
  [[nodiscard]] Rig with_cores(unsigned count) const;

  [[nodiscard]] Build build(const FileSet& sources, Flavour flavour = Flavour::optimised) const;

  [[nodiscard]] FileSet reference_sources(const std::string& name) const;

  // Built once and cached. Do not call these while holding the machine lock.
  [[nodiscard]] Program reference(const std::string& name) const;
  [[nodiscard]] std::vector<Program> references(const std::vector<std::string>& names) const;
  // The same, for other code of the course's.
  [[nodiscard]] Program build_own(const FileSet& sources, const std::string& what,
                                  const std::string& link_flags = {}) const;

 private:
  [[nodiscard]] FileSet compile_driver(Flavour flavour) const;
  [[nodiscard]] Compilation compilation_of(const FileSet& sources, Flavour flavour,
                                           const std::string& link_flags = {}) const;

  const Workshop* workshop_;
  course::Assignment assignment_;
  Platform platform_;
  ProblemMaker problems_;
  FileSet driver_objects_;
};

}  // namespace gpulab::trial

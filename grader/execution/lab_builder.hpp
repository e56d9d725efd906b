// Builds programs for one lab on one toolchain, with the course's flags, header and driver.
#pragma once

#include "execution/problem_cache.hpp"
#include "execution/program.hpp"
#include "support/hash.hpp"

namespace gpulab::execution {

class LabBuilder {
 public:
  // The lab must accept the back end, unless only build_course_code() is used.
  LabBuilder(const HostContext& host, course::Assignment assignment, course::Backend backend,
             std::optional<course::DeviceKind> wanted);

  [[nodiscard]] const HostContext& host() const { return *host_; }
  [[nodiscard]] const course::Assignment& assignment() const { return assignment_; }
  [[nodiscard]] const course::ReferenceSet& reference_set() const {
    return *assignment_.reference_set(backend().name);
  }
  [[nodiscard]] const course::Backend& backend() const { return toolchain_.backend(); }
  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  // Throws a GraderError if the back end has no device here.
  [[nodiscard]] const Device& device() const { return toolchain_.device(); }
  // Null if the lab times nothing on this device.
  [[nodiscard]] const course::Case* timed_case() const {
    return assignment_.timed_case(backend().name, device().kind);
  }
  [[nodiscard]] bool has_arrays_on_device() const {
    return backend().has_device_arrays && !assignment_.device_arrays.empty();
  }
  // Whether a timed case counts only the time in kernels. A back end may have none.
  [[nodiscard]] bool times_kernels(const course::Case& timed) const {
    return backend().offloads && timed.clock == course::Clock::kernels;
  }
  [[nodiscard]] const ProblemMaker& problems() const { return problems_; }
  [[nodiscard]] ProblemCache& problem_cache() const { return problem_cache_; }
  // A seed that no submission can know, but that is the same for all of them.
  [[nodiscard]] plugin::Seed random_seed() const { return random_seed_; }

  // A copy that uses `count` cores of a CPU.
  [[nodiscard]] LabBuilder with_cores(unsigned count) const;

  [[nodiscard]] Build build(const FileSet& sources,
                            BuildType build_type = BuildType::optimised) const;

  [[nodiscard]] FileSet reference_sources(const std::string& name) const;

  // These are built once, and cached. Call them without a turn.
  [[nodiscard]] Program reference(const std::string& name) const;
  [[nodiscard]] Program reference(course::Role role) const { return reference(name_of(role)); }
  [[nodiscard]] std::vector<Program> references(const std::vector<std::string>& names) const;
  // Like reference(), for other code of the course.
  [[nodiscard]] Program build_course_code(const FileSet& sources, const std::string& what,
                                          const std::string& link_flags = {}) const;

 private:
  [[nodiscard]] FileSet compile_driver(BuildType build_type) const;
  [[nodiscard]] std::vector<std::string> library_units() const;
  [[nodiscard]] FileSet harness_objects(BuildType build_type) const;
  [[nodiscard]] FileSet with_harness(const FileSet& sources) const;
  [[nodiscard]] Compilation compilation_of(const FileSet& sources, BuildType build_type,
                                           const std::string& link_flags = {}) const;

  const HostContext* host_;
  course::Assignment assignment_;
  Toolchain toolchain_;
  ProblemMaker problems_;
  mutable ProblemCache problem_cache_{problems_, host_->problem_cache_bytes};
  plugin::Seed random_seed_{random_number()};
  FileSet driver_objects_;
};

}  // namespace gpulab::execution

// A back end on this machine: its compiler, the device that it will use, and how to run there.
#pragma once

#include "course/backend.hpp"
#include "execution/compiler.hpp"

namespace gpulab::execution {

enum class Timed : bool { no, yes };
// The last two are for the checkers. `races` has ThreadSanitizer, which cannot share a build with
// the other sanitizers.
enum class BuildType : std::uint8_t { optimised, debug, races };

// Where a back end keeps the kernels that it compiles at run time.
constexpr const char* kernel_cache_folder = ".gpulab/cache/";
constexpr const char* program_file = ".gpulab/program";

class Toolchain {
 public:
  // Asks the back end's probe, in the sandbox, what devices there are. Having none is no error yet,
  // because code can still be compiled.
  Toolchain(const HostContext& host, course::Backend backend,
            std::optional<course::DeviceKind> wanted, unsigned cores);

  [[nodiscard]] const course::Backend& backend() const { return backend_; }
  [[nodiscard]] const Compiler& compiler() const { return compiler_; }
  [[nodiscard]] bool has_device() const { return device_.has_value(); }
  [[nodiscard]] const Device& device() const;  // Throws a GraderError that says how to get one.
  // The devices of that kind. HostContext::device_number picks one of them.
  [[nodiscard]] const std::vector<Device>& devices() const { return devices_; }
  [[nodiscard]] const course::Backend::Device& device_rules() const;
  [[nodiscard]] bool is_simulated() const {
    return device_ && device_->kind == course::DeviceKind::simulator;
  }
  [[nodiscard]] const HostContext& host() const { return *host_; }
  [[nodiscard]] unsigned cores() const { return cores_; }

  // The headers that `sources` include can raise a debug build's architecture.
  [[nodiscard]] std::vector<std::string> compile_flags(BuildType build_type = BuildType::optimised,
                                                       const FileSet& sources = {}) const;

  // Runs program_file, which must be among `files`.
  [[nodiscard]] sandbox::Command command(FileSet files, Timed timed,
                                         BuildType build_type = BuildType::optimised) const;

  // Has the probe do real work on the device. Throws a GraderError if it cannot.
  void try_device() const;

 private:
  [[nodiscard]] std::vector<std::string> optimised_flags(const course::Backend::Device& on) const;
  [[nodiscard]] sandbox::Outcome run_probe(const course::Backend::Device& on,
                                           const std::vector<std::string>& arguments) const;
  [[nodiscard]] sandbox::Outcome list_devices(const course::Backend::Device& on) const;
  [[nodiscard]] std::string expand(std::string text) const;

  const HostContext* host_;
  course::Backend backend_;
  Compiler compiler_;
  unsigned cores_;
  std::vector<Device> devices_;
  std::optional<Device> device_;
  std::string why_no_device_;
};

}  // namespace gpulab::execution

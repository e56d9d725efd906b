// A back end: how one kind of submission is recognised, built and run. See docs/formats.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/gpu.hpp"

namespace gpulab::course {

enum class DeviceKind : std::uint8_t { gpu, cpu, simulator };
constexpr Names device_kind_names = "gpu cpu simulator";
std::string name_of(DeviceKind kind);

enum class FaultClass : std::uint8_t { device, allocation, transfer, launch };
constexpr Names fault_class_names = "device allocation transfer launch";
std::string name_of(FaultClass fault_class);
std::vector<FaultClass> read_fault_classes(const Element& element);

// Advice for a compile error whose log matches any of the patterns.
struct Hint {
  std::vector<std::string> patterns;
  std::string advice;
};

// A program that is looked for on PATH.
struct Tool {
  std::string name;
  std::vector<std::string> folders;  // Searched after PATH.
  std::string fix;                   // How to install it.
  // What is on PATH may be a script that starts the real one. Given these arguments, the real one
  // prints its own folder after the marker.
  std::vector<std::string> home_arguments;
  std::string home_marker;
  bool keeps_name = false;  // It is a link to a program that acts on the name that it is given.
};

// How the compilers that a student's Makefile names are turned into the back end's.
struct MakeRules {
  std::string c_compiler;  // For gcc and cc; empty if the back end's compiler takes C as it is.
  std::string flags;
  std::string dropped;             // Patterns for the Makefile's flags that ours replace,
  std::string dropped_with_value;  // and for those that take the next word with them.
};

struct Backend {
  struct Device {
    DeviceKind kind = DeviceKind::cpu;
    bool provisional = false;  // A time taken there says little about the lab's real target.
    std::string flags;         // Added to the compiler's; may hold {arch}.
    std::string fix;           // How to get such a device.
    std::string select;        // The variable that picks one of several, by the probe's id for it.
  };

  struct Variable {
    enum class When : std::uint8_t { always, timed, untimed };
    std::string name;
    std::optional<std::string> value;  // None: the grader's own, if it has one.
    When when = When::always;
    std::optional<DeviceKind> device;  // None: on any.
  };

  std::string name;
  std::string title;
  fs::path folder;
  bool offloads = false;  // It launches kernels, so the technique stage checks that they matter.
  bool needs_driver = false;  // Its hooks are essential, so it cannot run a whole program.

  std::vector<std::string> detect_extensions;
  std::vector<std::string> detect_texts;
  bool fallback = false;  // Taken when no other back end is detected.

  Tool compiler;
  std::vector<std::string> source_extensions;
  std::string flags;
  std::string several_sources_flags;
  std::string optimised_flags;
  std::string debug_flags;  // For the safety stage's build; empty if there is none.
  std::string link_flags;
  std::map<std::string, std::string>
      libraries;  // For `run`: link flags, by the header that needs them.
  std::optional<fs::path> hooks;
  MakeRules make;
  std::string packages;  // Debian's, for a host's bundle to install.
  fs::path probe;

  std::vector<Device> devices;  // Preferred first.
  GpuProfile simulated;         // The course's: what the simulator stands for.
  std::vector<std::string> mounts;
  std::vector<std::string> device_nodes;
  std::vector<Variable> variables;
  double warm_up_seconds = 0;  // Added to every time limit, for compiling kernels at run time.
  bool uses_oclgrind = false;  // For the debug build, where it is installed.
  bool uses_sockets = false;
  bool keeps_cache = false;  // It writes compiled kernels into {cache}.

  std::vector<FaultClass> fault_classes;
  std::uint64_t host_allocation_bytes = 0;
  std::vector<Hint> hints;

  [[nodiscard]] bool runs_on(DeviceKind kind) const;
};

Backend load_backend(const fs::path& folder);

}  // namespace gpulab::course

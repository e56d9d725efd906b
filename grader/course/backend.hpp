// A back end: how one kind of submission is recognised, built and run. See docs/formats.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/device_kind.hpp"
#include "course/gpu.hpp"

namespace gpulab::course {

// The kinds of call that the error-handling stage makes fail.
enum class FaultClass : std::uint8_t { device, allocation, transfer, launch };
constexpr auto names_of(FaultClass /*tag*/) {
  return std::array{"device", "allocation", "transfer", "launch"};
}
std::vector<FaultClass> read_fault_classes(const Element& element);

// The tools that can look for races and memory errors in a debug build.
enum class Checker : std::uint8_t { simulator, sanitizers, oclgrind, archer };
constexpr auto names_of(Checker /*tag*/) {
  return std::array{"simulator", "sanitizers", "oclgrind", "archer"};
}

// The Debian package that has a checker which gpulab itself does not.
constexpr const char* package_of(Checker checker) {
  return checker == Checker::archer ? "libomp-19-dev" : "oclgrind";
}

// "80" for "sm_80", "SM80", "compute_80", "80" or "8.0". Nothing if the text is none such.
std::optional<std::string> architecture_named(std::string_view text);

// Advice for a compile error whose log matches any of the patterns.
struct Hint {
  std::vector<std::string> patterns;
  std::string advice;
  bool is_for_labs = false;  // It speaks of submitting, so `gpulab run` leaves it out.
};

// A program that is looked for on PATH.
struct Tool {
  std::string name;
  std::vector<std::string> folders;  // Searched after PATH.
  std::string fix;                   // How to install it.
  // The program on PATH may be a script that starts the real one. Given these arguments, the real
  // one prints its own folder, after the marker.
  std::vector<std::string> home_arguments;
  std::string home_marker;
  bool keeps_name = false;  // It is a link to a program that acts on the name that it is given.
};

// How the compilers that a student's Makefile calls are replaced with the back end's.
struct MakeRules {
  std::string c_compiler;  // For gcc and cc; empty if the back end's compiler takes C as it is.
  std::string flags;
  std::string dropped;             // Patterns for the Makefile's flags that gpulab's flags replace.
  std::string dropped_with_value;  // Patterns for such flags whose value is the next word.
};

// Another language that the back end's compiler takes, with a header of gpulab's.
struct Dialect {
  std::string compiler;  // As a Makefile names it.
  std::string extension;
  std::string header;        // A source that includes this is in the dialect, whatever its name.
  std::string as_extension;  // What the back end's compiler must take such a source for.
};

// Flags with which most programs compile much sooner. If one does not, the usual flags are tried.
struct QuickFlags {
  std::vector<std::string> dropped;  // Of the usual flags.
  std::vector<std::string> added;
  std::vector<std::string> unless_words;  // A program that has one of these is not tried.
};

struct Backend {
  struct Device {
    DeviceKind kind = DeviceKind::cpu;
    bool provisional = false;  // A time taken there says little about the lab's real target.
    std::string flags;         // Added to the compiler's; may hold {arch}.
    std::string fix;           // How to get such a device.
    // The variable that selects one of several devices, by the id that the probe prints.
    std::string select;
    // The variables with which the device's own compiler leaves kernels unoptimised. They are for a
    // compiler that is known to get some correct kernels wrong.
    std::map<std::string, std::string> unoptimised;
  };

  struct Variable {
    enum class When : std::uint8_t { always, timed, untimed };
    std::string name;
    std::optional<std::string> value;  // If there is none, the grader's own value is passed on.
    When when = When::always;
    std::optional<DeviceKind> device;  // If there is none, the variable is set on every device.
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
  std::string race_flags;   // For the build that ThreadSanitizer checks; empty if there is none.
  std::optional<QuickFlags> quick;
  std::string architecture;  // What {architecture} in the flags stands for.
  // The least architecture that a debug build has, by a header that does more there.
  std::map<std::string, std::string> debug_architectures;
  std::string link_flags;
  std::map<std::string, std::string>
      libraries;  // For `run`: link flags, by the header that needs them.
  std::optional<fs::path> hooks;
  MakeRules make;
  std::optional<Dialect> dialect;
  std::string packages;  // Debian's, for a host's bundle to install.
  fs::path probe;

  std::vector<Device> devices;  // Preferred first.
  GpuProfile simulated;         // The GPU that the simulator stands for in this course.
  std::vector<std::string> mounts;
  std::vector<std::string> device_nodes;
  std::vector<Variable> variables;
  double warm_up_seconds = 0;  // Added to every time limit, for compiling kernels at run time.
  std::vector<Checker> checkers;
  bool has_device_arrays = false;  // Its hooks can place a function's arrays on the device.
  bool traces_late = false;  // A process that is running can start to report its kernels' times.
  bool uses_sockets = false;
  bool keeps_cache = false;  // It writes compiled kernels into {cache}.

  std::vector<FaultClass> fault_classes;
  std::uint64_t host_allocation_bytes = 0;
  std::vector<Hint> hints;

  // All of backend.xml that can change a result, whatever its layout and comments.
  std::string canonical_text;

  [[nodiscard]] bool runs_on(DeviceKind kind) const;
  [[nodiscard]] bool has(Checker checker) const;
};

Backend load_backend(const fs::path& folder);

}  // namespace gpulab::course

// The tools that watch a program from inside its process, and what they report.
//
// Every run has the interposer. A CUDA program also has the simulator, if the plan or the device
// asks for it. A debug build has the sanitizers, and never runs on a GPU: CUDA is simulated with
// every checker on, and OpenCL runs on Oclgrind if that is installed. A build for races has
// ThreadSanitizer, Archer and the library in omp_schedule/.
#pragma once

#include "execution/program.hpp"
#include "protocol/profile.hpp"

namespace gpulab::execution {

// A defect, and the host's stack at the launch or call.
struct DefectReport {
  protocol::Defect defect;
  protocol::Stack stack;
};

// What the process has printed, and the instruments have reported.
struct RunLog {
  std::uint64_t output_offset = 0;  // Where `output` starts in all that the process has printed.
  std::string output;
  protocol::Trace trace;

  [[nodiscard]] std::vector<DefectReport> defect_reports() const;
  [[nodiscard]] std::optional<DefectReport> defect_report(protocol::DefectKind kind) const;
  [[nodiscard]] std::optional<protocol::Profile> reported_profile() const;  // The last one.
  [[nodiscard]] protocol::Profile profile() const {
    return reported_profile().value_or(protocol::Profile{});
  }
};

// The sanitizers print each frame of a stack as this, a module and an offset.
constexpr std::string_view sanitizer_frame_mark = "gpulab-frame ";

// Those of the back end's checkers that this machine has.
std::vector<course::Checker> installed_checkers(const course::Backend& backend);

// Copies a library into the sandbox, and preloads it after the command's other libraries.
void preload(sandbox::Command& command, const fs::path& library);

// The command that runs a program with its instruments. This also fills in the rest of the plan.
// The caller adds the descriptors and the limits.
sandbox::Command instrumented_command(const Toolchain& toolchain, const Program& program,
                                      protocol::Plan& plan, Timed timed);

protocol::Trace read_trace(int descriptor, std::uint64_t from);

}  // namespace gpulab::execution

// What watches a program from inside its process, and what comes back from that.
//
// Every run has the interposer. CUDA has the simulator behind that if the plan or the platform asks
// for it. A debug build has the sanitizers, and never runs on a GPU: CUDA is simulated with every
// checker on, and OpenCL runs on Oclgrind where that is installed.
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
  std::uint64_t output_offset = 0;  // Of `output`, in all that the process has printed.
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

// Oclgrind's stand-in for the OpenCL library.
std::optional<fs::path> find_oclgrind();

// Copies a library in, and has it loaded behind those that the command already has.
void preload(sandbox::Command& command, const fs::path& library);

// Also completes the plan. The caller supplies the descriptors and the limits.
sandbox::Command instrumented_command(const Toolchain& toolchain, const Program& program,
                                      protocol::Plan& plan, Timed timed);

protocol::Trace read_trace(int descriptor, std::uint64_t from);

}  // namespace gpulab::execution

// A program with its own `main`. Each call is a new process, which is timed from its start to its
// end.
//
// A problem's inputs are files in the working directory, except for "stdin" and "arguments". Its
// outputs are files there too, except for "stdout". An output's size is the most that the program
// may write.
#pragma once

#include "execution/session.hpp"

namespace gpulab::execution {

class WholeProgramSession : public Session {
 public:
  WholeProgramSession(const LabBuilder& builder, const Program& program, protocol::Plan plan)
      : Session(builder, program, std::move(plan)) {}

  StepOutcome await_setup() override { return {}; }
  void load(const plugin::Problem& problem) override;
  StepOutcome call(course::SizeClass size) override;
  // Runs nothing. Its log lists what each run still held when it ended.
  StepOutcome teardown() override;

  [[nodiscard]] Outputs unload() const override { return {outputs_}; }
  [[nodiscard]] bool holds(const protocol::Arrays& outputs) const override;
  RunLog take_log() override { return std::exchange(log_, {}); }
  FileSet take_kernel_cache() override { return kernels_; }

 private:
  // Takes the outputs from among the files. False if one is larger than it may be.
  bool take_outputs(FileSet& files);
  void keep_what_was_held();

  FileSet inputs_;
  std::map<std::string, std::size_t> output_bytes_;
  protocol::Arrays outputs_;
  RunLog log_;
  FileSet kernels_;
  std::map<protocol::Site, protocol::Event> leaks_;
  bool all_finished_ = true;
};

}  // namespace gpulab::execution

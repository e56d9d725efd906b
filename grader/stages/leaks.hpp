// Finds leaks. The interposer (interposer/recorder.cpp) follows every allocation and release inside
// the student's process, and sends a `leak` event for each allocation that is still held at exit.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

struct Leak {
  Finding finding;  // It has no replay command yet.
  protocol::Site allocation;
};

// One for each of the student's lines whose memory is still held. `when` ends the message.
std::vector<Leak> find_leaks(const execution::HostContext& host, const execution::Program& program,
                             const protocol::Trace& at_exit, const Message& when,
                             const Message& advice);

}  // namespace gpulab::stages

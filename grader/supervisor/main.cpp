// The supervisor: runs one command under limits and says how it ended.
//
//   grader ── bwrap ── supervisor ── command ── whatever that starts
//
// In a sandbox it is process 1, which the command can neither signal nor inspect, and whose exit
// ends everything there. It sees what bwrap would hide: a signal as opposed to an exit status, and
// the memory in use. Where bwrap cannot start, the grader runs it directly, in a temporary folder,
// and it may be asked to shut the command in by other means.
#include <fcntl.h>
#include <sys/prctl.h>

#include <iostream>

#include "protocol/channel.hpp"
#include "supervisor/command.hpp"
#include "supervisor/watch.hpp"
#include "support/errors.hpp"

namespace gpulab::supervisor {
namespace {

protocol::Notice supervise(const std::filesystem::path& scratch) {
  ::prctl(PR_SET_DUMPABLE, 0);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const int ours :
       {protocol::control_descriptor, protocol::job_descriptor, protocol::collected_descriptor}) {
    checked(::fcntl(ours, F_SETFD, FD_CLOEXEC), "the supervisor is started by gpulab, not by hand");
  }
  const auto job = protocol::decode<protocol::Job>(protocol::read_from(protocol::job_descriptor));
  if (!job) throw GraderError("the supervisor cannot read its job: is it from another version?");

  const bool sandboxed = ::getpid() == 1;
  const std::filesystem::path work = scratch / protocol::work_folder_name;
  place_files(*job, work);
  const auto start = std::chrono::steady_clock::now();
  Watch watch(job->limits, sandboxed);
  const protocol::Ending ending = watch.until_end(start_command(*job, work, sandboxed));
  kill_descendants();
  const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
  protocol::write_all(protocol::collected_descriptor, protocol::encode(collect_files(*job, work)));
  if (!sandboxed) {
    std::error_code ignored;  // The grader tries too, unless it was interrupted.
    std::filesystem::remove_all(work, ignored);
    std::filesystem::remove(scratch, ignored);
  }
  return {true, ending, static_cast<std::uint64_t>(taken.count())};
}

}  // namespace
}  // namespace gpulab::supervisor

#ifdef __SANITIZE_ADDRESS__
// The leak checker would have to trace this process, which lets nobody do that.
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }
#endif

int main(int argc, char** argv) {
  namespace protocol = gpulab::protocol;
  protocol::Notice notice{.ended = true, .ending = {protocol::Cause::not_started}};
  try {
    notice = gpulab::supervisor::supervise(argc > 1 ? argv[1] : "");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return protocol::send_message(protocol::control_descriptor, notice) ? 0 : 1;
}

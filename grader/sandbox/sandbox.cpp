#include "sandbox/sandbox.hpp"

#include <fcntl.h>
#include <poll.h>

#include "protocol/channel.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::sandbox {

using protocol::Cause;
using protocol::Order;

namespace {

constexpr int supervisor_descriptor = 6;

// How long past a command's wall limit its supervisor may take to say so.
constexpr double grace_seconds = 30;

constexpr std::string_view how_to_fix = R"(To fix it:
  not installed   sudo apt-get install bubblewrap (0.8 or later)
  Ubuntu 24.04    sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0, or give bwrap an
                  AppArmor profile with "userns," (see docs/security.md)
  other Linux     sudo sysctl user.max_user_namespaces=15000
  Docker          start the container with --security-opt seccomp=unconfined
                  --security-opt apparmor=unconfined --security-opt systempaths=unconfined,
                  or grade with --isolation container)";

constexpr std::string_view how_to_fix_container =
    "To fix it: run gpulab as root in a container that lets root change user, with a temporary "
    "folder that every user can enter.";

std::vector<std::string> bwrap_arguments(const Command& command,
                                         const std::vector<fs::path>& hidden) {
  const auto bwrap = find_program("bwrap");
  if (!bwrap) throw GraderError("bwrap is not on PATH");
  std::vector<std::string> arguments = split(
      "--unshare-all --unshare-user --disable-userns --die-with-parent --as-pid-1 --hostname "
      "gpulab");
  arguments.insert(arguments.begin(), *bwrap);
  for (std::string& word : view_arguments(command.view, hidden, command.job.limits.disk_bytes)) {
    arguments.push_back(std::move(word));
  }
  // The supervisor is copied in, because the sandbox's user may not be able to read gpulab's
  // installation.
  arguments.insert(arguments.end(),
                   {"--perms", "0555", "--file", std::to_string(supervisor_descriptor),
                    "/supervisor", "--remount-ro", "/", "/supervisor", "/tmp"});
  return arguments;
}

std::string encoded_job(const Command& command, Isolation isolation,
                        const std::vector<fs::path>& hidden) {
  if (!is_container(isolation)) return protocol::encode(command.job);
  protocol::Job job = command.job;
  job.confinement = confinement_for(isolation, command.view, hidden);
  return protocol::encode(job);
}

}  // namespace

Sandbox::Sandbox(Isolation isolation, const fs::path& supervisor, std::vector<fs::path> hidden)
    : isolation_(isolation), supervisor_(fs::absolute(supervisor)), hidden_(std::move(hidden)) {}

Outcome Sandbox::run(const Command& command) const {
  Process process(*this, command);
  const protocol::Ending ending = process.wait();
  return {ending, process.output(), process.collected(), process.seconds()};
}

std::optional<std::string> Sandbox::problem() const {
  if (auto exposed = exposure(isolation_, hidden_)) return exposed;
  std::string reason;
  try {
    const Outcome outcome = run({.job = {.arguments = {"/bin/true"}}});
    if (outcome.ending.succeeded()) return std::nullopt;
    reason = excerpt(outcome.output, 3);
  } catch (const GraderError& error) {
    reason = error.what();
  }
  return "The sandbox cannot start: " + reason + "\n" +
         std::string(isolation_ == Isolation::bubblewrap ? how_to_fix : how_to_fix_container);
}

Process::Process(const Sandbox& sandbox, const Command& command)
    : budget_(command.job.limits.budget) {
  auto [ours, theirs] = socket_pair();
  control_ = std::move(ours);
  const Descriptor job = memory_file(encoded_job(command, sandbox.isolation_, sandbox.hidden_));
  const Descriptor nothing(checked(::open("/dev/null", O_RDONLY | O_CLOEXEC), "opening /dev/null"));
  Descriptors descriptors = command.descriptors;
  descriptors.insert({{STDIN_FILENO, nothing.get()},
                      {STDOUT_FILENO, output_.get()},
                      {STDERR_FILENO, output_.get()},
                      {protocol::control_descriptor, theirs.get()},
                      {protocol::job_descriptor, job.get()},
                      {protocol::collected_descriptor, collected_.get()}});

  if (sandbox.cgroup_) cgroup_.emplace(*sandbox.cgroup_, command.job.limits);
  if (sandbox.isolation_ != Isolation::bubblewrap) {
    child_.emplace(std::vector<std::string>{sandbox.supervisor_, scratch_.emplace().path()},
                   descriptors, User::same, cgroup_);
    return;
  }
  const Descriptor supervisor(checked(::open(sandbox.supervisor_.c_str(), O_RDONLY | O_CLOEXEC),
                                      "opening gpulab's supervisor"));
  descriptors[supervisor_descriptor] = supervisor.get();
  child_.emplace(bwrap_arguments(command, sandbox.hidden_), descriptors, User::unprivileged,
                 cgroup_);
}

Process::~Process() {
  try {
    stop();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): child_ is killed in any case.
  }
}

bool Process::pause() {
  if (ending_) return false;
  protocol::send_message(control_.get(), Order{Order::Kind::pause});
  return wait_for(control_.get()) && read_notice().woke_itself;
}

void Process::resume(const protocol::Budget& budget) {
  budget_ = budget;
  protocol::send_message(control_.get(), Order{Order::Kind::resume, budget});
}

bool Process::wait_for(int descriptor) {
  const auto patience_ms = static_cast<int>((budget_.wall_seconds + grace_seconds) * 1000);
  while (!ending_) {
    std::array<pollfd, 2> watched{{{descriptor, POLLIN, 0}, {control_.get(), POLLIN, 0}}};
    if (::poll(watched.data(), watched.size(), patience_ms) == 0) {
      ending_ = {Cause::wall_limit};
      child_.reset();
    }
    if (watched[0].revents != 0) return true;
    if (watched[1].revents != 0) read_notice();
  }
  return false;
}

protocol::Ending Process::wait() {
  while (!ending_) wait_for(-1);
  return *ending_;
}

void Process::stop() {
  if (!ending_) protocol::send_message(control_.get(), Order{Order::Kind::stop});
  wait();
}

protocol::Notice Process::read_notice() {
  const auto notice = protocol::receive_message<protocol::Notice>(control_.get());
  if (notice && !notice->ended) return *notice;
  ending_ = notice ? notice->ending : protocol::Ending{Cause::killed};
  if (cgroup_ && !ending_->succeeded() && cgroup_->ran_out_of_memory())
    ending_ = {Cause::memory_limit};
  if (notice) seconds_ = static_cast<double>(notice->nanoseconds) / 1e9;
  child_.reset();
  const bool bwrap_failed = !notice && !scratch_ && output().starts_with("bwrap: ");
  if (bwrap_failed || ending_->cause == Cause::not_started) throw GraderError(excerpt(output(), 3));
  return notice.value_or(protocol::Notice{});
}

std::uint64_t Process::output_size() const { return protocol::size_of(output_.get()); }

std::string Process::output(std::uint64_t from) const {
  return protocol::read_from(output_.get(), from, budget_.output_bytes);
}

FileSet Process::collected() const {
  return protocol::decode<FileSet>(protocol::read_from(collected_.get())).value_or(FileSet{});
}

}  // namespace gpulab::sandbox

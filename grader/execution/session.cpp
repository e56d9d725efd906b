#include "execution/session.hpp"

#include <csignal>

#include "protocol/channel.hpp"
#include "support/errors.hpp"

namespace gpulab::execution {
namespace {

// How much longer a debug build, or a run under a profiler, may take.
constexpr double sanitizer_slowdown = 5;
constexpr double unoptimised_slowdown = 10;
constexpr double slow_checker_slowdown = 30;  // For Oclgrind and ThreadSanitizer.
// Several times what the slowest instructions take with every checker on.
constexpr double seconds_per_instruction = 1e-6;

std::uint64_t mebibytes(double count) { return static_cast<std::uint64_t>(count * 1024 * 1024); }

}  // namespace

Session::Session(const LabBuilder& builder, const Program& program, protocol::Plan plan)
    : builder_(&builder),
      plan_(std::move(plan)),
      build_type_(program.build_type),
      is_profiled_(!program.profiler.empty()),
      has_unoptimised_kernels_(program.has_unoptimised_kernels) {
  if (!is_timed()) plan_.host_allocation_bytes = builder.backend().host_allocation_bytes;
  plan_.own_main = builder.assignment().program.has_value();
  plan_.arrays_on_device = builder.has_arrays_on_device();
  command_ = instrumented_command(builder.toolchain(), program, plan_,
                                  is_timed() ? Timed::yes : Timed::no);
  command_.descriptors = {{protocol::plan_descriptor, plan_file_.get()}};

  const course::Limits& limits = builder.assignment().limits;
  protocol::Job& job = command_.job;
  job.collect = {kernel_cache_folder};
  job.limits.memory_bytes = mebibytes(limits.memory_mib);
  // The simulator keeps the device's memory on the host, and the checkers need several times more.
  if (plan_.simulation.on || build_type_ != BuildType::optimised || is_profiled_)
    job.limits.memory_bytes *= 4;
  job.limits.disk_bytes = mebibytes(limits.disk_mib);
  job.limits.threads = static_cast<std::uint32_t>(limits.threads);
}

protocol::Budget Session::allow(course::SizeClass size) {
  return allow(
      time_share_ * builder_->assignment().limits.call_seconds.at(static_cast<std::size_t>(size)),
      size);
}

// The limit on wall time only catches a program that waits without working. The simulator limits
// kernels by counting instructions, and times the host code separately.
protocol::Budget Session::allow(double seconds, course::SizeClass size) {
  const course::Limits& limits = builder_->assignment().limits;
  const bool debug = build_type_ != BuildType::optimised;
  const bool is_slow =
      build_type_ == BuildType::races || builder_->backend().has(course::Checker::oclgrind);
  double slowdown = has_unoptimised_kernels_ ? unoptimised_slowdown : 1;
  if (debug || is_profiled_) slowdown = is_slow ? slow_checker_slowdown : sanitizer_slowdown;
  const double cpu_seconds = (seconds * slowdown) + builder_->backend().warm_up_seconds;
  const protocol::Budget stated{
      cpu_seconds, (2 * cpu_seconds) + 1,
      static_cast<std::uint64_t>(limits.output_kib * 1024) + (debug ? 1U << 20U : 0)};
  backstop_ = stated;
  if (protocol::Simulation& simulation = plan_.simulation; simulation.on) {
    const double instructions =
        instruction_budget_.value_or(limits.call_instructions.at(static_cast<std::size_t>(size)));
    simulation.budget = static_cast<std::uint64_t>(instructions);
    simulation.host_cpu_seconds = stated.cpu_seconds;
    simulation.host_wall_seconds = stated.wall_seconds;
    backstop_.cpu_seconds += instructions * seconds_per_instruction;
    backstop_.wall_seconds += 2 * instructions * seconds_per_instruction;
  }
  const std::string plan = protocol::encode(plan_);
  checked(::pwrite(plan_file_.get(), plan.data(), plan.size(), 0), "writing a plan");
  return stated;
}

std::optional<protocol::Ending> Session::as_stated(
    const std::optional<protocol::Ending>& ending) const {
  if (!ending || !plan_.simulation.on || ending->cause != protocol::Cause::signalled) return ending;
  if (ending->code == SIGXCPU) return protocol::Ending{protocol::Cause::cpu_limit};
  return ending->code == SIGALRM ? protocol::Ending{protocol::Cause::wall_limit} : ending;
}

void replace_kernel_cache(FileSet& files, FileSet kernels) {
  std::erase_if(files,
                [](const auto& file) { return file.first.starts_with(kernel_cache_folder); });
  std::size_t size_bytes = 0;
  for (const auto& [name, content] : kernels) size_bytes += content.size();
  constexpr std::size_t largest_cache_bytes = 32U << 20U;
  if (size_bytes <= largest_cache_bytes && kernels.size() <= 2000) files.merge(kernels);
}

}  // namespace gpulab::execution

#include "execution/instruments.hpp"

#include <fmt/format.h>

#include <ranges>

#include "protocol/channel.hpp"
#include "submission/tokens.hpp"

namespace gpulab::execution {
namespace {

// For one step: setup(), a call or teardown().
constexpr std::uint64_t largest_trace_bytes = 8U << 20U;
constexpr std::size_t most_events = 20000;

void add_preload(sandbox::Command& command, const std::string& path) {
  std::string& list = command.job.environment["LD_PRELOAD"];
  list += (list.empty() ? "" : ":") + path;
}

// Oclgrind's stand-in for the OpenCL library.
std::optional<fs::path> find_oclgrind() {
  const auto program = find_program("oclgrind");
  if (!program) return std::nullopt;
  const fs::path library = program->parent_path().parent_path() / "lib/oclgrind/liboclgrind-rt.so";
  return fs::exists(library) ? std::optional(library) : std::nullopt;
}

// It lies beside LLVM's OpenMP runtime, of which a machine has only one.
std::optional<fs::path> find_archer() {
  for (const char* folder :
       {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
    std::error_code missing;
    fs::path library =
        fs::canonical(fs::path(folder) / "libomp.so.5", missing).parent_path() / "libarcher.so";
    if (!missing && fs::exists(library)) return library;
  }
  return std::nullopt;
}

// The grader finds the lines of the sanitizers' stacks.
std::string sanitizer_options() {
  return fmt::format("symbolize=0:color=never:stack_trace_format='{}%m %o'", sanitizer_frame_mark);
}

void add_thread_sanitizer(sandbox::Command& command, const Installation& installation,
                          const FileSet& files) {
  // ThreadSanitizer ignores fences. So in a program that has one, every atomic is taken to order
  // accesses.
  const bool has_fence = std::ranges::any_of(files, [](const auto& file) {
    return !file.first.starts_with(gpulab_folder) && contains(file.second, "atomic") &&
           (contains(file.second, "omp flush") ||
            submission::has_any_word(file.second, {"atomic_thread_fence"}));
  });
  preload(command, installation.omp_schedule());
  // The runtime's and Archer's own mutexes would seem to order the program's accesses.
  const std::string suppressions = gpulab_folder + std::string("thread-sanitizer.txt");
  command.job.files[suppressions] = "called_from_lib:libarcher.so\ncalled_from_lib:libomp.so\n";
  std::map<std::string, std::string>& environment = command.job.environment;
  environment["TSAN_OPTIONS"] = fmt::format(
      "{}:suppressions={}:ignore_noninstrumented_modules=1:force_seq_cst_atomics={:d}"
      ":history_size=7:exitcode=0:atexit_sleep_ms=0:allocator_may_return_null=1"
      ":handle_segv=0:handle_sigbus=0:handle_sigfpe=0:detect_deadlocks=0"
      ":report_thread_leaks=0:report_signal_unsafe=0:report_mutex_bugs=0",
      sanitizer_options(), suppressions, has_fence);
  environment["OMP_TOOL_LIBRARIES"] = find_archer().value_or("");
  environment["OMP_NUM_THREADS"] = "4";
  environment["OMP_SCHEDULE"] = "static,1";
  environment["OMP_WAIT_POLICY"] = "passive";
  environment["KMP_AFFINITY"] = "disabled";
  environment["KMP_WARNINGS"] = "false";
  command.job.limits.has_fixed_addresses = true;  // It cannot work with the widest randomisation.
}

void add_sanitizers(sandbox::Command& command) {
  // The interposer reports leaks and crashes, so the sanitizers do not.
  const std::string shared = sanitizer_options();
  // NVIDIA's OpenCL maps memory in the gap between ASan's shadows.
  command.job.environment["ASAN_OPTIONS"] =
      shared +
      ":detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
      ":allocator_may_return_null=1:print_legend=0:protect_shadow_gap=0";
  command.job.environment["UBSAN_OPTIONS"] = shared + ":print_stacktrace=1";
}

void add_oclgrind(sandbox::Command& command, const fs::path& library,
                  const protocol::Simulation& simulation) {
  add_preload(command, library);
  const fs::path prefix = library.parent_path().parent_path().parent_path();
  command.view.mounts.insert(command.view.mounts.end(),
                             {prefix / "lib", prefix / "include/oclgrind"});
  command.job.environment.insert(
      {{"OCLGRIND_DATA_RACES", "1"},
       {"OCLGRIND_UNINITIALIZED", simulation.traces_unwritten ? "1" : "0"},
       {"OCLGRIND_NUM_THREADS", "1"},
       {"OCLGRIND_LOCAL_MEM_SIZE", "65536"},
       {"OCLGRIND_MAX_ERRORS", "1000"}});
}

}  // namespace

std::vector<DefectReport> RunLog::defect_reports() const {
  std::vector<DefectReport> all;
  for (const protocol::Event& event : trace) {
    if (event.kind != protocol::EventKind::defect) continue;
    if (auto defect = protocol::decode<protocol::Defect>(event.text)) {
      all.push_back({*std::move(defect), event.site.stack});
    }
  }
  return all;
}

std::optional<DefectReport> RunLog::defect_report(protocol::DefectKind kind) const {
  for (DefectReport& one : defect_reports()) {
    if (one.defect.kind == kind) return std::move(one);
  }
  return std::nullopt;
}

std::optional<protocol::Profile> RunLog::reported_profile() const {
  for (const protocol::Event& event : trace | std::views::reverse) {
    if (event.kind == protocol::EventKind::profile)
      return protocol::decode<protocol::Profile>(event.text);
  }
  return std::nullopt;
}

std::vector<course::Checker> installed_checkers(const course::Backend& backend) {
  std::vector<course::Checker> checkers = backend.checkers;
  if (!find_oclgrind()) std::erase(checkers, course::Checker::oclgrind);
  if (!find_archer()) std::erase(checkers, course::Checker::archer);
  return checkers;
}

void preload(sandbox::Command& command, const fs::path& library) {
  const std::string copy = gpulab_folder + library.filename().string();
  command.job.files[copy] = read_file(library);
  add_preload(command, "./" + copy);
}

sandbox::Command instrumented_command(const Toolchain& toolchain, const Program& program,
                                      protocol::Plan& plan, Timed timed) {
  const bool debug = program.build_type == BuildType::debug;
  const course::Backend& backend = toolchain.backend();
  const Installation& installation = toolchain.host().installation;
  sandbox::Command command = toolchain.command(program.files, timed, program.build_type);
  if (program.has_unoptimised_kernels) {
    for (const auto& [name, value] : toolchain.device_rules().unoptimised)
      command.job.environment[name] = value;
  }
  plan.use_gpu = toolchain.device().kind == course::DeviceKind::gpu;
  plan.simulation.checks |= debug;
  plan.simulation.on = backend.has(course::Checker::simulator) &&
                       (plan.simulation.on || plan.simulation.checks || toolchain.is_simulated());

  if (!program.profiler.empty()) {
    const std::string script = gpulab_folder + std::string("profile");
    command.job.files[script] = program.profiler;
    command.job.arguments.insert(command.job.arguments.begin(),
                                 {"/bin/sh", script, kernel_cache_folder});
    return command;
  }
  preload(command, installation.interposer());
  if (plan.simulation.on) {
    preload(command, installation.simulator());
    command.view.devices.clear();
    command.job.environment.erase("CUDA_VISIBLE_DEVICES");
  }
  if (program.build_type == BuildType::races)
    add_thread_sanitizer(command, installation, program.files);
  if (!debug) return command;
  add_sanitizers(command);
  if (const auto oclgrind =
          backend.has(course::Checker::oclgrind) ? find_oclgrind() : std::nullopt) {
    add_oclgrind(command, *oclgrind, plan.simulation);
  }
  return command;
}

protocol::Trace read_trace(int descriptor, std::uint64_t from) {
  const std::string bytes = protocol::read_from(descriptor, from, largest_trace_bytes);
  protocol::Trace trace;
  std::string_view rest = bytes;
  while (auto event = protocol::take<protocol::Event>(rest)) {
    trace.push_back(*std::move(event));
    if (trace.size() == most_events) break;
  }
  return trace;
}

}  // namespace gpulab::execution

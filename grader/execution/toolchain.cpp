#include "execution/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/instruments.hpp"
#include "execution/program.hpp"
#include "submission/submission.hpp"
#include "support/affinity.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::execution {

using course::Backend;

namespace {

std::vector<Device> devices_in(const std::string& probed, const Backend::Device& wanted,
                               const course::GpuProfile& simulated) {
  if (wanted.kind == course::DeviceKind::simulator) {
    return {
        {.kind = wanted.kind, .name = "gpulab's simulator", .peak_flops = simulated.peak_flops}};
  }
  std::vector<Device> devices;
  for (const std::string& line : lines_of(probed)) {
    std::vector<std::string> fields = split(line, "\t");
    if (fields.size() < 2 || fields[0] != name_of(wanted.kind)) continue;
    fields.resize(7);
    if (!devices.empty() && (wanted.select.empty() || fields[4].empty())) break;
    const auto rate = [&](std::size_t i) { return 1e9 * std::strtod(fields[i].c_str(), nullptr); };
    devices.push_back(
        {wanted.kind, printable(fields[1]), fields[2], rate(3), fields[4], rate(5), rate(6)});
  }
  return devices;
}

std::string debug_architecture(const Backend& backend, const FileSet& sources) {
  std::string newest = backend.architecture;
  for (const auto& [name, content] : sources) {
    for (const std::string& header : submission::included_paths(content)) {
      const auto least = backend.debug_architectures.find(header);
      if (least != backend.debug_architectures.end() &&
          std::atoi(least->second.c_str()) > std::atoi(newest.c_str()))
        newest = least->second;
    }
  }
  return newest;
}

// Flags that name an architecture must wait for the probe's answer.
std::string probe_flags(const Backend::Device& device) {
  return contains(device.flags, "{arch}") ? "" : device.flags;
}

}  // namespace

Toolchain::Toolchain(const HostContext& host, Backend backend,
                     std::optional<course::DeviceKind> wanted, unsigned cores)
    : host_(&host),
      backend_(std::move(backend)),
      compiler_(host, backend_.compiler),
      cores_(std::min(cores, available_cores())) {
  std::vector<Backend::Device> acceptable = backend_.devices;
  std::erase_if(acceptable,
                [&](const Backend::Device& device) { return wanted && device.kind != *wanted; });
  if (acceptable.empty()) {
    throw UsageError(fmt::format("The {} back end cannot run on a {}. Leave --device out.",
                                 backend_.title,
                                 name_of(wanted.value_or(course::DeviceKind::cpu))));
  }

  sandbox::Outcome probed;
  std::optional<std::string> probed_with;
  for (const Backend::Device& candidate : acceptable) {
    if (candidate.kind != course::DeviceKind::simulator && probed_with != probe_flags(candidate)) {
      probed = list_devices(candidate);
      probed_with = probe_flags(candidate);
    }
    devices_ = devices_in(probed.output, candidate, backend_.simulated);
    if (devices_.empty()) continue;
    device_ = devices_[host.device_number % devices_.size()];
    return;
  }

  why_no_device_ =
      fmt::format("{} finds no {} on this machine{}.\n  To fix it: {}", backend_.title,
                  wanted ? name_of(*wanted) : "device",
                  probed.ending.succeeded() ? "" : " (" + excerpt(probed.output, 1) + ")",
                  acceptable.back().fix);
}

const Device& Toolchain::device() const {
  if (!device_) throw GraderError(why_no_device_);
  return *device_;
}

const Backend::Device& Toolchain::device_rules() const {
  return *std::ranges::find(backend_.devices, device().kind, &Backend::Device::kind);
}

std::vector<std::string> Toolchain::compile_flags(BuildType build_type,
                                                  const FileSet& sources) const {
  // A build for the checkers never runs on a GPU.
  if (build_type != BuildType::optimised) {
    return split(replace_all(
        backend_.flags + " " +
            (build_type == BuildType::debug ? backend_.debug_flags : backend_.race_flags),
        "{architecture}", debug_architecture(backend_, sources)));
  }
  // With no device, code must still build. The last kind of device needs the fewest flags.
  return optimised_flags(device_ ? device_rules() : backend_.devices.back());
}

std::vector<std::string> Toolchain::optimised_flags(const Backend::Device& on) const {
  return split(fmt::format(
      "{} {} {}", replace_all(backend_.flags, "{architecture}", backend_.architecture),
      backend_.optimised_flags,
      device_ ? replace_all(on.flags, "{arch}", device_->architecture) : probe_flags(on)));
}

sandbox::Command Toolchain::command(FileSet files, Timed timed, BuildType build_type) const {
  sandbox::Command command{
      {{std::string("./") + program_file}, plain_environment(), std::move(files)},
      {compiler_.mounts()}};
  for (const std::string& mount : backend_.mounts) command.view.mounts.emplace_back(expand(mount));
  command.view.devices.assign(backend_.device_nodes.begin(), backend_.device_nodes.end());
  command.view.sockets = backend_.uses_sockets;

  std::optional<course::DeviceKind> runs_on;
  if (device_)
    runs_on = build_type != BuildType::optimised ? backend_.devices.back().kind : device_->kind;
  using When = Backend::Variable::When;
  for (const Backend::Variable& variable : backend_.variables) {
    if (variable.when == (timed == Timed::yes ? When::untimed : When::timed)) continue;
    if (variable.device && variable.device != runs_on) continue;
    // An empty value counts: an empty CUDA_VISIBLE_DEVICES hides every GPU.
    if (const char* inherited = std::getenv(variable.name.c_str());
        variable.value || inherited != nullptr) {
      command.job.environment[variable.name] = variable.value ? expand(*variable.value) : inherited;
    }
  }
  if (devices_.size() > 1) command.job.environment[device_rules().select] = device().id;
  if (timed == Timed::yes) command.job.limits.pinned_cores = cores_;
  return command;
}

void Toolchain::try_device() const {
  const sandbox::Outcome outcome = run_probe(device_rules(), {name_of(device().kind)});
  if (outcome.ending.succeeded()) return;
  throw GraderError(fmt::format("{} does not run code: {}\n  To fix it: {}", device().name,
                                excerpt(outcome.output, 3), device_rules().fix));
}

// If the compiler rejects a device's flags, that device counts as absent, provided that there is
// another to try.
sandbox::Outcome Toolchain::list_devices(const Backend::Device& on) const try {
  return run_probe(on, {});
} catch (const GraderError&) {
  if (probe_flags(on).empty() || on.kind == backend_.devices.back().kind) throw;
  return {.ending = {.code = 1},
          .output = fmt::format("the installed {} cannot compile for that device",
                                backend_.compiler.name)};
}

sandbox::Outcome Toolchain::run_probe(const Backend::Device& on,
                                      const std::vector<std::string>& arguments) const {
  Compilation compilation{optimised_flags(on), sdk_files(host_->installation), {"probe"}};
  compilation.files.merge(with_headers(backend_.probe));
  compilation.arguments.insert(
      compilation.arguments.end(),
      {"-I.gpulab", gpulab_folder / backend_.probe.filename(), "-o", "probe"});
  append(compilation.arguments, backend_.link_flags);

  FileSet built;
  try {
    built = compiler_.run_cached(compilation, "the " + backend_.title + " probe");
  } catch (const GraderError& error) {
    throw GraderError(fmt::format("{}\n  To fix it: {}", error.what(), backend_.compiler.fix));
  }
  sandbox::Command probe = command({{program_file, built.at("probe")}}, Timed::no);
  probe.job.arguments.insert(probe.job.arguments.end(), arguments.begin(), arguments.end());
  if (is_simulated()) preload(probe, host_->installation.simulator());
  probe.job.limits.budget = {.cpu_seconds = 60, .wall_seconds = 120};
  const Turn turn = host_->wait_for_turn(sandbox::Use::shared);
  return host_->sandbox.run(probe);
}

std::string Toolchain::expand(std::string text) const {
  text = replace_all(std::move(text), "{toolkit}", compiler_.toolkit().string());
  text = replace_all(std::move(text), "{cores}", std::to_string(cores_));
  return replace_all(std::move(text), "{cache}",
                     fmt::format("{}/{}", protocol::work_placeholder, kernel_cache_folder));
}

}  // namespace gpulab::execution

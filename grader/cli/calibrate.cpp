// gpulab calibrate [ID...]
#include <fmt/format.h>

#include "authoring/json.hpp"
#include "authoring/tables.hpp"
#include "cli/invocation.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

Exit calibrate(const Invocation& invocation) {
  const bool only_judges = invocation.option("no-fit").has_value();
  if (only_judges && invocation.option("out"))
    throw UsageError("--no-fit makes no profile for --out to write. Leave one of them out.");
  const course::Course course = invocation.course();
  const course::Backend& backend = course.simulated_backend(invocation.option("backend"));
  const std::optional<std::string> times_file = invocation.option("times");
  authoring::GpuTimes measured =
      times_file ? authoring::read_gpu_times(*times_file) : authoring::GpuTimes{};

  std::vector<course::Assignment> assignments;
  for (course::Assignment& assignment : invocation.assignments(course)) {
    if (authoring::can_calibrate(assignment, backend)) {
      assignments.push_back(std::move(assignment));
      continue;
    }
    invocation.print(fmt::format(
        "{}: skipped. It has no {} case for the simulator that is scaled to a GPU's.\n\n",
        assignment.id, backend.title));
  }
  if (assignments.empty()) {
    throw UsageError("No lab is left to calibrate with. Leave --course out to use gpulab's own.");
  }

  // The GPU's part comes first and is saved as it goes, since the rest can be done anywhere.
  const execution::HostContext host = invocation.scheduler(Code::own).host();
  const std::optional<std::string> json_file = invocation.option("json");
  for (const course::Assignment& assignment : assignments) {
    if (times_file) break;
    execution::LabBuilders builders(host, course, assignment);
    authoring::add_gpu_times(builders, backend, measured);
    if (json_file) write_file(*json_file, authoring::to_json(measured));
  }
  std::vector<authoring::LabSamples> labs;
  for (const course::Assignment& assignment : assignments) {
    execution::LabBuilders builders(host, course, assignment);
    labs.push_back(authoring::count_samples(builders, backend, measured));
  }

  course::GpuProfile start = backend.simulated;
  start.name = measured.device;
  start.peak_flops = measured.peak_flops;
  const authoring::Calibration calibration =
      only_judges ? authoring::judge_estimate(start, labs) : authoring::calibrate(start, labs);
  invocation.print(authoring::to_terminal(calibration, invocation.style()));
  if (json_file) write_file(*json_file, authoring::to_json(calibration));
  if (const auto out = invocation.option("out")) {
    const fs::path file =
        fs::is_directory(*out) ? fs::path(*out) / course::gpu_file : fs::path(*out);
    replace_file(file, course::to_xml(calibration.gpu));
    invocation.print(fmt::format("The profile is in {}.\n", file.string()));
  } else if (!only_judges) {
    invocation.print("To have a course use this profile, give its folder as --out.\n");
  }
  return Exit::done;
}

}  // namespace gpulab::cli

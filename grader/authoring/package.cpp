#include "authoring/package.hpp"

#include <fmt/format.h>

#include <set>

#include "authoring/bench.hpp"
#include "authoring/package_contents.hpp"
#include "authoring/secret_files.hpp"
#include "course/release.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::authoring {
namespace {

// On each kind of device that this machine has for the back end.
std::vector<course::RecordedTime> record_references(const execution::HostContext& host,
                                                    const course::Assignment& assignment,
                                                    const course::Backend& backend) {
  std::vector<course::RecordedTime> times;
  if (assignment.rubric.performance_marks == 0) return times;
  const std::vector<course::Role> roles = assignment.reference_set(backend.name)->timed_roles();
  std::vector<std::string> names(roles.size());
  std::ranges::transform(roles, names.begin(), name_of<course::Role>);
  for (const course::Backend::Device& kind : backend.devices) {
    const execution::LabBuilder builder(host, assignment, backend, kind.kind);
    if (!builder.toolchain().has_device() && (!times.empty() || &kind != &backend.devices.back()))
      continue;
    const Benchmark timed =
        run_benchmark(builder, names, {.least_rounds = 15, .most_rounds = 15, .most_seconds = 6});
    for (const course::Role role : roles) {
      const Benchmark::Row row = timed.row(name_of(role));
      const execution::DeviceTime device = row.device_time.value_or(execution::DeviceTime{});
      times.push_back({role, kind.kind, timed.device.name, timed.device.peak_flops,
                       row.seconds.median, device.kernel_seconds, device.copy_seconds});
    }
  }
  return times;
}

std::string manifest_place(const course::Assignment& assignment) {
  return fmt::format("assignments/{}/assignment.xml", assignment.id);
}

}  // namespace

Package package_for_students(const execution::HostContext& host, const course::Course& course,
                             const course::Assignment& assignment, const GradeOptions& options) {
  course::require_references(assignment);
  Package package{.name = assignment.id + "-students.tar.gz"};
  course::Records records;
  for (const course::Backend* backend :
       course.backends_for(assignment, options.backend, options.device)) {
    try {
      records.emplace(backend->name, record_references(host, assignment, *backend));
      package.backends.push_back(backend->name);
    } catch (const GraderError& error) {
      package.remarks.push_back(
          fmt::format("{} is left out, since its references cannot be timed here. {}",
                      backend->title, error.what()));
    }
  }
  if (records.empty()) throw GraderError(fmt::format("{}", fmt::join(package.remarks, "\n")));

  FileSet files = public_files(course, assignment, package.backends, host.installation);
  for (const std::string& name : secret_files(host, assignment, files)) files.erase(name);
  files[manifest_place(assignment)] = course::released_manifest(assignment, records);
  files.merge(scripts_of(host.installation, "students",
                         {{"LAB", assignment.id},
                          {"BACKEND", package.backends.front()},
                          {"BACKENDS", fmt::format("{}", fmt::join(package.backends, ", "))}}));
  package.bytes = to_archive(below(assignment.id + "-course", std::move(files)));
  return package;
}

Package package_for_host(const Installation& installation, const course::Course& course,
                         const course::Assignment& assignment, const GradeOptions& options,
                         const report::HostOptions& host) {
  course::require_references(assignment);
  const std::string target = name_of(host.host);
  Package package{
      .remarks = {"It holds the references and the course's secret. Give it to no student."}};
  std::set<std::string> packages{"g++", "binutils", "make", "libarchive13"};
  std::string other_steps;
  for (const course::Backend* backend :
       course.backends_for(assignment, options.backend, options.device)) {
    package.backends.push_back(backend->name);
    for (const std::string& name : split(backend->packages)) packages.insert(name);
    if (const fs::path steps = backend->folder / "install"; fs::exists(steps))
      other_steps += read_file(steps);
  }
  const std::map<std::string, std::string> values{
      {"LAB", shell_quote(assignment.id)},
      {"HOST", target},
      {"BACKENDS", fmt::format("{}", fmt::join(package.backends, " "))},
      {"PACKAGES", fmt::format("{}", fmt::join(packages, " "))},
      {"OTHER_STEPS", other_steps},
      {"OPTIONS", (options.backend ? "--backend " + shell_quote(*options.backend) : "") +
                      (host.provisional ? " --provisional" : "")}};

  FileSet lab = public_files(course, assignment, package.backends, installation);
  lab.merge(reference_files(course, assignment));
  lab[manifest_place(assignment)] = read_file(assignment.folder / "assignment.xml");
  lab["course.secret"] = course.secret() + "\n";
  FileSet grader = scripts_of(installation, "common", values);
  grader.merge(below("course", std::move(lab)));
  grader.merge(below("kit", program_files(installation)));

  constexpr int ubuntu_22_04_glibc = 35;
  if (const int needed = newest_glibc_needed_by(grader); needed > ubuntu_22_04_glibc) {
    package.remarks.push_back(fmt::format(
        "This build of gpulab needs glibc 2.{}, so it cannot start on Ubuntu 22.04, Gradescope's "
        "default. "
        "Use an image as new as this machine, or make the bundle with a gpulab built on Debian 12.",
        needed));
  }

  FileSet files = scripts_of(installation, target, values);
  if (host.host != report::Host::gradescope)
    files["install"] = grader.at("install");  // For the image.
  if (host.host == report::Host::autolab) {
    files["autograde.tar"] = to_archive(below("gpulab", std::move(grader)), Packing::tar);
  } else {
    files.merge(below(host.host == report::Host::gradescope ? "gpulab" : "tests/gpulab",
                      std::move(grader)));
  }
  package.name = fmt::format("{}-{}.zip", assignment.id, target);
  package.bytes = to_archive(files, Packing::zip);
  return package;
}

}  // namespace gpulab::authoring

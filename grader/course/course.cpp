#include "course/course.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "course/build_files.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::course {

Course::Course(const fs::path& root, const Installation& installation) : root_(root) {
  if (!fs::is_directory(root / "assignments")) {
    throw UsageError(
        fmt::format("{} is not a course: it has no assignments folder.", root.string()));
  }
  GpuProfile gpu = load_gpu(installation.course() / gpu_file);
  if (fs::exists(root / gpu_file)) gpu = load_gpu(root / gpu_file, gpu);
  for (const fs::path& place : {root, installation.course()}) {
    for (const fs::path& folder : folders_with(place / "backends", "backend.xml")) {
      if (std::ranges::count(backends_, folder.filename().string(), &Backend::name) == 0) {
        backends_.emplace_back(load_backend(folder)).simulated = gpu;
      }
    }
  }
}

std::vector<std::string> Course::assignment_ids() const {
  std::vector<std::string> ids;
  for (const fs::path& folder : folders_with(root_ / "assignments", "assignment.xml")) {
    ids.push_back(folder.filename());
  }
  return ids;
}

Assignment Course::assignment(const std::string& id) const {
  const std::vector<std::string> ids = assignment_ids();
  if (std::ranges::count(ids, id) == 0) {
    throw UsageError(fmt::format("There is no assignment called \"{}\". The course has: {}.", id,
                                 fmt::join(ids, ", ")));
  }
  return load_assignment(root_, id, backends_);
}

const Backend& Course::backend(const std::string& name) const {
  std::vector<std::string> names;
  for (const Backend& backend : backends_) {
    if (backend.name == lower_case(name)) return backend;
    names.push_back(backend.name);
  }
  throw UsageError(fmt::format("There is no back end called \"{}\". Use one of these: {}.", name,
                               fmt::join(names, ", ")));
}

std::vector<const Backend*> Course::backends_for(const Assignment& assignment,
                                                 const std::optional<std::string>& name,
                                                 std::optional<DeviceKind> device) const {
  std::vector<const Backend*> fitting;
  for (const std::string& accepted : assignment.backend_names()) {
    const Backend& one = backend(accepted);
    if (fits(one, name, device)) fitting.push_back(&one);
  }
  if (fitting.empty())
    throw UsageError(
        fmt::format("{} has no back end that fits --backend and --device.", assignment.id));
  return fitting;
}

bool Course::fits(const Backend& one, const std::optional<std::string>& name,
                  std::optional<DeviceKind> device) const {
  return (!name || &backend(*name) == &one) && (!device || one.runs_on(*device));
}

const Backend& Course::simulated_backend(const std::optional<std::string>& name) const {
  for (const Backend& one : backends_) {
    if (fits(one, name, DeviceKind::simulator)) return one;
  }
  throw UsageError(fmt::format("{} does not run on the simulator, which is for CUDA programs.",
                               name ? backend(*name).title : "This course's code"));
}

const Backend& Course::fallback_backend() const {
  const auto found = std::ranges::find(backends_, true, &Backend::fallback);
  if (found == backends_.end()) throw UsageError(R"(No back end has <detect fallback="true"/>.)");
  return *found;
}

std::map<std::string, FileSet> Course::samples(const Assignment& assignment,
                                               const Backend& backend) const {
  const fs::path folder = root_ / "reference" / assignment.id / "samples";
  if (!fs::is_directory(folder)) return {};
  std::map<std::string, FileSet> found;
  FileSet shared;
  for (auto& [name, content] : assignment.variant.apply(read_folder(folder))) {
    const fs::path file = name;
    if (std::ranges::count(backend.source_extensions, file.extension().string()) > 0) {
      found[file.stem()][name] = std::move(content);
    } else {
      shared[name] = std::move(content);
    }
  }
  for (auto& [name, files] : found) files.insert(shared.begin(), shared.end());
  return found;
}

FileSet Course::starter(const Assignment& assignment, const Backend& backend) const {
  const fs::path folder = root_ / "templates" / assignment.id / backend.name;
  if (assignment.reference_set(backend.name) == nullptr) {
    throw UsageError(fmt::format("{} does not accept {}. `gpulab list` shows what it does.",
                                 assignment.id, backend.name));
  }
  if (!fs::is_directory(folder)) {
    throw UsageError(fmt::format("The template {} does not exist.", folder.string()));
  }

  // The first to supply a file wins, so a template can bring its own Makefile.
  FileSet files = assignment.read_template(backend.name);
  if (backend.has_device_arrays && !assignment.main_for_device.empty())
    files.emplace("main.cpp", assignment.main_for_device);
  files.merge(assignment.read_student_files());
  if (fs::is_directory(assignment.datasets()))
    files.merge(assignment.variant.apply(read_folder(assignment.datasets(), "data/")));
  if (const fs::path build_files = backend.folder / "starter"; fs::is_directory(build_files)) {
    const std::map<std::string, std::string> values = build_file_values(assignment, backend, files);
    for (const auto& [name, content] : read_folder(build_files))
      files.emplace(name, with_values(content, values));
  }
  return files;
}

std::string Course::secret() const {
  fs::path file = root_ / "course.secret";
  if (!fs::exists(file)) {
    file = user_folder("XDG_STATE_HOME", ".local/state") / "secret";
    if (!fs::exists(file)) {
      replace_private_file(file, fmt::format("{:016x}{:016x}\n", random_number(), random_number()));
    }
  }
  std::string secret(trim(read_file(file)));
  if (secret.size() < 16) {
    throw UsageError(fmt::format(
        "{} is too short to be a secret. Put at least 16 random characters in it.", file.string()));
  }
  return secret;
}

}  // namespace gpulab::course

#include "authoring/package_contents.hpp"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <charconv>

#include "execution/compiler.hpp"
#include "submission/names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::authoring {
namespace {

std::string place_in(const course::Course& course, const fs::path& path) {
  const fs::path place =
      path.lexically_normal().lexically_relative(course.root().lexically_normal());
  if (place.empty() || *place.begin() == "..") {
    throw UsageError(fmt::format("{} is outside the course, so it cannot be packed. Move it in.",
                                 path.string()));
  }
  return place;
}

// Less hidden files, editors' backups and tests.
FileSet folder_in(const course::Course& course, const fs::path& folder) {
  if (!fs::is_directory(folder)) return {};
  FileSet files = read_folder(folder, place_in(course, folder / ""));
  std::erase_if(files, [](const auto& file) {
    const std::string& name = file.first;
    return submission::is_junk(name) || name.ends_with('~') || name.ends_with("_test.cpp") ||
           contains(name, "assignment.xml") || contains(name, "course.secret");
  });
  return files;
}

// Those of this process's libraries whose versions differ from one distribution to the next. The C
// and C++ libraries, and libarchive with all that it needs, must be the host's own.
FileSet loaded_libraries() {
  std::vector<fs::path> paths;
  const auto note = [](dl_phdr_info* object, std::size_t, void* list) {
    static_cast<std::vector<fs::path>*>(list)->emplace_back(object->dlpi_name);
    return 0;
  };
  ::dl_iterate_phdr(note, &paths);
  const std::vector<std::string> wanted =
      split("libcsv. libdate-tz. libfmt. libicu libnetpbm. libsodium. libtinyxml2.");
  FileSet files;
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    if (path.is_absolute() && std::ranges::any_of(wanted, [&](const std::string& start) {
          return name.starts_with(start);
        })) {
      files[name] = read_file(path);
    }
  }
  return files;
}

}  // namespace

FileSet public_files(const course::Course& course, const course::Assignment& assignment,
                     const std::vector<std::string>& backends, const Installation& installation) {
  FileSet files = folder_in(course, assignment.folder);
  files.merge(folder_in(course, course.root() / "datasets" / assignment.id));
  for (const fs::path& file : assignment.student_files) {
    if (!assignment.generated.contains(file)) files[place_in(course, file)] = read_file(file);
  }
  for (const std::string& backend : backends) {
    files.merge(folder_in(course, course.root() / "templates" / assignment.id / backend));
  }
  // Even gpulab's, since a release's recorded estimates rest on it.
  files[course::gpu_file] = course::to_xml(course.backends().front().simulated);
  if (!fs::equivalent(course.root(), installation.course()))
    files.merge(folder_in(course, course.root() / "backends"));
  for (const auto& [name, content] : reference_files(course, assignment)) files.erase(name);
  return files;
}

FileSet reference_files(const course::Course& course, const course::Assignment& assignment) {
  FileSet files;
  for (const course::ReferenceSet& reference_set : assignment.reference_sets) {
    for (const course::Reference& reference : reference_set.references)
      files.merge(folder_in(course, reference.folder));
  }
  return files;
}

FileSet program_files(const Installation& installation) {
  FileSet files = below("lib", loaded_libraries());
  files["bin/gpulab"] = read_file(installation.program());
  for (const fs::path& part : {installation.supervisor(), installation.interposer(),
                               installation.simulator(), installation.omp_schedule()}) {
    files["lib/gpulab" / part.filename()] = read_file(part);
  }
  files.merge(read_folder(installation.course() / "backends", "share/gpulab/backends/"));
  files[fs::path("share/gpulab") / course::gpu_file] =
      read_file(installation.course() / course::gpu_file);
  files.merge(execution::sdk_files(installation, "share/gpulab/sdk/"));
  return files;
}

int newest_glibc_needed_by(const FileSet& files) {
  constexpr std::string_view version_start = "GLIBC_2.";
  int newest = 0;
  for (const auto& [name, content] : files) {
    if (!content.starts_with("\177ELF")) continue;
    for (auto at = content.find(version_start); at != std::string::npos;
         at = content.find(version_start, at + 1)) {
      int minor = 0;
      std::from_chars(content.data() + at + version_start.size(), content.data() + content.size(),
                      minor);
      newest = std::max(newest, minor);
    }
  }
  return newest;
}

FileSet below(const std::string& folder, FileSet files) {
  FileSet moved;
  for (auto& [name, content] : files) moved[fs::path(folder) / name] = std::move(content);
  return moved;
}

FileSet scripts_of(const Installation& installation, const std::string& target,
                   const std::map<std::string, std::string>& values) {
  FileSet files = read_folder(installation.course() / "hosts" / target);
  for (auto& [name, content] : files) content = with_values(std::move(content), values);
  return files;
}

}  // namespace gpulab::authoring

#include "authoring/copy_lab.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::authoring {
namespace {

constexpr std::array lab_parts{"assignments", "reference", "templates", "datasets"};

std::string with_new_name(const fs::path& file, std::string text, const std::string& old_id,
                          const std::string& id) {
  if (contains(text, std::string_view("\0", 1))) return text;
  for (const char before : {'"', '<', '`', ' '}) {
    text = replace_all(std::move(text), fmt::format("{}{}.hpp", before, old_id),
                       fmt::format("{}{}.hpp", before, id));
  }
  if (file.extension() != ".md" && file.filename() != "main.cpp") return text;
  return replace_all(text, "./" + old_id + " ", "./" + id + " ");
}

FileSet renamed_files(const fs::path& folder, const std::string& old_id, const std::string& id) {
  FileSet files;
  for (auto& [name, content] : read_folder(folder)) {
    fs::path file = name;
    if (name.ends_with("_test.cpp")) continue;
    if (file.filename() == old_id + ".hpp") {
      file.replace_filename(id + ".hpp");
    } else if (file.filename() == id + ".hpp") {
      throw UsageError(
          fmt::format("{} has the file {} already. Choose another name.", old_id, name));
    }
    files[file] = with_new_name(file, std::move(content), old_id, id);
  }
  return files;
}

}  // namespace

// The id names a header, a program and a target of make and CMake, beside the template's own.
void check_new_id(const std::string& id) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  if (id.size() > 40 || id.find_first_of(letters) != 0 ||
      id.find_first_not_of(std::string(letters) + "0123456789_-") != std::string::npos) {
    throw UsageError(fmt::format(
        "A lab cannot be called \"{}\". Start with a small letter, and use up to 40 of those, "
        "digits, _ and -.",
        id));
  }
  if (std::ranges::count(split("all build check clean data help install run test"), id) > 0) {
    throw UsageError(
        fmt::format("A lab cannot be called \"{}\": the students' build files use that name.", id));
  }
}

std::vector<fs::path> write_lab(const fs::path& course, const std::string& id, FileSet files,
                                const Installation& installation) {
  if (fs::exists(course) && !fs::is_directory(course)) {
    throw UsageError(course.string() + " is a file. Name a folder.");
  }
  std::vector<fs::path> folders;
  for (const fs::path part : lab_parts) {
    if (fs::exists(fs::symlink_status(course / part / id))) {
      throw UsageError(
          fmt::format("{} already exists, so nothing was written. Choose another name.",
                      (course / part / id).string()));
    }
    if (std::ranges::any_of(files,
                            [&](const auto& file) { return is_within(file.first, part / id); }))
      folders.push_back(course / part / id);
  }
  constexpr const char* schema = "assignments/assignment.xsd";
  files[schema] = read_file(installation.course() / schema);

  // Until it has its manifest it is no lab, so a copy that stops half way breaks no command.
  const auto manifest = files.extract(fmt::format("assignments/{}/assignment.xml", id));
  for (const auto& [name, content] : files) {
    if (!fs::exists(course / name)) write_file(course / name, content);
  }
  replace_file(course / manifest.key(), manifest.mapped());
  return folders;
}

std::vector<fs::path> copy_lab(const course::Course& from, const course::Assignment& lab,
                               const fs::path& to, const std::string& id,
                               const Installation& installation) {
  check_new_id(id);
  FileSet files;
  for (const fs::path part : lab_parts) {
    if (!fs::is_directory(from.root() / part / lab.id)) continue;
    for (auto& [name, content] : renamed_files(from.root() / part / lab.id, lab.id, id))
      files[part / id / name] = std::move(content);
  }
  for (const fs::path& file : lab.student_files) {
    if (file.parent_path() != lab.folder / "..") continue;
    if (file.filename() == id + ".hpp") {
      throw UsageError(
          fmt::format("{} has the file {}.hpp already. Choose another name.", lab.id, id));
    }
    files["assignments" / file.filename()] = read_file(file);
  }
  return write_lab(to, id, std::move(files), installation);
}

}  // namespace gpulab::authoring

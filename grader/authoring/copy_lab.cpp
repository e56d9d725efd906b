#include "authoring/copy_lab.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::authoring {
namespace {

// The id names a header, a program and a target of make and CMake, beside the template's own.
void check_id(const std::string& id) {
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

std::vector<fs::path> copy_lab(const course::Course& from, const course::Assignment& lab,
                               const fs::path& to, const std::string& id,
                               const Installation& installation) {
  check_id(id);
  if (fs::exists(to) && !fs::is_directory(to)) {
    throw UsageError(to.string() + " is a file. Name a folder.");
  }
  std::map<fs::path, std::string> files;
  std::vector<fs::path> folders;
  for (const char* part : {"assignments", "reference", "templates", "datasets"}) {
    if (fs::exists(fs::symlink_status(to / part / id))) {
      throw UsageError(
          fmt::format("{} already exists, so nothing was written. Choose another name.",
                      (to / part / id).string()));
    }
    if (!fs::is_directory(from.root() / part / lab.id)) continue;
    folders.push_back(to / part / id);
    for (auto& [name, content] : renamed_files(from.root() / part / lab.id, lab.id, id)) {
      files[folders.back() / name] = std::move(content);
    }
  }

  std::vector<fs::path> shared{installation.course() / "assignments/assignment.xsd"};
  for (const fs::path& file : lab.student_files) {
    if (file.parent_path() == lab.folder / "..") shared.push_back(file);
  }
  for (const fs::path& file : shared) {
    const fs::path place = to / "assignments" / file.filename();
    if (file.filename() == id + ".hpp") {
      throw UsageError(
          fmt::format("{} has the file {}.hpp already. Choose another name.", lab.id, id));
    }
    if (!fs::exists(place)) files[place] = read_file(file);
  }

  // Until it has its manifest it is no lab, so a copy that stops half way breaks no command.
  const auto manifest = files.extract(to / "assignments" / id / "assignment.xml");
  for (const auto& [file, content] : files) write_file(file, content);
  replace_file(manifest.key(), manifest.mapped());
  return folders;
}

}  // namespace gpulab::authoring

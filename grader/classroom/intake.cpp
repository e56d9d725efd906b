#include "classroom/intake.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/drop_box.hpp"
#include "classroom/platforms.hpp"
#include "submission/names.hpp"
#include "submission/notebook.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::classroom {
namespace {

std::vector<fs::path> children_of(const fs::path& folder, const fs::path& ignored) {
  std::vector<fs::path> children;
  for (const fs::path& child : fs::directory_iterator(folder)) {
    std::error_code missing;
    if (!submission::is_junk(child.filename()) && !fs::equivalent(child, ignored, missing)) {
      children.push_back(child);
    }
  }
  std::ranges::sort(children);
  return children;
}

// Writes one entry of a download, or says why not. Of a large file that nothing reads, only the
// name is kept.
std::optional<std::string> unpack_entry(ArchiveReader& reader, const ArchiveReader::Entry& entry,
                                        const fs::path& folder, std::uint64_t& bytes_left) {
  if (entry.escapes) return "leads out of the archive";
  if (entry.kind == ArchiveReader::Entry::Kind::link) return "is a link";
  if (entry.kind != ArchiveReader::Entry::Kind::file) return std::nullopt;
  const fs::path file = folder / entry.path;
  const bool is_packed = is_archive(file) || submission::is_notebook(file);
  const bool is_read = is_packed || submission::is_source(file) || submission::is_makefile(file);
  const std::uint64_t most =
      is_packed ? submission::most_archive_bytes : submission::most_source_bytes;
  try {
    if (fs::exists(file)) return "is in the archive twice";
    const auto content = entry.size_bytes <= most ? reader.content(most) : std::nullopt;
    write_file(file, content.value_or(""));
    // A sparse file of that size gets the submission refused, just as the real file would in a
    // folder.
    if (is_read && !content) fs::resize_file(file, most + 1);
    bytes_left -= std::min(bytes_left, std::max(entry.size_bytes, fs::file_size(file)));
  } catch (const fs::filesystem_error& error) {
    if (error.code() == std::errc::no_space_on_device) throw;
    return "cannot be unpacked: " + error.code().message();
  }
  return std::nullopt;
}

// Of a .git folder, only the fact that it is there is kept.
void mark_clone(const fs::path& folder, const ArchiveReader::Entry& entry) {
  if (entry.escapes || entry.path.filename() != "HEAD" ||
      entry.path.parent_path().filename() != ".git")
    return;
  std::error_code ignored;
  fs::create_directories(folder / entry.path.parent_path(), ignored);
}

// Why each entry was left out, by its path.
using LeftOut = std::map<fs::path, std::string>;

LeftOut unpack(const fs::path& archive, const fs::path& folder) try {
  LeftOut left_out;
  ArchiveReader reader = ArchiveReader::of_file(archive);
  std::size_t count = 0;
  std::uint64_t bytes_left = most_download_bytes;
  while (const auto entry = reader.next()) {
    if (++count > most_download_entries || entry->size_bytes >= bytes_left) {
      throw BadArchive(fmt::format("has more than {} files or {} in it", most_download_entries,
                                   in_bytes(most_download_bytes)));
    }
    if (submission::is_junk(entry->path) && *entry->path.begin() != "..") {
      mark_clone(folder, *entry);
      continue;
    }
    if (auto reason = unpack_entry(reader, *entry, folder, bytes_left)) {
      left_out[entry->path] = *std::move(reason);
    }
  }
  return left_out;
} catch (const BadArchive& error) {
  throw UsageError(fmt::format("The archive {} {}.", archive.string(), error.what()));
}

// Sends a submission that lost a file to review. A lost file that was nobody's is only listed.
void account_for(const LeftOut& left_out, const fs::path& folder, Intake& intake) {
  for (const auto& [path, reason] : left_out) {
    const auto owner =
        std::ranges::find_if(intake.entries, [whole = folder / path](const Entry& entry) {
          return std::ranges::any_of(
              entry.parts, [&](const auto& part) { return is_within(whole, part.second); });
        });
    (owner != intake.entries.end() ? owner->doubts : intake.strays)
        .push_back(fmt::format("{:.200} was left out: it {}.", printable(path.string()), reason));
  }
}

std::string owner_of(const fs::path& child, const std::string& assignment) {
  std::string name = child.filename();
  if (!fs::is_directory(child))
    name = child.stem().extension() == ".tar" ? child.stem().stem() : child.stem();
  // A browser's " (1)" marks another copy. A "-1" may be part of an id.
  if (name.ends_with(')')) name = submission::without_copy_mark(name);
  // As `gpulab submit` names its archive.
  const bool has_prefix = name.starts_with(assignment + "-") && name.size() > assignment.size() + 1;
  return has_prefix ? name.substr(assignment.size() + 1) : name;
}

// Clones are called <slug>-<login>. A roster may yet show that the slug is shorter than this one.
void drop_common_slug(std::vector<Entry>& entries) {
  const bool all_clones = std::ranges::all_of(
      entries, [](const Entry& entry) { return entry.origin == Entry::Origin::clone; });
  if (entries.size() < 2 || !all_clones) return;
  const auto [first, last] = std::ranges::minmax(entries, {}, &Entry::id);
  const std::size_t size =
      std::string(first.id.begin(), std::ranges::mismatch(first.id, last.id).in1).rfind('-') + 1;
  if (size >= first.id.size()) return;
  for (Entry& entry : entries) {
    entry.slug = entry.id.substr(0, size);
    entry.id.erase(0, size);
  }
}

Intake read_plain(const std::vector<fs::path>& children, const std::string& assignment) {
  Intake intake{.description = "a folder of submissions"};
  for (const fs::path& child : children) {
    const bool is_folder = fs::is_directory(child);
    if (!is_folder && !is_archive(child) && !submission::is_notebook(child) &&
        !submission::is_program(child)) {
      intake.strays.push_back(child.filename().string() +
                              " is not a folder, an archive or a program.");
      continue;
    }
    Entry& entry = intake.entries.emplace_back(
        Entry{.origin = fs::exists(child / ".git") ? Entry::Origin::clone : Entry::Origin::folder,
              .id = owner_of(child, assignment),
              .source = child.filename(),
              .parts = {{is_folder ? "" : child.filename(), child}}});
    if (fs::exists(child / "HEAD") && fs::exists(child / "objects")) {
      entry.doubts.emplace_back(
          "It is a bare repository. Clone it, so that its files can be read.");
    }
  }
  drop_common_slug(intake.entries);
  return intake;
}

bool is_own_work(const fs::path& file) {
  return submission::is_program(file) && lower_case(file.stem()) == "solution";
}

}  // namespace

submission::Submission read_entry(const Entry& entry, const course::Assignment& assignment) try {
  return submission::read_parts(entry.source, entry.parts, assignment.file_rules());
} catch (const std::runtime_error& error) {
  return {entry.source, {}, "Its files cannot be read: " + printable(error.what()), true};
}

Intake take_in(const IntakePlaces& places, const std::string& assignment,
               const Calendar& calendar) {
  const std::string shown = places.source.string();
  if (!fs::exists(places.source)) throw UsageError(shown + " does not exist.");
  const bool is_packed = !fs::is_directory(places.source);
  if (!is_packed && is_drop_box(places.source))
    return collect(places.source, places.class_folder, assignment);

  const LeftOut left_out = is_packed ? unpack(places.source, places.scratch) : LeftOut{};
  std::vector<fs::path> children =
      children_of(is_packed ? places.scratch : places.source, places.class_folder);
  std::optional<Intake> download = read_download(children, calendar);
  // An archive of the class's folder has that folder at its top.
  while (is_packed && !download && children.size() == 1 && fs::is_directory(children[0])) {
    children = children_of(children[0], places.class_folder);
    download = read_download(children, calendar);
  }
  if (std::ranges::any_of(children, is_own_work)) {
    throw UsageError(shown + " is one submission, not a class's. `gpulab grade` takes that.");
  }
  Intake intake = download ? *std::move(download) : read_plain(children, assignment);
  account_for(left_out, places.scratch, intake);
  if (intake.entries.empty()) {
    throw UsageError(fmt::format("There is no submission in {}. {}", shown,
                                 intake.strays.empty() ? "" : intake.strays.front()));
  }
  return intake;
}

}  // namespace gpulab::classroom

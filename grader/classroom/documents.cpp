#include "classroom/documents.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "submission/names.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

// Takes what fits its limits. Text files and pictures may be test data, so they have limits of
// their own, and cannot crowd out a report.
class DocumentFinder {
 public:
  explicit DocumentFinder(const course::Assignment& assignment)
      : provided_(assignment.read_student_files()) {}

  FileSet in(const submission::Parts& parts) {
    for (const auto& [name, path] : parts) {
      if (!fs::is_directory(path)) {
        look_at(name.empty() ? path.filename() : name, path);
        continue;
      }
      std::error_code unreadable;
      for (fs::recursive_directory_iterator file(path, unreadable), end;
           file != end && ++looked_at_ < submission::most_entries; file.increment(unreadable)) {
        const fs::path inside = file->path().lexically_relative(path);
        if (submission::is_junk(inside)) file.disable_recursion_pending();
        if (!file->is_symlink()) look_at(inside, file->path());
      }
    }
    return std::move(found_);
  }

 private:
  struct Room {
    int files = 10;
    std::uint64_t bytes = 0;
  };

  Room* room_for(const fs::path& name, std::uint64_t bytes) {
    if (submission::is_junk(name) || submission::is_makefile(name) ||
        lower_case(name.stem()).starts_with("cmake"))
      return nullptr;
    Room* room = submission::has_extension(name, {".pdf", ".md", ".docx", ".odt"}) ? &for_reports_
                 : submission::has_extension(name, {".txt", ".png", ".jpg", ".jpeg"}) ? &for_others_
                                                                                      : nullptr;
    return room != nullptr && room->files > 0 && bytes <= room->bytes ? room : nullptr;
  }

  void take(Room& room, const fs::path& name, std::string content) {
    const auto is_same = [&](const auto& ours) { return ours.second == content; };
    if (content.empty() || std::ranges::any_of(provided_, is_same)) return;
    --room.files;
    room.bytes -= std::min<std::uint64_t>(room.bytes, content.size());
    found_[fmt::format("{}-{:.40}{}", found_.size() + 1, printable(name.stem().string()),
                       lower_case(name.extension()))] = std::move(content);
  }

  void look_at(const fs::path& name, const fs::path& file) {
    if (!fs::is_regular_file(file) || !is_readable_file(file)) return;
    if (Room* room = room_for(name, fs::file_size(file))) take(*room, name, read_file(file));
    if (is_archive(name) && fs::file_size(file) <= submission::most_archive_bytes) look_into(file);
  }

  void look_into(const fs::path& archive) try {
    ArchiveReader reader = ArchiveReader::of_file(archive);
    while (const auto entry = reader.next()) {
      unpacked_bytes_ += std::min(entry->size_bytes, submission::most_unpacked_bytes);
      if (++looked_at_ > submission::most_entries ||
          unpacked_bytes_ >= submission::most_unpacked_bytes)
        return;
      Room* room = room_for(entry->path, entry->size_bytes);
      if (room != nullptr && entry->kind == ArchiveReader::Entry::Kind::file)
        take(*room, entry->path, reader.content(room->bytes).value_or(""));
    }
  } catch (const BadArchive&) {
    return;  // Reading the source reports a damaged archive.
  }

  FileSet provided_;
  FileSet found_;
  Room for_reports_{.bytes = submission::most_archive_bytes};
  Room for_others_{.bytes = 4U << 20U};
  std::size_t looked_at_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
};

fs::path place_of_documents(const fs::path& class_folder, const std::string& key) {
  return class_folder / "collected/documents" / key;
}

}  // namespace

std::string keep_documents(const Entry& entry, const course::Assignment& assignment,
                           const fs::path& class_folder) {
  const FileSet documents = DocumentFinder(assignment).in(entry.parts);
  if (documents.empty()) return {};
  std::string key = digest(protocol::encode(documents)).substr(0, 24);
  for (const auto& [name, content] : documents)
    replace_private_file(place_of_documents(class_folder, key) / name, content);
  return key;
}

FileSet documents_of(const Entry& entry, const course::Assignment& assignment,
                     const fs::path& class_folder) {
  if (entry.is_from_server) return DocumentFinder(assignment).in(entry.parts);
  const fs::path place = place_of_documents(class_folder, entry.documents);
  return !entry.documents.empty() && fs::is_directory(place) ? read_folder(place) : FileSet{};
}

}  // namespace gpulab::classroom

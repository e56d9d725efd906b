#include "submission/gatherer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "submission/names.hpp"
#include "submission/notebook.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/unicode.hpp"

namespace gpulab::submission {
namespace {

// The student's files are at fault. The message becomes the submission's `problem`.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Reads a file. Returns nothing if the file has more than `most_bytes`.
using Reader = std::function<std::optional<std::string>(std::uint64_t most_bytes)>;

// A platform's text or link entry, or a name such as solution.cu.txt.
bool is_named_like_code(const fs::path& name) {
  const std::string file = lower_case(name.filename());
  return file == "text.html" || file == "link.html" || file == "onlinetext.html" ||
         (has_extension(name, {".txt", ".rtf", ".doc", ".docx", ".odt", ".pdf", ".html"}) &&
          is_program(name.stem()));
}

class Gatherer {
 public:
  Gatherer(Gathered& gathered, const course::FileRules& rules)
      : gathered_(&gathered), rules_(&rules) {}

  void take_part(const fs::path& name, const fs::path& place) {
    if (!fs::is_directory(place)) {
      take_from_disk(name, place, fs::status(place));
      return;
    }
    for (fs::recursive_directory_iterator entry(place), end; entry != end; ++entry) {
      count_entry();
      if (is_junk(entry->path().filename())) {
        entry.disable_recursion_pending();
      } else if (entry.depth() == deepest_folder) {
        entry.disable_recursion_pending();
        note_too_deep(entry->path(), entry->is_directory());
      } else {
        take_from_disk(name / entry->path().lexically_relative(place), entry->path(),
                       entry->symlink_status());
      }
    }
  }

  void open_archives() {
    const auto is_own_program = [&](const auto& file) {
      return is_program(file.first) &&
             !is_provided(without_copy_mark(fs::path(file.first).filename()), rules_->provided);
    };
    for (int depth = 1; std::ranges::none_of(gathered_->files, is_own_program); ++depth) {
      if (archives_.empty()) return;

      for (const auto& [name, bytes] : std::exchange(archives_, {})) {
        try {
          if (depth > deepest_archive) {
            throw BadArchive(fmt::format("lies inside {} others", deepest_archive));
          }
          if (!bytes) throw BadArchive("is past the limit of " + in_bytes(most_archive_bytes));
          take_archive(name, *bytes);
        } catch (const BadArchive& error) {
          throw Refused(fmt::format("The archive {} {}.", name.filename().string(), error.what()));
        }
      }
    }
    for (const auto& [name, bytes] : std::exchange(archives_, {})) {
      if (!bytes || holds_other_code(name, *bytes)) note_unread(name);
    }
  }

 private:
  void count_entry() {
    if (++entries_ > most_entries) {
      throw Refused(fmt::format("The submission holds more than {} files.", most_entries));
    }
  }

  // An archive that cannot be read to its end, or has others in it, may hold anything.
  [[nodiscard]] bool holds_other_code(const fs::path& name, std::string_view bytes) const {
    Gathered inside;
    Gatherer gatherer(inside, *rules_);
    try {
      gatherer.take_archive(name, bytes);
    } catch (const std::runtime_error&) {
      return true;
    }
    return !gatherer.archives_.empty() || !inside.unread.empty() ||
           !has_same_code(without_courses(inside.files, inside.courses), gathered_->files);
  }

  void note_unread(const fs::path& name, const char* remark = "") {
    if (gathered_->unread.size() < 20)
      gathered_->unread.push_back(printable(name.filename().string()) + remark);
  }

  void note_too_deep(const fs::path& name, bool is_folder) {
    if (is_folder || is_source(name)) note_unread(name, " (too many folders deep)");
  }

  void pass_over_link(const fs::path& name) {
    pass_over(name, " (a link)");
    if (is_source(name) || is_archive(name) || !name.has_extension())
      note_unread(name, " (a link)");
  }

  // Text with an #include in it is code under another name, unless it is a write-up or a report.
  bool looks_like_code(const fs::path& name, const Reader& read) {
    constexpr std::uint64_t largest_bytes = 256U << 10U;
    if (has_extension(name, {".md", ".html", ".tex", ".json", ".xml"}) ||
        ++files_sniffed_ > most_source_files)
      return false;
    const std::string text = without_byte_order_mark(read(largest_bytes).value_or(""));
    return contains(text, "#include") && !contains(text, std::string_view("\0", 1));
  }

  void pass_over(const fs::path& name, const char* remark = "") {
    if (gathered_->passed_over.size() < 20) {
      gathered_->passed_over.push_back(name.filename().string() + remark);
    }
  }

  void take_from_disk(const fs::path& name, const fs::path& place, fs::file_status status) {
    if (fs::is_regular_file(status)) {
      take_file(name, [&](std::uint64_t most_bytes) {
        return fs::file_size(place) <= most_bytes ? std::optional(read_file(place)) : std::nullopt;
      });
    } else if (fs::is_symlink(status)) {
      pass_over_link(name);
    } else if (!fs::is_directory(status)) {
      pass_over(name);
    }
  }

  // A notebook counts as an archive of the files that it writes.
  void take_notebook(const fs::path& name, std::string_view bytes) {
    const auto written = bytes.size() <= most_notebook_bytes ? read_notebook(bytes) : std::nullopt;
    const std::size_t files_before = gathered_->files.size();
    for (const auto& file : written ? written->files : FileSet{}) {
      count_entry();
      if (is_junk(file.first) || file.first.size() > longest_path) continue;
      take_file(name / file.first, [&](std::uint64_t most) {
        return file.second.size() <= most ? std::optional(file.second) : std::nullopt;
      });
    }
    if (!written || written->has_other_code || gathered_->files.size() == files_before)
      note_unread(name);
  }

  void take_archive(const fs::path& name, std::string_view bytes) {
    if (is_notebook(name)) {
      take_notebook(name, bytes);
      return;
    }
    ArchiveReader reader = ArchiveReader::of_bytes(bytes);
    while (const auto entry = reader.next()) {
      count_entry();
      unpacked_bytes_ += std::min(entry->size_bytes, most_unpacked_bytes + 1);
      if (unpacked_bytes_ > most_unpacked_bytes) {
        throw BadArchive("unpacks to more than " + in_bytes(most_unpacked_bytes));
      }
      const bool is_link = entry->kind == ArchiveReader::Entry::Kind::link;
      // Tools leave links to the system in their hidden folders.
      const bool hidden = is_junk(entry->path) && *entry->path.begin() != "..";
      if (entry->escapes && !(is_link && hidden)) {
        throw BadArchive(fmt::format("has a {} that leads out of it: {:.200}",
                                     is_link ? "link" : "path", printable(entry->path.string())));
      }
      if (hidden) continue;
      if (std::distance(entry->path.begin(), entry->path.end()) > deepest_folder) {
        note_too_deep(entry->path, false);
        continue;
      }
      if (is_link) pass_over_link(entry->path);
      if (entry->kind != ArchiveReader::Entry::Kind::file) continue;
      if (entry->path.native().size() > longest_path) {
        throw BadArchive(fmt::format("has a path of more than {} bytes", longest_path));
      }
      take_file(name / entry->path, [&](std::uint64_t most) { return reader.content(most); });
    }
  }

  void take_file(const fs::path& name, const Reader& read) {
    if (is_archive(name) || is_notebook(name)) {
      const auto& [_, bytes] = archives_.emplace_back(name, read(archive_bytes_left_));
      archive_bytes_left_ -= bytes ? bytes->size() : archive_bytes_left_;
      return;
    }
    if (!is_taken(name, *rules_)) {
      pass_over(name);
      if (const fs::path labs = name.parent_path().parent_path();
          name.filename() == "assignment.xml" && labs.filename() == "assignments") {
        gathered_->courses.push_back(labs.parent_path());
      }
      if (is_named_like_code(name) || looks_like_code(name, read)) note_unread(name);
      return;
    }
    FileSet& files = gathered_->files;
    std::optional<std::string> content = read(source_bytes_left_);
    if (!content) {
      throw Refused(fmt::format("The source files are larger than {} together.",
                                in_bytes(most_source_bytes)));
    }
    if (files.size() == most_source_files) {
      throw Refused(fmt::format("There are more than {} source files.", most_source_files));
    }
    for (const auto& [other, _] : files) {
      if (!is_within(name, other) && !is_within(other, name)) continue;
      throw Refused(fmt::format("Two files have the name {}.", name.filename().string()));
    }
    source_bytes_left_ -= content->size();
    files[name] = *std::move(content);
  }

  static constexpr std::size_t longest_path = 255;

  Gathered* gathered_;
  const course::FileRules* rules_;
  std::vector<std::pair<fs::path, std::optional<std::string>>> archives_;
  std::size_t entries_ = 0;
  std::size_t files_sniffed_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
  std::uint64_t source_bytes_left_ = most_source_bytes;
  std::uint64_t archive_bytes_left_ = most_archive_bytes;
};

}  // namespace

Gathered gather(const Parts& parts, const course::FileRules& rules) {
  Gathered gathered;
  try {
    Gatherer gatherer(gathered, rules);
    for (const auto& [name, place] : parts) gatherer.take_part(name, place);
    gatherer.open_archives();
  } catch (const Refused& refusal) {
    gathered.files.clear();
    gathered.refusal = printable(refusal.what());
  }
  return gathered;
}

}  // namespace gpulab::submission

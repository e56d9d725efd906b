#include "support/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab {
namespace {

// Some Windows programs write backslashes.
fs::path path_from(const char* name) {
  return fs::path(replace_all(name != nullptr ? name : "", "\\", "/")).lexically_normal();
}

bool leads_out(const fs::path& path) {
  const std::string first = path.empty() ? "" : path.begin()->string();
  return path.is_absolute() || first == ".." || (first.size() == 2 && first[1] == ':');
}

std::string write_archive(const std::function<int(archive*)>& set_format,
                          const std::vector<std::string>& names,
                          const std::function<std::string(const std::string&)>& content_of) {
  const Utf8Locale locale;
  std::string bytes;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const auto require = [&](auto status) {
    if (status < 0 && status != ARCHIVE_WARN) {
      throw GraderError(fmt::format("writing an archive: {}", archive_error_string(writer.get())));
    }
  };
  const auto append = [](archive*, void* to, const void* data, std::size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  require(set_format(writer.get()));
  require(archive_write_set_bytes_in_last_block(writer.get(), 1));
  require(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
  for (const std::string& name : names) {
    constexpr time_t new_year_2000 = 946684800;  // Zip has no dates before 1980.
    const std::string content = content_of(name);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    const bool runs = content.starts_with("#!") || content.starts_with("\177ELF");
    archive_entry_set_mode(entry.get(), AE_IFREG | (runs ? 0755U : 0644U));
    archive_entry_set_mtime(entry.get(), new_year_2000, 0);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
    require(archive_write_header(writer.get(), entry.get()));
    require(archive_write_data(writer.get(), content.data(), content.size()));
  }
  require(archive_write_close(writer.get()));
  return bytes;
}

}  // namespace

bool is_archive(const fs::path& path) {
  return std::ranges::count(split(".zip .tar .gz .tgz .bz2 .xz .7z .rar .zst"),
                            lower_case(path.extension())) > 0;
}

Utf8Locale::Utf8Locale()
    : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(::uselocale(own_)) {}

Utf8Locale::~Utf8Locale() {
  ::uselocale(before_);
  if (own_ != nullptr) ::freelocale(own_);
}

ArchiveReader::ArchiveReader(const fs::path* path, std::string_view bytes)
    : archive_(archive_read_new(), archive_read_free) {
  // Only these formats. Some of libarchive's others start programs, or read files that the archive
  // names.
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz, archive_read_support_filter_zstd,
        archive_read_support_format_tar, archive_read_support_format_zip_seekable,
        archive_read_support_format_7zip, archive_read_support_format_rar,
        archive_read_support_format_rar5}) {
    support(archive_.get());
  }
  const int status = path != nullptr
                         ? archive_read_open_filename(archive_.get(), path->c_str(), 1U << 16U)
                         : archive_read_open_memory(archive_.get(), bytes.data(), bytes.size());
  if (status < ARCHIVE_WARN) fail();
}

void ArchiveReader::fail() const {
  const char* reason = archive_error_string(archive_.get());
  throw BadArchive(fmt::format("is damaged, cut short or of another kind ({})",
                               trim(reason != nullptr ? reason : "no reason is given")));
}

std::optional<ArchiveReader::Entry> ArchiveReader::next() {
  archive_entry* header = nullptr;
  const int status = archive_read_next_header(archive_.get(), &header);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status < ARCHIVE_WARN) fail();
  if (archive_entry_is_encrypted(header) != 0) throw BadArchive("needs a password");

  Entry entry{.path = path_from(archive_entry_pathname(header)),
              .size_bytes = static_cast<std::uint64_t>(archive_entry_size(header))};
  entry.escapes = leads_out(entry.path);
  if (const char* target = archive_entry_symlink(header)) {
    entry.kind = Entry::Kind::link;
    entry.escapes |= leads_out((entry.path.parent_path() / path_from(target)).lexically_normal());
  } else if (const char* original = archive_entry_hardlink(header)) {
    entry.kind = Entry::Kind::link;
    entry.escapes |= leads_out(path_from(original));
  } else if (archive_entry_filetype(header) == AE_IFREG && entry.path.has_filename()) {
    entry.kind = Entry::Kind::file;
  }
  return entry;
}

std::optional<std::string> ArchiveReader::content(std::uint64_t most_bytes) {
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (bytes.size() <= most_bytes) {
    const la_ssize_t size = archive_read_data(archive_.get(), block.data(), block.size());
    if (size < 0) fail();
    if (size == 0) return bytes;
    bytes.append(block.data(), static_cast<std::size_t>(size));
  }
  return std::nullopt;
}

std::string to_archive(const FileSet& files, Packing packing) {
  std::vector<std::string> names;
  for (const auto& [name, content] : files) names.push_back(name);
  const auto set_format = [&](archive* writer) {
    if (packing == Packing::zip) return archive_write_set_format_zip(writer);
    const int status = archive_write_set_format_pax_restricted(writer);
    if (packing == Packing::tar) return status;
    return std::min({status, archive_write_add_filter_gzip(writer),
                     archive_write_set_options(writer, "gzip:!timestamp")});
  };
  return write_archive(set_format, names, [&](const std::string& name) { return files.at(name); });
}

std::string to_zip(const std::vector<std::string>& names,
                   const std::function<std::string(const std::string&)>& content_of) {
  return write_archive(archive_write_set_format_zip, names, content_of);
}

}  // namespace gpulab

// Archives in and out, through libarchive. Nothing here writes an entry to a disk.
#pragma once

#include <clocale>
#include <memory>
#include <stdexcept>

#include "support/files.hpp"

struct archive;

namespace gpulab {

// Its message continues the words "The archive …".
class BadArchive : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// By its name: zip, tar with its compressions, 7z or rar.
bool is_archive(const fs::path& path);

// libarchive converts names through the thread's locale.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  locale_t own_;
  locale_t before_;
};

// Its functions throw BadArchive.
class ArchiveReader {
 public:
  struct Entry {
    enum class Kind : std::uint8_t { file, link, other };
    fs::path path;  // Normalised.
    Kind kind = Kind::other;
    std::uint64_t size_bytes = 0;  // As the archive claims.
    bool escapes = false;          // Its path, or its link's target, leads out of the archive.
  };

  static ArchiveReader of_file(const fs::path& path) { return {&path, {}}; }
  // The bytes must outlive it.
  static ArchiveReader of_bytes(std::string_view bytes) { return {nullptr, bytes}; }

  std::optional<Entry> next();
  // The content of the current entry. Nothing if it has more than `most_bytes`.
  std::optional<std::string> content(std::uint64_t most_bytes);

 private:
  ArchiveReader(const fs::path* path, std::string_view bytes);
  [[noreturn]] void fail() const;

  Utf8Locale locale_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

enum class Packing : std::uint8_t { tar, tar_gz, zip };

// The same files always give the same bytes. Scripts and programs are marked as executable.
std::string to_archive(const FileSet& files, Packing packing = Packing::tar_gz);

// Asks for each file's content in turn, so the files need not all be in memory.
std::string to_zip(const std::vector<std::string>& names,
                   const std::function<std::string(const std::string&)>& content_of);

}  // namespace gpulab

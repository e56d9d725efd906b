// Fills a class's marks into the sheet that a platform gave out, and packs the feedback for it.
#pragma once

#include "classroom/ledger.hpp"

namespace gpulab::classroom {

enum class Platform : std::uint8_t { canvas, moodle };
constexpr course::Names platform_names = "canvas moodle";

struct ExportOptions {
  Platform platform = Platform::canvas;
  fs::path sheet;
  std::optional<std::string> column;  // Else it is told from the sheet.
  bool provisional = false;           // Those marks count.
};

struct Export {
  std::string sheet;
  std::string column;
  std::size_t filled = 0;
  std::vector<std::string> notes;  // On whatever was not filled in, or was scaled.
  std::map<std::string, std::string>
      feedback;  // Pages in the class's folder, by name in the archive.
};

// Only a row that has a score is filled in. Throws UsageError for a sheet that will not do.
Export fill_in(const Ledger& ledger, const ExportOptions& options);

}  // namespace gpulab::classroom

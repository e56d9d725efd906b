// Which files of the staff's folder are sheets, and noticing one that was saved under another name.
#pragma once

#include <set>

#include "support/files.hpp"

namespace gpulab::classroom {

// Writes the sheets that are not there yet, with only their headers.
void write_blank_sheets(const fs::path& folder, const std::set<std::string>& only = {});

// It changes when any sheet does.
std::string digest_of_sheets(const fs::path& folder);
// Throws UsageError if the sheets no longer have the digest that the marks were worked out with.
void require_sheets_unchanged(const fs::path& folder, const std::string& recorded_digest);

// A sheet that was saved under another name would be ignored, and so would its marks. So this
// throws UsageError for a file whose name is close to a sheet's. It returns a notice for each other
// CSV file.
std::vector<std::string> check_sheet_names(const fs::path& folder);

}  // namespace gpulab::classroom

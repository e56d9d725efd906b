#include "classroom/sheet_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/policy.hpp"
#include "classroom/term.hpp"
#include "protocol/wire.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

FileSet blank_sheets() {
  return {{"policy.csv", blank_policy()},
          {"roster.csv", "student,name,email\n"},
          {"teams.csv", "student,team\n"},
          {"times.csv", "student,submitted,file\n"},
          {"extensions.csv", "student,deadline,reason\n"},
          {"marks.csv", "student,comment\n"},
          {"overrides.csv", "student,section,score,reason\n"}};
}

// "extensions.csv" for "Copy of Extensions (1).csv" or "extension.xlsx".
std::optional<std::string> sheet_meant_by(const std::string& file) {
  const std::vector<std::string> words = split(lower_case(file), " .,_-()[]0123456789");
  for (const auto& [name, content] : blank_sheets()) {
    const std::string stem = fs::path(name).stem();
    const auto fits = [&](const std::string& word) { return word == stem || word + "s" == stem; };
    if (std::ranges::any_of(words, fits)) return name;
  }
  return std::nullopt;
}

}  // namespace

void write_blank_sheets(const fs::path& folder, const std::set<std::string>& only) {
  make_private_folder(folder);
  for (const auto& [name, content] : blank_sheets()) {
    if ((only.empty() || only.contains(name)) && !fs::exists(folder / name))
      replace_file(folder / name, content);
  }
}

std::string digest_of_sheets(const fs::path& folder) {
  FileSet sheets = blank_sheets();
  for (auto& [name, content] : sheets) {
    if (fs::exists(folder / name)) content = read_file(folder / name);
  }
  for (const std::string name : {"roster.csv", "policy.csv"}) {
    for (const fs::path& part : with_terms_sheet(folder / name)) {
      if (part != folder / name) sheets["term/" + name] = read_file(part);
    }
  }
  return digest(protocol::encode(sheets));
}

void require_sheets_unchanged(const fs::path& folder, const std::string& recorded_digest) {
  if (digest_of_sheets(folder) == recorded_digest) return;
  throw UsageError(
      fmt::format("The sheets in {} have changed since the marks were worked out. Run `gpulab "
                  "batch` again first.",
                  folder.string()));
}

std::vector<std::string> check_sheet_names(const fs::path& folder) {
  if (!fs::is_directory(folder)) return {};
  const FileSet blank = blank_sheets();
  std::vector<std::string> notices;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = file.filename();
    // A spreadsheet's lock files start with '.' or '~'.
    if (blank.contains(name) || contains(".~", name.substr(0, 1)) || !fs::is_regular_file(file))
      continue;
    const bool is_csv = lower_case(file.extension()) == ".csv";
    const std::optional<std::string> meant = sheet_meant_by(name);
    if (!meant) {
      if (is_csv) notices.push_back(file.string() + " is not read: no sheet has that name.");
      continue;
    }
    const std::string proper =
        fs::exists(folder / *meant) ? read_file(folder / *meant) : blank.at(*meant);
    // If the sheet is filled in, a workbook beside it is just the file that it was exported from.
    if (is_csv ? read_file(file) == proper : proper != blank.at(*meant)) continue;
    throw UsageError(
        fmt::format("{} is not read. Save it as {}, in the format \"CSV UTF-8\", or move it out of "
                    "that folder.",
                    file.string(), *meant));
  }
  std::ranges::sort(notices);
  return notices;
}

}  // namespace gpulab::classroom

#include "classroom/sheet_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/canvas_times.hpp"
#include "classroom/sheet_kinds.hpp"
#include "classroom/slip_days.hpp"
#include "classroom/term.hpp"
#include "protocol/wire.hpp"
#include "submission/names.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

FileSet blank_sheets() {
  FileSet sheets;
  for (const SheetKind& kind : sheet_kinds()) sheets[kind.name] = kind.blank;
  return sheets;
}

// The digests that class folders of format 1 recorded have none of these.
bool is_marking_sheet(const std::string& name) {
  return name == "rubric.csv" || name == "comments.csv" || name == "waivers.csv" ||
         name == "regrades.csv";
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
  const FileSet blank = blank_sheets();
  FileSet sheets = blank;
  for (auto& [name, content] : sheets) {
    if (fs::exists(folder / name)) content = read_file(folder / name);
  }
  std::erase_if(sheets, [&](const auto& sheet) {
    return is_marking_sheet(sheet.first) && sheet.second == blank.at(sheet.first);
  });
  for (const fs::path& reply : canvas_replies_in(folder))
    sheets[reply.filename()] = read_file(reply);
  for (const auto& [student, days] : slip_days_spent_before(folder))
    sheets["slip days/" + student] = std::to_string(days);
  for (const std::string name : {"roster.csv", "policy.csv"}) {
    for (const fs::path& part : with_terms_sheet(folder / name)) {
      if (part != folder / name && read_file(part) != blank.at(name))
        sheets["term/" + name] = read_file(part);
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
    // A document such as rubric.pdf is for people to read.
    if (!meant || submission::has_extension(file, {".pdf", ".docx", ".odt", ".md", ".html"})) {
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

#include "classroom/term.hpp"

#include "classroom/sheet_names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {

std::optional<fs::path> term_around(const fs::path& folder) {
  // A link may lead from labs/ to a class folder elsewhere, so links are not followed.
  const fs::path parent = (fs::absolute(folder) / "..").lexically_normal().parent_path();
  const fs::path term = parent.parent_path();
  std::error_code unreachable;
  const bool is_term = (parent.filename() == "labs" || parent.filename() == "jobs") &&
                       fs::is_directory(term / "staff", unreachable);
  return is_term ? std::optional(term) : std::nullopt;
}

std::optional<fs::path> term_of_sheets(const fs::path& folder) {
  return folder.filename() == "staff" ? term_around(folder / "..") : std::nullopt;
}

std::vector<fs::path> with_terms_sheet(const fs::path& sheet, const SheetFiles& files) {
  std::vector<fs::path> parts{sheet};
  if (const auto term = term_of_sheets(sheet.parent_path()))
    parts.insert(parts.begin(), *term / "staff" / sheet.filename());
  std::erase_if(parts, [&](const fs::path& part) { return !files.has(part); });
  return parts;
}

fs::path roster_file_for(const fs::path& sheets) {
  const fs::path own = sheets / "roster.csv";
  const std::optional<fs::path> term = term_of_sheets(sheets);
  const bool lists_anybody = fs::exists(own) && split(read_file(own), "\r\n").size() > 1;
  return term && !lists_anybody ? *term / "staff/roster.csv" : own;
}

void open_term(const fs::path& term) {
  if (fs::exists(term) && !fs::is_directory(term))
    throw UsageError(term.string() + " is a file. Name a folder for the term.");
  if (fs::exists(term / "class.json")) {
    throw UsageError(term.string() + " is one lab's class folder. A term keeps those in labs/ID.");
  }
  for (const char* folder : {"staff", "labs", "jobs"}) {
    make_private_folder(term / folder);
    close_to_others(term / folder);
  }
  write_blank_sheets(term / "staff", {"roster.csv", "policy.csv"});
}

}  // namespace gpulab::classroom

#include "classroom/returned_file.hpp"

#include "submission/names.hpp"
#include "support/archive.hpp"
#include "support/errors.hpp"

namespace gpulab::classroom {
namespace {

std::optional<Packing> packing_of(const fs::path& file) {
  const std::string name = lower_case(file.filename());
  if (name.ends_with(".zip")) return Packing::zip;
  if (name.ends_with(".tar")) return Packing::tar;
  if (name.ends_with(".gz") || name.ends_with(".tgz")) return Packing::tar_gz;
  return std::nullopt;
}

bool is_text(const fs::path& file) {
  return submission::is_source(file) || submission::has_extension(file, {".txt", ".md"});
}

}  // namespace

bool can_carry_feedback(const fs::path& attachment) {
  return packing_of(attachment) || is_text(attachment);
}

std::optional<std::string> text_feedback_file_of(const Row& row) {
  if (row.feedback_prefix.empty() || !is_text(row.attachment)) return std::nullopt;
  return fs::path(row.feedback).replace_extension(".txt");
}

std::optional<ReturnedFile> returned_file_for_canvas(const Row& row, const std::string& user) {
  if (!can_carry_feedback(row.attachment)) return std::nullopt;
  // Canvas takes the first two numbers of a name for the user and the attachment, so a group's
  // name, which may hold a number, is left out.
  const std::size_t start = row.attachment.find("_" + user + "_");
  if (start == std::string::npos) return std::nullopt;
  return ReturnedFile{"feedback" + row.attachment.substr(start),
                      text_feedback_file_of(row).value_or(row.feedback)};
}

std::string content_of(const ReturnedFile& returned, const fs::path& class_folder) {
  const fs::path file = class_folder / returned.file;
  if (!fs::exists(file))
    throw UsageError(file.string() + " is missing. Run `gpulab batch` again first.");
  std::string content = read_file(file);
  if (const auto packing = packing_of(returned.name))
    return to_archive({{"feedback.html", content}}, *packing);
  if (!submission::is_source(returned.name)) return content;
  std::string comments;
  for (const std::string& line : lines_of(content)) comments += "// " + line + "\n";
  return comments;
}

}  // namespace gpulab::classroom

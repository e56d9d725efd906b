#include "server/uploads.hpp"

#include <fmt/format.h>

#include <charconv>

#include "support/archive.hpp"
#include "support/display.hpp"

namespace gpulab::server {
namespace {

void require_plain_path(const std::string& name) {
  const fs::path path(name);
  const bool is_plain = name.size() <= 200 && path.has_filename() && path.is_relative() &&
                        path.lexically_normal().native() == name && *path.begin() != ".." &&
                        name != "." && printable(name) == name &&
                        name.find_first_of("\\\t\n") == std::string::npos;
  if (!is_plain) {
    throw HttpError(400,
                    fmt::format("\"{:.200}\" cannot be a file's name. Use a plain one, such as "
                                "solution.cu.",
                                printable(name)));
  }
}

FileSet files_in(const std::vector<FormPart>& form) {
  FileSet files;
  for (const FormPart& part : form) {
    if (part.file.empty()) continue;
    const std::string name = fs::path(part.file).lexically_normal();
    require_plain_path(name);
    if (!files.emplace(name, part.content).second)
      throw HttpError(400, fmt::format("Two files have the name {}. Send only one.", name));
  }
  return files;
}

// Reading the work passes over the files that are not source. But a write-up must be whole too.
void require_whole(std::string_view archive) try {
  ArchiveReader reader = ArchiveReader::of_bytes(archive);
  std::uint64_t bytes_left = 4 * most_upload_bytes;
  for (std::size_t count = 0; reader.next(); ++count) {
    const std::optional<std::string> content = reader.content(bytes_left);
    if (!content || count == submission::most_entries) {
      throw HttpError(413,
                      fmt::format("The archive unpacks to more than {}, or {} files. Leave out "
                                  "data files and build products.",
                                  in_bytes(4 * most_upload_bytes), submission::most_entries));
    }
    bytes_left -= content->size();
  }
} catch (const BadArchive& error) {
  throw HttpError(400, fmt::format("The archive {}. Send a zip or tar archive of your work, or a "
                                   "form of files.",
                                   printable(error.what())));
}

std::optional<double> number_in(const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

bool is_within_value(const std::string& value, const course::Shape& other,
                     const std::string& name) {
  const auto found = other.values().find(name);
  if (found == other.values().end()) return false;
  const auto number = number_in(value);
  const auto most = number_in(found->second);
  return value == found->second || (number && most && *number >= 0 && *number <= *most);
}

}  // namespace

Upload read_upload(std::string_view body, const std::optional<std::vector<FormPart>>& form,
                   const course::FileRules& rules) {
  const FileSet files = form ? files_in(*form) : FileSet{};
  if (body.empty() || (form && files.empty()))
    throw HttpError(400, "The upload is empty. Send your source files, or an archive of them.");
  Upload upload{form ? to_archive(files) : std::string(body)};
  if (!form) require_whole(body);
  upload.extension = upload.archive.starts_with("PK")         ? ".zip"
                     : upload.archive.starts_with("\x1f\x8b") ? ".tar.gz"
                                                              : ".tar";
  const Descriptor file = memory_file(upload.archive);
  upload.work = submission::read_parts(
      ".", {{"upload" + upload.extension, fmt::format("/proc/self/fd/{}", file.get())}}, rules);
  if (upload.work.problem)
    throw HttpError(400, *upload.work.problem + " Put that right, and send your work again.");
  return upload;
}

DraftChange read_draft_change(std::string_view body) {
  // Nothing lies deeper than a file's content. The limit keeps a copy of the value from recursing.
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 2) throw HttpError(400, "The draft is damaged. Reload the page.");
    return true;
  };
  DraftChange change;
  try {
    const Json json = Json::parse(body, is_shallow);
    const auto intent = from_name<DraftChange::Intent>(json.at("intent").get<std::string>());
    if (!intent || !json.at("base").is_number_integer())
      throw HttpError(400, "The draft is damaged. Reload the page.");
    change = {*intent, json.at("base"), json.at("files")};
  } catch (const Json::exception&) {
    throw HttpError(400, "The draft is damaged. Reload the page.");
  }
  std::size_t bytes = 0;
  for (const auto& [name, content] : change.files) {
    require_plain_path(name);
    bytes += content.size();
  }
  if (change.files.size() > submission::most_source_files ||
      bytes > submission::most_source_bytes) {
    throw HttpError(
        413, fmt::format("A draft can have {} files and {}. Remove some files.",
                         submission::most_source_files, in_bytes(submission::most_source_bytes)));
  }
  return change;
}

std::vector<course::Shape> public_shapes(const course::Assignment& lab) {
  std::vector<course::Shape> shapes;
  const auto add = [&](const course::Shape& shape) {
    if (std::ranges::count(shapes, shape) == 0) shapes.push_back(shape);
  };
  if (lab.picture) add(lab.picture->drawn.shape);
  for (const course::Case& one : lab.cases) {
    if (!one.secret) add(one.shape);
  }
  for (const course::TimedCase& one : lab.timed_cases) add(one.timed.shape);
  return shapes;
}

course::Shape read_case_to_run(std::string_view text, const std::vector<course::Shape>& allowed) {
  const auto refusal = [&](const std::string& why) {
    return HttpError(400, fmt::format("That test case cannot be run: {}. Choose a public one, such "
                                      "as {}, or make its numbers smaller.",
                                      printable(why), allowed.empty() ? "" : allowed[0].text()));
  };
  if (text.size() > 500) throw refusal("it is too long");
  course::Shape shape;
  try {
    shape = course::Shape(text);
  } catch (const std::invalid_argument& error) {
    throw refusal(error.what());
  }
  // A parameter that is left out could have a larger default, so none may be.
  const auto is_within_case = [&](const course::Shape& base) {
    return std::ranges::all_of(
               base.values(),
               [&](const auto& one) { return shape.values().contains(one.first); }) &&
           std::ranges::all_of(shape.values(), [&](const auto& one) {
             const auto fits = [&](const course::Shape& other) {
               return is_within_value(one.second, other, one.first);
             };
             return number_in(one.second) ? fits(base) : std::ranges::any_of(allowed, fits);
           });
  };
  if (std::ranges::none_of(allowed, is_within_case))
    throw refusal("no public or timed case has those parameters and is as large");
  return shape;
}

}  // namespace gpulab::server

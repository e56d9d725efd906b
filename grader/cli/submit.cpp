// gpulab submit [DIR] [--to PLACE]
#include <fmt/format.h>

#include <algorithm>

#include "classroom/drop_box.hpp"
#include "cli/public_check.hpp"
#include "cli/remote.hpp"
#include "submission/names.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::cli {
namespace {

// The write-up: documents at the top of the folder that are not the lab's own, and what is asked
// for.
std::vector<fs::path> documents_of(const Invocation& invocation, const fs::path& folder,
                                   const FileSet& provided) {
  std::vector<fs::path> documents;
  for (const fs::path file : invocation.values_of("with")) {
    if (!fs::is_regular_file(file) || submission::is_source(file)) {
      throw UsageError(fmt::format(
          "--with: {} is {}.", file.string(),
          fs::is_regular_file(file) ? "source, which belongs in the lab's folder" : "not a file"));
    }
    documents.push_back(file);
  }
  if (!fs::is_directory(folder)) return documents;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (fs::is_regular_file(file) &&
        submission::has_extension(file, {".pdf", ".md", ".docx", ".odt"}) &&
        !submission::is_junk(file.filename()) && !submission::is_provided(file, provided)) {
      documents.push_back(file);
    }
  }
  return documents;
}

// Files that are not graded but may hold the work, such as a notebook. They are handed in too, so
// that a person can decide the mark. A .tar.gz is what an earlier `submit` wrote.
std::vector<fs::path> unread_files_of(const submission::Submission& sources) {
  std::vector<fs::path> files;
  const auto consider = [&](const fs::path& file) {
    const std::string name = printable(file.filename().string());
    if (std::ranges::count(sources.unread, name) > 0 && !name.ends_with(".tar.gz") &&
        fs::is_regular_file(file))
      files.push_back(file);
  };
  consider(sources.path);
  if (sources.unread.empty() || !fs::is_directory(sources.path)) return files;
  for (fs::recursive_directory_iterator entry(sources.path), end; entry != end; ++entry) {
    if (submission::is_junk(entry->path().filename()))
      entry.disable_recursion_pending();
    else
      consider(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

FileSet files_to_send(const submission::Submission& sources, std::vector<fs::path> documents) {
  constexpr std::uint64_t most_bytes =
      submission::most_archive_bytes - (2 * submission::most_source_bytes);
  if (sources.problem) throw UsageError(*sources.problem + " Nothing was submitted.");
  FileSet files = sources.files;
  std::ranges::copy(unread_files_of(sources), std::back_inserter(documents));
  std::uint64_t bytes = 0;
  for (const fs::path& file : documents) {
    bytes += fs::file_size(file);
    if (bytes > most_bytes) {
      throw UsageError(
          fmt::format("With {}, the documents are larger than {}. Nothing was submitted.",
                      file.string(), in_bytes(most_bytes)));
    }
    files.emplace(file.filename(), read_file(file));
  }
  return files;
}

// Whatever goes wrong here, the work has been handed in.
void run_public_checks(const Invocation& invocation, const course::Course& course,
                       const OwnWork& work, const submission::Submission& sources) try {
  check_own_work(invocation, course, work, sources);
} catch (const std::exception& error) {
  invocation.print(fmt::format("The checks could not run: {}\n", printable(error.what())));
}

Exit submit_to_server(const Invocation& invocation, const std::string& url) {
  const fs::path folder = own_folder_of(invocation);
  const RemoteServer server(invocation, url, folder);
  const FileSet files =
      files_to_send(sources_for_server(folder), documents_of(invocation, folder, {}));
  const std::string archive = to_archive(files);
  if (const auto copy = invocation.option("out")) replace_file(*copy, archive);
  const model::Json receipt = server.send("submissions", archive);
  const std::string outcome = printable(fmt::format(
      "Submitted: {}, to {}\nJob:       {}\nSHA-256:   {}\n", receipt.value("received", ""), url,
      receipt.value("job", ""), receipt.value("sha256", "")));
  invocation.print(outcome + "\n");
  try {
    (void)server.wait_for(receipt.at("job"), files);
  } catch (const std::exception& error) {
    invocation.print(fmt::format("The checks could not be shown: {}\n", printable(error.what())));
  }
  invocation.print("\n" + outcome);
  return Exit::done;
}

}  // namespace

Exit submit(const Invocation& invocation) {
  if (const auto place = invocation.option("to"); place && is_url(*place))
    return submit_to_server(invocation, *place);
  const course::Course course = course_of_own_work(invocation);
  const OwnWork work = own_work(invocation, course);
  const std::string& id = work.assignment.id;
  const submission::Submission sources =
      submission::read_submission(work.folder, work.assignment.file_rules());
  const FileSet files = files_to_send(
      sources, documents_of(invocation, work.folder, work.assignment.read_student_files()));
  const std::string archive = to_archive(files);

  const fs::path beside = fs::is_directory(work.folder) ? work.folder : work.folder.parent_path();
  const fs::path file = invocation.option("out").value_or(
      (beside / fmt::format("{}-{}.tar.gz", id, classroom::own_login())).lexically_normal());
  if (fs::is_directory(file))
    throw UsageError("--out: " + file.string() + " is a folder. Name a file.");
  std::string contents;
  for (const auto& [name, content] : files)
    contents += fmt::format("  {:>10}  {}\n", in_bytes(content.size()), name);
  replace_file(file, archive);
  std::string outcome =
      fmt::format("Archive:   {}\nSHA-256:   {}\n", file.string(), digest(archive));

  // Delivery comes before the checks, which could take a student past the deadline.
  if (const auto box = invocation.option("to")) {
    const classroom::Receipt receipt = classroom::deliver(*box, id, archive);
    outcome += fmt::format("Delivered: {}, by {}\nAs:        {}\n",
                           classroom::Calendar().write(receipt.time), classroom::own_login(),
                           fs::absolute(receipt.file).string());
    const fs::path kept = file.parent_path() / (id + "-receipts.txt");
    replace_private_file(kept,
                         (fs::exists(kept) ? read_file(kept) + "\n" : "") + outcome + contents);
    outcome += fmt::format("Receipt:   {}\n", kept.string());
  } else {
    outcome += "Nothing has been sent. Upload that archive, or e-mail it, as your course asks.\n";
  }
  invocation.print(
      printable(fmt::format("{} {}:\n{}\n", invocation.option("to") ? "Delivered" : "Packed",
                            counted(files.size(), "file"), contents)));
  run_public_checks(invocation, course, work, sources);
  invocation.print("\n" + printable(outcome));
  return Exit::done;
}

}  // namespace gpulab::cli

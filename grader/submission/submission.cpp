#include "submission/submission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "protocol/wire.hpp"
#include "submission/gatherer.hpp"
#include "submission/names.hpp"
#include "submission/tokens.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"
#include "support/unicode.hpp"

namespace gpulab::submission {
namespace {

bool is_among(const fs::path& file, const std::vector<std::string>& names) {
  return std::ranges::count(names, file.filename().string()) > 0;
}

// With no comments and no spaces.
std::string bare_code(std::string_view source) {
  std::string code;
  for (const Token& token : tokens_of(source)) code += token.spelling;
  return code;
}

bool defines_setup(const std::string& source) {
  std::string code;
  for (const Token& token : tokens_of(source)) code += fmt::format(" {}", token.spelling);
  return contains(code, " int setup ( ) {") || contains(code, " int setup ( void ) {");
}

}  // namespace

std::string Submission::hash() const { return digest(protocol::encode(files)); }

bool has_same_code(const FileSet& files, const FileSet& others) {
  std::set<std::string> known;
  for (const auto& [name, content] : others)
    known.insert(bare_code(without_byte_order_mark(content)));
  return std::ranges::all_of(files, [&](const auto& file) {
    return !is_source(file.first) ||
           known.contains(bare_code(without_byte_order_mark(file.second)));
  });
}

Submission clean_submission(const fs::path& path, FileSet files, const course::FileRules& rules) {
  const FileSet& provided = rules.provided;
  std::erase_if(files, [&](const auto& file) { return !is_taken(file.first, rules); });
  for (auto& [name, content] : files) content = without_byte_order_mark(std::move(content));
  files = with_names_restored(files, provided);

  // A file with the name of one of the course's programs is the student's work in two cases: it is
  // their only program, or they have put the lab's functions in it.
  const bool has_own_program = std::ranges::any_of(files, [&](const auto& file) {
    return is_program(file.first) && !is_provided(file.first, provided);
  });
  std::vector<std::string> unread;
  std::erase_if(files, [&](const auto& file) {
    if (!is_provided(file.first, provided)) return false;
    const bool is_edited =
        !has_same_code({file}, provided) && !has_same_code({file}, rules.replacements);
    if (is_program(file.first) && (!has_own_program || (is_edited && defines_setup(file.second))))
      return false;
    if (is_edited)
      unread.push_back(printable(fs::path(file.first).filename().string()) +
                       " (the course's copy is used)");
    return true;
  });

  Submission submission{.path = path,
                        .files = with_quoted_names_respelled(
                            without_wrapping_folders(without_copies(std::move(files))), provided),
                        .unread = std::move(unread)};
  if (std::ranges::none_of(submission.files,
                           [](const auto& file) { return is_program(file.first); })) {
    submission.problem = "There is no .cu or .cpp file to build.";
    // Code that is all in headers, or in kernel files, is work too.
    submission.unreadable = !submission.files.empty() || !submission.unread.empty();
  }
  for (const auto& [name, content] : submission.files) {
    if (!is_program(name) || !contains(content, std::string_view("\0", 1))) continue;
    submission.problem = fmt::format(
        "{} is not text: it is a binary file, or was saved as UTF-16 with no byte-order mark.",
        printable(name));
    submission.unreadable = true;
  }
  return submission;
}

Submission read_submission(const fs::path& path, const course::FileRules& rules) {
  const std::string shown = printable(path.string());
  if (!fs::exists(path)) return {path, {}, shown + " does not exist.", true};
  const bool is_folder = fs::is_directory(path);
  if (is_folder && fs::is_empty(path)) return {path, {}, "The folder " + shown + " is empty."};
  return read_parts(path, {{is_folder ? "" : path.filename(), path}}, rules);
}

Submission read_parts(const fs::path& path, const Parts& parts, const course::FileRules& rules) {
  Gathered gathered = gather(parts, rules);
  if (gathered.refusal) return {path, {}, gathered.refusal, true};

  Submission submission =
      clean_submission(path, without_courses(gathered.files, gathered.courses), rules);
  submission.unread.insert(submission.unread.end(), gathered.unread.begin(), gathered.unread.end());
  std::ranges::sort(submission.unread);
  submission.unreadable |= submission.problem && !submission.unread.empty();
  if (std::vector<std::string>& others = gathered.passed_over;
      submission.problem && submission.files.empty() && !others.empty()) {
    std::ranges::sort(others, {}, [&](const std::string& one) {
      return std::pair(std::ranges::count(submission.unread, one) == 0, one);
    });
    submission.unreadable |= std::ranges::any_of(
        others, [](const std::string& one) { return has_extension(one, {".html"}); });
    others.resize(std::min<std::size_t>(others.size(), 5));
    *submission.problem +=
        printable(fmt::format(" These are not source files: {}.", fmt::join(others, ", ")));
  }
  return submission;
}

std::vector<const course::Backend*> detect_backends(const FileSet& files,
                                                    const std::vector<course::Backend>& backends) {
  // A header or kernel file that nothing includes may be left over from another back end.
  FileSet used = files;
  std::erase_if(used, [included = included_names(files)](const auto& file) {
    return !is_program(file.first) && !is_among(file.first, included);
  });
  std::set<std::string> solution_extensions;
  for (auto& [name, content] : used) {
    content = bare_code(content);
    if (is_program(name) && lower_case(fs::path(name).stem()) == "solution") {
      solution_extensions.insert(lower_case(fs::path(name).extension()));
    }
  }

  std::vector<const course::Backend*> detected;
  for (const course::Backend& backend : backends) {
    const auto gives_it_away = [&](const auto& file) {
      const auto holds = [&](const std::string& text) {
        return contains(file.second, bare_code(text));
      };
      return has_extension(file.first, backend.detect_extensions) ||
             std::ranges::any_of(backend.detect_texts, holds);
    };
    if (std::ranges::any_of(used, gives_it_away)) detected.push_back(&backend);
  }
  // Beside a solution.cu, a solution.cpp is a second solution.
  if (detected.size() >= std::max<std::size_t>(solution_extensions.size(), 1)) return detected;
  for (const course::Backend& backend : backends) {
    if (backend.fallback) detected.push_back(&backend);
  }
  return detected;
}

std::vector<std::string> included_paths(const std::string& source) {
  std::vector<std::string> paths;
  for (const std::string& line : lines_of(source)) {
    const std::string_view rest = trim(line);
    if (!rest.starts_with('#') || !trim(rest.substr(1)).starts_with("include")) continue;
    if (const auto parts = split(rest, "\"<>"); parts.size() > 1) paths.push_back(parts[1]);
  }
  return paths;
}

std::vector<std::string> included_names(const FileSet& files) {
  std::vector<std::string> names;
  for (const auto& [name, content] : files) {
    for (const fs::path path : included_paths(content)) names.push_back(path.filename());
  }
  return names;
}

std::vector<std::string> translation_units(const FileSet& files,
                                           const std::vector<std::string>& extensions) {
  const std::vector<std::string> included = included_names(files);
  std::vector<std::string> units;
  for (const auto& [name, content] : files) {
    if (has_extension(name, extensions) && !is_among(name, included)) units.push_back(name);
  }
  return units;
}

std::vector<std::string> rival_solutions(const FileSet& files,
                                         const std::vector<std::string>& extensions) {
  std::vector<std::string> units = translation_units(files, extensions);
  std::erase_if(units, [&](const std::string& unit) { return !defines_setup(files.at(unit)); });
  return units.size() > 1 ? units : std::vector<std::string>{};
}

Submission read_reference(const course::Reference& reference,
                          const course::Assignment& assignment) {
  Submission read = read_submission(reference.folder, assignment.file_rules());
  read.files = assignment.variant.apply(std::move(read.files));
  return read;
}

Submission read_mistake(const course::KnownMistake& mistake, const course::FileRules& rules) {
  if (mistake.patched_reference) return clean_submission(mistake.folder, mistake.files(), rules);
  Submission read = read_submission(mistake.folder, rules);
  read.files = mistake.variant.apply(std::move(read.files));
  return read;
}

}  // namespace gpulab::submission

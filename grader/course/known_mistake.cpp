#include "course/known_mistake.hpp"

#include <fmt/format.h>

#include "support/command.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulab::course {
namespace {

constexpr const char* patch_file = "mistake.patch";

Expectation read_expectation(const Element& root) {
  (void)root.choice("status", "graded not_built needs_review", "graded");
  Expectation expected{.status = root.one_of<Status>("status", "graded"),
                       .timed = !root.has("timed") || root.flag("timed")};
  if (root.has("only-on")) expected.only_on = root.one_of<DeviceKind>("only-on");
  for (const Element& finding : root.all("finding")) {
    expected.findings.push_back({finding.allow("code at says optional").identifier("code"),
                                 finding.text("at", ""), finding.text("says", ""),
                                 finding.flag("optional")});
  }
  for (const Element& score : root.all("score")) {
    const double least = score.allow("of min max").number("min", {0, 1e4});
    const Range range{least, score.number("max", {least, 1e4})};
    if (score.choice("of", "total correctness error_handling safety performance", "total") == 0) {
      expected.total = range;
    } else {
      expected.section_scores[score.one_of<Stage>("of")] = range;
    }
  }
  if (expected.status != Status::needs_review && !expected.total) {
    root.reject("no total score is expected", R"(add <score min="…" max="…"/>)");
  }
  return expected;
}

KnownMistake load_mistake(const fs::path& folder, const Assignment& assignment) {
  if (!fs::exists(folder / "expect.xml")) {
    throw UsageError(fmt::format(
        "{} has no expect.xml. Add one that says what the grader must find.", folder.string()));
  }
  const Element root = Element::load(folder / "expect.xml", "expect");
  root.allow("backend reference status timed only-on", "finding score");
  KnownMistake mistake{.folder = folder,
                       .backend = root.identifier("backend"),
                       .expected = read_expectation(root),
                       .variant = assignment.variant};
  for (Expectation::Finding& finding : mistake.expected.findings) {
    finding.at = assignment.variant.apply("solution.cpp", finding.at);
    finding.says = assignment.variant.apply("expect.xml", finding.says);
  }
  if (!root.has("reference") && !fs::exists(folder / patch_file)) return mistake;

  (void)root.existing(folder, patch_file);
  // `verify` reports a mistake for a back end that the lab does not accept.
  if (const ReferenceSet* set = assignment.reference_set(mistake.backend)) {
    std::string names;
    for (const Reference& reference : set->references) names += reference.name + " ";
    mistake.patched_reference = set->references.at(root.choice("reference", names)).folder;
  }
  return mistake;
}

}  // namespace

FileSet KnownMistake::files() const {
  if (!patched_reference) return variant.apply(read_folder(folder));
  const TemporaryFolder copy;
  for (const auto& [name, content] : read_folder(*patched_reference)) {
    write_file(copy.path() / name, replace_all(content, "\r\n", "\n"));
  }
  // An editor may have saved the patch with Windows line ends, or without its last line end.
  const TemporaryFolder scratch;
  write_file(
      scratch.path() / patch_file,
      fmt::format(
          "{}\n",
          fmt::join(lines_of(without_byte_order_mark(read_file(folder / patch_file))), "\n")));
  const CommandOutput patched = run_command(
      {"patch", "--force", "--no-backup-if-mismatch", "--ignore-whitespace", "--strip=1",
       "--directory=" + copy.path().string(), "--input=" + (scratch.path() / patch_file).string()});
  if (!patched.succeeded) {
    throw UsageError(fmt::format(
        "{} does not apply to {}:\n{}\n  To fix it: make the mistake in a copy of that folder, and "
        "save `diff -u FOLDER COPY` as the patch, from the folder above the two.",
        (folder / patch_file).string(), patched_reference->string(), excerpt(patched.output, 4)));
  }
  return variant.apply(read_folder(copy.path()));
}

std::vector<KnownMistake> known_mistakes(const Assignment& assignment) {
  std::vector<KnownMistake> found;
  const fs::path parent = assignment.course_root() / "reference" / assignment.id / "mistakes";
  if (!fs::is_directory(parent)) return found;
  for (const fs::path& folder : folders_with(parent, "."))
    found.push_back(load_mistake(folder, assignment));
  return found;
}

}  // namespace gpulab::course

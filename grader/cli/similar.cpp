// gpulab similar DIR
#include <fmt/format.h>

#include "classroom/class_marks.hpp"
#include "classroom/intake.hpp"
#include "classroom/sheet.hpp"
#include "classroom/similar_page.hpp"
#include "cli/invocation.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

using classroom::Work;

// From a class's folder, or from anything that `batch` takes. Of each student, the work that counts
// or the last.
std::vector<Work> works_in(const fs::path& place,
                           const std::optional<course::Assignment>& assignment) {
  std::vector<Work> works;
  if (classroom::has_class_marks(place)) {
    const jobs::Store store(place);
    for (const classroom::Row& row : classroom::read_class_marks(place).rows) {
      if (row.attempts == 0) continue;
      works.push_back({.name = row.student,
                       .team = classroom::as_label(row.team),
                       .files = store.submission(row.key.submission).files});
    }
    return works;
  }
  const TemporaryFolder scratch;
  const course::Assignment lab = assignment.value_or(course::Assignment{});
  fs::create_directory(scratch.path() / "unpacked");
  std::map<std::string, FileSet> by_student;
  for (const classroom::Entry& entry :
       classroom::take_in({place, scratch.path() / "unpacked", scratch.path() / "collected"},
                          lab.id, {})
           .entries) {
    by_student[entry.id] = classroom::read_entry(entry, lab).files;
  }
  for (auto& [student, files] : by_student)
    works.push_back({.name = student, .files = std::move(files)});
  return works;
}

// The one whose header most of the work includes.
std::string lab_of(const course::Course& course, const fs::path& place) {
  std::map<std::string, int> votes;
  for (const Work& work : works_in(place, {})) {
    if (const auto id = assignment_of(course, work.files)) ++votes[*id];
  }
  if (votes.empty())
    throw UsageError("The files do not show which lab this is. Add --assignment ID.");
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

}  // namespace

Exit similar(const Invocation& invocation) {
  const fs::path place = invocation.arguments()[0];
  const auto class_marks = classroom::has_class_marks(place)
                               ? std::optional(classroom::read_class_marks(place))
                               : std::nullopt;
  const course::Course course = invocation.course(class_marks ? class_marks->course : "");
  const auto named = invocation.option("assignment");
  const course::Assignment assignment = course.assignment(
      named ? *named : (class_marks ? class_marks->assignment : lab_of(course, place)));

  std::vector<Work> works = works_in(place, assignment);
  const std::size_t students = works.size();
  for (const std::string& term : invocation.values_of("earlier")) {
    for (Work& work : works_in(term, assignment)) {
      works.push_back({.kind = Work::Kind::earlier,
                       .name = fs::path(term) / work.name,
                       .files = std::move(work.files)});
    }
  }
  std::ranges::move(classroom::references_of(course, assignment), std::back_inserter(works));
  const std::vector<classroom::Match> matches = classroom::rank_matches(
      works, {course, assignment},
      std::min<std::uint64_t>(invocation.count("pairs").value_or(100), 10000));

  const fs::path page =
      invocation.option("html").value_or(class_marks ? place / "similar.html" : "similar.html");
  if (const auto file = invocation.option("json")) write_file(*file, to_json(works, matches));
  write_file(page, to_similar_page(assignment.title, works, matches));
  if (!invocation.option("html")) close_to_others(page);  // It shows the students' work.
  std::string lines;
  for (const classroom::Match& match : matches) {
    lines += fmt::format("{:4.0f}%  {}  and  {}\n", 100 * match.similarity,
                         title_of(works[match.one]), title_of(works[match.other]));
  }
  invocation.print(
      fmt::format("{}: the most similar pairs among the work of {}\n{}\nSide by side: {}\n",
                  assignment.title, counted(students, "student"),
                  lines.empty() ? "  None shares more than a fifth." : excerpt(lines, 20),
                  printable(page.string())));
  return Exit::done;
}

}  // namespace gpulab::cli

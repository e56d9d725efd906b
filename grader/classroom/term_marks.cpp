#include "classroom/term_marks.hpp"

#include <fmt/format.h>

#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::classroom {
namespace {

bool has_work(const Row* row) { return row != nullptr && row->status != missing_status; }

std::optional<double> percent_of_firm(const Row& row) {
  if (!row.firm_score || row.firm_max_score == 0) return std::nullopt;
  return 100 * *row.firm_score / row.firm_max_score;
}

void add_up_row(TermRow& student, const std::vector<TermLab>& labs) {
  double weighted = 0;
  double weights = 0;
  bool is_whole = true;
  for (std::size_t i = 0; i < labs.size(); ++i) {
    const double weight = labs[i].policy.weight;
    weights += weight;
    const Row* row = student.labs[i];
    if (!has_work(row)) continue;
    student.slip_days_used += row->slip_days;
    const std::optional<double> percent = percent_of_firm(*row);
    is_whole &= percent.has_value() || weight == 0;
    weighted += weight * percent.value_or(0);
  }
  if (is_whole && weights > 0) student.total = model::to_hundredths(weighted / weights);
}

std::vector<std::string> notes_on(const TermLab& lab) {
  const ClassMarks& marks = *lab.marks;
  std::vector<std::string> notes;
  const auto waiting = std::ranges::count_if(
      marks.rows, [](const Row& row) { return has_work(&row) && !percent_of_firm(row); });
  if (waiting > 0) {
    notes.push_back(fmt::format("{}: no mark yet, and so no total, for {}.", marks.assignment,
                                counted(static_cast<std::size_t>(waiting), "student")));
  }
  if (!marks.unknown.empty()) {
    notes.push_back(fmt::format(
        "{}: this work matches nobody on the roster, so its owners count as missing: {}.",
        marks.assignment, fmt::join(marks.unknown, ", ")));
  }
  const bool is_due = marks.last_deadline > time_now().time_since_epoch().count();
  if (is_due && std::ranges::count(marks.rows, missing_status, &Row::status) > 0) {
    notes.push_back(marks.assignment +
                    ": work is still due. Until it comes, it counts as 0 in the totals.");
  }
  return notes;
}

// Moodle's gradebook export has no maxima, and its import asks which column is which.
Export term_sheet_for_moodle(const TermMarks& term) {
  std::vector<std::string> headings{"Student", "Email address", "Full name"};
  for (const TermLab& lab : term.labs) {
    headings.push_back(lab.policy.gradebook_column.value_or(
        fmt::format("{} (out of {:g})", lab.marks->title, lab.marks->rows.at(0).max_score)));
  }
  Export done{.sheet = csv_line(headings)};
  const bool has_roster = std::ranges::any_of(term.rows, &TermRow::is_listed);
  for (const TermRow& student : term.rows) {
    if (has_roster && !student.is_listed) continue;
    std::vector<std::string> cells{student.student, student.email, student.name};
    for (const Row* row : student.labs) {
      const auto percent = has_work(row) ? percent_of_firm(*row) : std::nullopt;
      cells.push_back(percent ? marks_text(model::to_hundredths(*percent * row->max_score / 100))
                              : "");
      if (percent) ++done.filled;
    }
    done.sheet += csv_line(cells);
  }
  done.notes.emplace_back(
      "In Moodle's Grades, Import, map the students by e-mail address, and each lab to a grade "
      "item with the same maximum. An empty cell clears the grade that Moodle has.");
  return done;
}

}  // namespace

TermMarks add_up_term(const Roster& roster, std::vector<TermLab> labs) {
  TermMarks term{std::move(labs)};
  std::map<std::string, TermRow> students;
  for (const Person& person : roster.people())
    students[as_alias(person.id)] = {printable(person.id), printable(person.name), person.email,
                                     true};
  for (std::size_t i = 0; i < term.labs.size(); ++i) {
    const ClassMarks& marks = *term.labs[i].marks;
    for (const Row& row : marks.rows) {
      TermRow& student =
          students.try_emplace(as_alias(row.student), TermRow{row.student, row.name, row.email})
              .first->second;
      if (!student.is_listed && comparable_name(student.name) != comparable_name(row.name) &&
          !may_be_same_person(student.name, row.name)) {
        throw UsageError(fmt::format(
            "The id {} is {} in {}, but {} in another lab. List the class, with their e-mail "
            "addresses, in the term's staff/roster.csv.",
            row.student, row.name, marks.assignment, student.name));
      }
      student.labs.resize(term.labs.size());
      student.labs[i] = &row;
    }
    std::ranges::move(notes_on(term.labs[i]), std::back_inserter(term.notes));
  }
  for (auto& [alias, student] : students) {
    student.labs.resize(term.labs.size());
    add_up_row(student, term.labs);
    term.rows.push_back(std::move(student));
  }
  return term;
}

std::string to_gradebook(const TermMarks& term) {
  std::vector<std::string> headings{"student"};
  for (const TermLab& lab : term.labs) headings.push_back(lab.marks->assignment);
  headings.insert(headings.end(), {"slip_days_used", "total"});
  std::string text = csv_line(headings);
  for (const TermRow& student : term.rows) {
    std::vector<std::string> cells{student.student};
    for (const Row* row : student.labs)
      cells.push_back(row != nullptr ? marks_text(row->firm_score) : "");
    cells.insert(cells.end(), {std::to_string(student.slip_days_used), marks_text(student.total)});
    text += csv_line(cells);
  }
  return text;
}

Export fill_in_term(const TermMarks& term, Platform platform, const fs::path& sheet) {
  if (platform == Platform::moodle) return term_sheet_for_moodle(term);
  std::vector<LabColumn> columns;
  columns.reserve(term.labs.size());
  for (const TermLab& lab : term.labs)
    columns.push_back({lab.marks.get(), lab.policy.gradebook_column});
  return fill_in_labs(columns, {platform, sheet});
}

}  // namespace gpulab::classroom

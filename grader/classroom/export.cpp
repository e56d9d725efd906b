#include "classroom/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "classroom/roster.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::classroom {
namespace {

using Rows = std::vector<const Row*>;

// Finds the class's row for each student of a platform's sheet.
class Matcher {
 public:
  Matcher(const ClassMarks& class_marks, const GradeSheet& grades, Platform platform)
      : grades_(&grades), platform_(platform) {
    std::set<std::string> groups;
    for (const SheetStudent& student : grades.students) {
      ++namesakes_[comparable_name(student.name)];
      for (const std::string& group : student.possible_groups)
        groups.insert(comparable_name(group));
    }
    groups.erase("");
    for (const Row& row : class_marks.rows) {
      // With no roster, a Moodle group's work has one row, whose id is the group's number.
      if (is_from_download(row) && groups.contains(comparable_name(row.name)) &&
          !namesakes_.contains(comparable_name(row.name))) {
        by_group_[comparable_name(row.name)].push_back(&row);
        continue;
      }
      for (const std::string& alias : row.aliases) by_id_[alias].push_back(&row);
      if (is_from_download(row) && row.aliases.size() == 1)
        by_name_[comparable_name(row.name)].push_back(&row);
    }
  }

  [[nodiscard]] const Row* row_of_group(const SheetStudent& student) const {
    for (const std::string& group : student.possible_groups) {
      if (const Row* row = only_one(found_in(by_group_, comparable_name(group)), student))
        return row;
    }
    return nullptr;
  }

  [[nodiscard]] const Row* own_row(const SheetStudent& student) const {
    if (const Row* row = only_one(best_by_ids(student), student)) return row;
    for (const std::string& id : student.other_ids) {
      const Rows rows = found_in(by_id_, as_alias(id.substr(0, id.find('@'))));
      if (contains(id, "@") && rows.size() == 1) return rows[0];
    }
    // Brightspace's download and its sheet have no id in common.
    const std::string name = comparable_name(student.name);
    const Rows named = found_in(by_name_, name);
    return platform_ == Platform::brightspace && named.size() == 1 && namesakes_.at(name) == 1
               ? named[0]
               : nullptr;
  }

 private:
  using Index = std::map<std::string, Rows>;

  static bool is_from_download(const Row& row) { return !row.feedback_prefix.empty(); }

  static Rows found_in(const Index& index, const std::string& key) {
    const auto found = index.find(key);
    return found != index.end() && !key.empty() ? found->second : Rows{};
  }

  // The rows that have the most of the student's ids.
  [[nodiscard]] Rows best_by_ids(const SheetStudent& student) const {
    std::map<const Row*, int> votes;
    for (const Row* row : found_in(by_id_, as_alias(student.id))) {
      // Moodle numbers its participants from 1, so such a number may equal somebody's id by chance.
      if (platform_ != Platform::moodle || may_be_same_person(row->name, student.name))
        votes[row] += is_from_download(*row) ? 2 : 1;
    }
    for (const std::string& id : student.other_ids) {
      for (const Row* row : found_in(by_id_, as_alias(id))) {
        // If a row has only the platform's own number, a match with another kind of id is by
        // chance.
        if (!is_from_download(*row) || row->aliases.size() > 1 || !to_number(as_alias(id)))
          ++votes[row];
      }
    }
    int most = 0;
    for (const auto& [row, count] : votes) most = std::max(most, count);
    Rows best;
    for (const auto& [row, count] : votes) {
      if (count == most) best.push_back(row);
    }
    return best;
  }

  [[nodiscard]] const Row* only_one(const Rows& rows, const SheetStudent& student) const {
    if (rows.size() > 1) {
      grades_->sheet.reject(student.row,
                            fmt::format("it fits both {} and {} of the class. Use this sheet as "
                                        "roster.csv, and run `gpulab batch` again",
                                        rows[0]->student, rows[1]->student));
    }
    return rows.empty() ? nullptr : rows[0];
  }

  const GradeSheet* grades_;
  Platform platform_;
  Index by_id_;
  Index by_name_;
  Index by_group_;
  std::map<std::string, std::size_t> namesakes_;  // How many of the sheet's students have a name.
};

std::optional<ReturnedFile> returned_file_of(const Row& row, const SheetStudent& student,
                                             Platform platform) {
  if (platform == Platform::canvas) return returned_file_for_canvas(row, student.id);
  if (platform == Platform::brightspace) {
    if (row.feedback_prefix.empty()) return std::nullopt;
    return ReturnedFile{row.feedback_prefix + "feedback.html", row.feedback};
  }
  // Moodle splits the name at '_', and expects the participant's number second.
  const std::string name = replace_all(replace_all(student.name, "_", " "), "/", " ");
  return ReturnedFile{fmt::format("{}_{}_assignsubmission_file_feedback.html",
                                  name.empty() ? "Participant" : name, student.id),
                      row.feedback};
}

class Filler {
 public:
  Filler(const ClassMarks& class_marks, const ExportOptions& options, Sheet sheet)
      : class_marks_(&class_marks),
        options_(&options),
        grades_(read_grade_sheet(std::move(sheet), options.platform, class_marks, options.column)),
        done_{.column = Sheet::cell(grades_.sheet.header(), grades_.mark)} {}

  // The export has no sheet yet.
  std::pair<Export, GradeSheet> run() {
    const Matcher matcher(*class_marks_, grades_, options_->platform);
    std::map<const Row*, std::size_t> matched;
    for (const SheetStudent& student : grades_.students) {
      const Row* of_group = matcher.row_of_group(student);
      const Row* row = of_group != nullptr ? of_group : matcher.own_row(student);
      if (row == nullptr) {
        remark_on(student, "Rows that match nobody in the class, left as they are");
        continue;
      }
      if (const auto [first, is_new] = matched.emplace(row, student.row.number);
          !is_new && of_group == nullptr) {
        grades_.sheet.reject(student.row, fmt::format("it and row {} both match the student {}",
                                                      first->second, row->student));
      }
      fill(student, *row);
    }
    for (const Row& row : class_marks_->rows) {
      if (!matched.contains(&row) && row.status != missing_status)
        names_["Students who have no row in the sheet"].push_back(row.student);
    }
    add_notes();
    return {std::move(done_), std::move(grades_)};
  }

 private:
  void remark_on(const SheetStudent& student, const std::string& remark,
                 const std::string& more = {}) {
    const std::string& name = student.name;
    names_[remark].push_back((name.empty() ? Sheet::cell(student.row, 0) : name) + more);
  }

  void fill(const SheetStudent& student, const Row& row) {
    const auto score = options_->provisional ? row.score : row.firm_score;
    const double most = options_->provisional ? row.max_score : row.firm_max_score;
    const std::string before = Sheet::cell(student.row, grades_.mark);
    const bool excused = as_label(before) == "ex" || as_label(before) == "exempt";
    if (excused || !score || most == 0) {
      const std::string standing = score ? "wholly provisional" : row.status;
      remark_on(student, "Left as they are, being " + (excused ? "excused" : standing),
                to_number(before) ? ", who has " + before + " there from before" : "");
      return;
    }
    const double out_of = grades_.max_score.value_or(row.max_score);
    grades_.sheet.set(student.row, grades_.mark, model::to_hundredths(*score * out_of / most));
    grades_.rows_to_keep.insert(student.row.number);
    ++done_.filled;
    if (most != out_of) ++scaled_[{most, out_of}];
    if (row.feedback.empty()) return;
    if (options_->platform == Platform::moodle)
      comment(student,
              fmt::format("Score: {:g} / {:g}. The feedback file explains it.", *score, most));
    if (auto returned = returned_file_of(row, student, options_->platform)) {
      done_.feedback.push_back(*std::move(returned));
    } else {
      remark_on(
          student,
          "Feedback that the platform cannot take back in an archive, so send these pages yourself",
          ": " + row.feedback);
    }
  }

  // A comment of an earlier export is replaced. What a person wrote stays.
  void comment(const SheetStudent& student, const std::string& text) {
    static const std::regex earlier(
        R"(Score: [\d.]{1,12} / [\d.]{1,12}\. The feedback file explains it\.)");
    for (std::size_t i = grades_.mark + 1; i < student.row.cells.size(); ++i) {
      const std::string& cell = student.row.cells[i];
      if (std::regex_search(cell, earlier))
        grades_.sheet.set(student.row, i, std::regex_replace(cell, earlier, text));
    }
    if (!grades_.comment) return;
    const std::string before = Sheet::cell(student.row, grades_.comment);
    if (before.empty()) {
      grades_.sheet.set(student.row, *grades_.comment, text);
    } else if (!std::regex_search(before, earlier)) {
      remark_on(student,
                "A comment that a person wrote is kept, so see that it suits the new mark");
    }
  }

  void add_notes() {
    for (const auto& [remark, who] : names_)
      done_.notes.push_back(fmt::format("{} ({}): {}", remark, who.size(), fmt::join(who, "; ")));
    for (const auto& [maxima, count] : scaled_) {
      done_.notes.push_back(fmt::format("{} scaled from a maximum of {:g} to the sheet's {:g}.",
                                        counted(count, "mark"), maxima.first, maxima.second));
    }
    const std::vector<std::string> left_out = not_examined_in(*class_marks_);
    done_.notes.insert(done_.notes.end(), left_out.begin(), left_out.end());
  }

  const ClassMarks* class_marks_;
  const ExportOptions* options_;
  GradeSheet grades_;
  Export done_;
  // Students' names, by the note that applies to them.
  std::map<std::string, std::vector<std::string>> names_;
  std::map<std::pair<double, double>, std::size_t> scaled_;
};

}  // namespace

Export fill_in(const ClassMarks& class_marks, const ExportOptions& options) {
  auto [done, grades] =
      Filler(class_marks, options, open_grade_sheet(options.sheet, options.platform)).run();
  if (!grades.columns_to_keep.empty())
    grades.sheet.keep_only(grades.rows_to_keep, grades.columns_to_keep);
  done.sheet = grades.sheet.text();
  if (not_examined_in(class_marks).empty()) return done;
  done.notes.emplace_back(
      options.provisional
          ? "As --provisional asks, the marks that were not examined are counted, as estimated."
          : "Marks that were not examined are left out of both score and maximum. To count them "
            "as estimated, add --provisional.");
  return done;
}

Export fill_in_labs(const std::vector<LabColumn>& labs, ExportOptions options) {
  GradeSheet all{open_grade_sheet(options.sheet, options.platform)};
  std::map<std::size_t, std::string> labs_by_column;
  Export done;
  for (const auto& [marks, heading] : labs) {
    const std::string& lab = marks->assignment;
    const std::string setting = fmt::format("the setting `gradebook column` of the lab {}", lab);
    options.column = heading;
    try {
      auto [one, grades] = Filler(*marks, options, all.sheet).run();
      if (const auto [first, is_new] = labs_by_column.emplace(grades.mark, lab); !is_new) {
        throw UsageError(
            fmt::format("{} and {} both fit the column {}. Name another with --column.",
                        first->second, lab, one.column));
      }
      done.filled += one.filled;
      for (const std::string& note : one.notes) {
        done.notes.push_back(fmt::format("{}: {}", lab, note));
      }
      all.sheet = std::move(grades.sheet);
      all.rows_to_keep.merge(grades.rows_to_keep);
      all.columns_to_keep.merge(grades.columns_to_keep);
    } catch (const UsageError& error) {
      throw UsageError(replace_all(error.what(), "--column", setting));
    }
  }
  all.sheet.keep_only(all.rows_to_keep, all.columns_to_keep);
  done.sheet = all.sheet.text();
  return done;
}

}  // namespace gpulab::classroom

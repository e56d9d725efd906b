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

// Where a platform keeps things in its sheet.
struct Layout {
  std::size_t id = 0;
  std::size_t name = 0;
  std::vector<Sheet::Column> other_ids;
  std::size_t mark = 0;
  Sheet::Column comment;
  std::optional<double> max_score;
  std::vector<Sheet::Row> students;
};

// Canvas adds an assignment's number to its name, and takes a heading with none for a new one.
std::size_t canvas_column(Sheet& sheet, const Ledger& ledger,
                          const std::optional<std::string>& wanted) {
  static const std::regex numbered(R"((.*) \(\d+\))");
  std::vector<std::size_t> all;
  std::vector<std::size_t> fitting;
  std::vector<std::string> headings;
  for (std::size_t i = 0; i < sheet.header().cells.size(); ++i) {
    const std::string heading = as_label(Sheet::cell(sheet.header(), i)).substr(0, 300);
    std::smatch match;
    if (heading == as_label(wanted.value_or(ledger.title))) return i;
    if (!std::regex_match(heading, match, numbered)) continue;
    all.push_back(i);
    headings.push_back(Sheet::cell(sheet.header(), i));
    if (wanted ? match[1] == as_label(*wanted)
               : contains(heading, as_label(ledger.title)) ||
                     std::ranges::count(split(match.str(1), " :,.()"),
                                        as_label(ledger.assignment)) > 0) {
      fitting.push_back(i);
    }
  }
  if (fitting.size() == 1) return fitting[0];
  if (!wanted && all.size() == 1) return all[0];
  if (!all.empty()) {
    sheet.reject(sheet.header(), fmt::format("say with --column which of these is the lab's: {}",
                                             fmt::join(headings, "; ")));
  }
  const std::size_t added = sheet.header().cells.size();
  for (const Sheet::Row& row : sheet.rows()) sheet.set(row, added, "");
  sheet.set(sheet.header(), added, wanted.value_or(ledger.title));
  return added;
}

Layout canvas_layout(Sheet& sheet, const Ledger& ledger, const ExportOptions& options) {
  Layout layout{.id = sheet.required("id"),
                .name = sheet.required("student"),
                .other_ids = {sheet.column("sis login id"), sheet.column("sis user id")}};
  layout.mark = canvas_column(sheet, ledger, options.column);
  for (const Sheet::Row& row : sheet.rows()) {
    if (!Sheet::cell(row, layout.id).empty()) layout.students.push_back(row);
    if (as_label(Sheet::cell(row, layout.name)) != "points possible") continue;
    if (Sheet::cell(row, layout.mark).empty())
      sheet.set(row, layout.mark, ledger.rows.front().max_score);
    layout.max_score = Sheet::cell(row, layout.mark).empty() ? ledger.rows.front().max_score
                                                             : sheet.number(row, layout.mark, 1e6);
  }
  return layout;
}

// The headings are in the site's language. But the maximum is the last column that has one number
// in every row, and the grade comes just before it.
Layout moodle_layout(const Sheet& sheet, const ExportOptions& options) {
  Layout layout{.id = sheet.column("identifier").value_or(0),
                .comment = sheet.column("feedback comments"),
                .students = sheet.rows()};
  layout.name = sheet.column("full name").value_or(layout.id + 1);
  if (layout.students.empty()) sheet.reject(sheet.header(), "the sheet has no students");
  Sheet::Column maximum = sheet.column("maximum grade");
  for (std::size_t i = sheet.header().cells.size() - 1; i > 1; --i) {
    const auto first = to_number(Sheet::cell(layout.students.front(), i));
    const auto has = [&](const auto& test) {
      return std::ranges::all_of(layout.students, test,
                                 [&](const Sheet::Row& row) { return Sheet::cell(row, i); });
    };
    if (!maximum && first > 0.0 &&
        has([&](const std::string& cell) { return to_number(cell) == first; }))
      maximum = i;
    if (has([](const std::string& cell) { return cell.empty() || contains(cell, "@"); }))
      layout.other_ids.emplace_back(i);
  }
  layout.other_ids.insert(layout.other_ids.end(),
                          {sheet.column("username"), sheet.column("id number")});
  if (!maximum)
    sheet.reject(sheet.header(), "no column has the maximum grade. Use Moodle's grading worksheet");
  layout.max_score = sheet.number(layout.students.front(), *maximum, 1e6);
  layout.mark = options.column ? sheet.required(as_label(*options.column))
                               : sheet.column("grade").value_or(*maximum - 1);
  return layout;
}

class Matcher {
 public:
  explicit Matcher(const Ledger& ledger) {
    for (const Row& row : ledger.rows) {
      for (const std::string& alias : row.aliases) rows_[alias].push_back(&row);
    }
  }

  // By the platform's own id or, failing that, by the first of the others that fits one student.
  [[nodiscard]] const Row* find(const Sheet::Row& line, const Layout& layout) const {
    const std::string id = Sheet::cell(line, layout.id);
    std::vector<std::string> ids{id.substr(id.rfind(' ') + 1)};
    for (const Sheet::Column column : layout.other_ids) {
      const std::string other = Sheet::cell(line, column);
      ids.insert(ids.end(), {other, other.substr(0, other.find('@'))});
    }
    for (const std::string& one : ids) {
      const auto found = rows_.find(as_alias(one));
      // One who came from the platform has its id, so a match of another kind is chance.
      if (found != rows_.end() && found->second.size() == 1 &&
          (&one == ids.data() || found->second[0]->feedback_prefix.empty() || !to_number(one))) {
        return found->second[0];
      }
    }
    return nullptr;
  }

 private:
  std::map<std::string, std::vector<const Row*>> rows_;
};

std::string feedback_name(const Row& row, const Sheet::Row& line, const Layout& layout,
                          Platform platform) {
  const std::string id = Sheet::cell(line, layout.id);
  if (platform == Platform::moodle) {
    return replace_all(fmt::format("{}_{}_assignsubmission_file_feedback.html",
                                   Sheet::cell(line, layout.name), id.substr(id.rfind(' ') + 1)),
                       "/", "_");
  }
  // A team's page is under the name of the member who uploaded, and Canvas knows no other.
  return contains(row.feedback_prefix, "_" + id + "_") ? row.feedback_prefix + "feedback.html"
                                                       : fs::path(row.feedback).filename().string();
}

class Filler {
 public:
  Filler(const Ledger& ledger, const ExportOptions& options)
      : ledger_(&ledger),
        options_(&options),
        sheet_(options.sheet, options.platform == Platform::canvas ? "id" : "identifier",
               Sheet::Origin::platform),
        layout_(options.platform == Platform::canvas ? canvas_layout(sheet_, ledger, options)
                                                     : moodle_layout(sheet_, options)),
        done_{.column = Sheet::cell(sheet_.header(), layout_.mark)} {}

  Export run() {
    const Matcher matcher(*ledger_);
    std::map<const Row*, std::size_t> matched;
    for (const Sheet::Row& line : layout_.students) {
      const Row* row = matcher.find(line, layout_);
      if (row == nullptr) {
        names_["Rows that match nobody in the class, left as they are"].push_back(
            Sheet::cell(line, layout_.name));
      } else if (const auto [first, is_new] = matched.emplace(row, line.number); is_new) {
        fill(line, *row);
      } else {
        sheet_.reject(line, fmt::format("it and row {} both match the student {}", first->second,
                                        row->student));
      }
    }
    for (const Row& row : ledger_->rows) {
      if (!matched.contains(&row) && row.status != missing_status)
        names_["Students who have no row in the sheet"].push_back(row.student);
    }
    done_.sheet = sheet_.text();
    add_notes();
    return std::move(done_);
  }

 private:
  void leave(const Sheet::Row& line, const std::string& being) {
    const std::string before = Sheet::cell(line, layout_.mark);
    names_["Left as they are, being " + being].push_back(
        Sheet::cell(line, layout_.name) +
        (to_number(before) ? ", who has " + before + " there from before" : ""));
  }

  void fill(const Sheet::Row& line, const Row& row) {
    const auto score = options_->provisional ? row.score : row.firm_score;
    const double most = options_->provisional ? row.max_score : row.firm_max_score;
    const bool excused = as_label(Sheet::cell(line, layout_.mark)) == "ex";
    if (excused || !score || most == 0) {
      leave(line, excused ? "excused" : (score ? "wholly provisional" : row.status));
      return;
    }
    const double out_of = layout_.max_score.value_or(row.max_score);
    sheet_.set(line, layout_.mark, std::round(100 * *score * out_of / most) / 100);
    ++done_.filled;
    if (most != out_of) ++scaled_[{most, out_of}];
    if (row.feedback.empty()) return;
    done_.feedback[feedback_name(row, line, layout_, options_->platform)] = row.feedback;
    if (layout_.comment && Sheet::cell(line, layout_.comment).empty()) {
      sheet_.set(line, *layout_.comment,
                 fmt::format("Score: {:g} / {:g}. The feedback file explains it.", *score, most));
    }
  }

  void add_notes() {
    for (const auto& [remark, who] : names_)
      done_.notes.push_back(fmt::format("{} ({}): {}", remark, who.size(), fmt::join(who, "; ")));
    for (const auto& [maxima, count] : scaled_) {
      done_.notes.push_back(fmt::format("{} scaled from a maximum of {:g} to the sheet's {:g}.",
                                        counted(count, "mark"), maxima.first, maxima.second));
    }
    if (!options_->provisional && std::ranges::any_of(ledger_->rows, [](const Row& row) {
          return row.score && row.firm_max_score < row.max_score;
        })) {
      done_.notes.emplace_back(
          "Provisional speed marks are left out of both score and maximum. To count them, add "
          "--provisional.");
    }
  }

  const Ledger* ledger_;
  const ExportOptions* options_;
  Sheet sheet_;
  Layout layout_;
  Export done_;
  std::map<std::string, std::vector<std::string>> names_;  // By what there is to say of them.
  std::map<std::pair<double, double>, std::size_t> scaled_;
};

}  // namespace

Export fill_in(const Ledger& ledger, const ExportOptions& options) {
  return Filler(ledger, options).run();
}

}  // namespace gpulab::classroom

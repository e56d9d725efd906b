#include "classroom/class_page.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>

#include "execution/statistics.hpp"
#include "report/html.hpp"
#include "report/phrases.hpp"
#include "support/display.hpp"

namespace gpulab::classroom {
namespace {

namespace mustache = kainjow::mustache;

std::string percent_of(std::size_t part, std::size_t whole) {
  return fmt::format(
      "{:.0f}", whole > 0 ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0);
}

mustache::list texts_of(const std::vector<std::string>& texts) {
  mustache::list all;
  for (const std::string& text : texts) all.emplace_back(printable(text));
  return all;
}

// A part of the page that is left out if it has no rows.
mustache::data part_with(const mustache::list& rows) {
  if (rows.empty()) return {false};
  return mustache::object{{"count", std::to_string(rows.size())}, {"rows", rows}};
}

mustache::object student_of(const Row& row) {
  return {{"student", row.student},
          {"name", row.name},
          {"page", row.feedback.empty() ? mustache::data(false) : mustache::data(row.feedback)},
          {"status", replace_all(row.status, "_", " ")},
          {"tone", row.score ? "" : (row.status == missing_status ? "faint" : "bad")},
          {"score",
           row.firm_score ? fmt::format("{:g} / {:g}", *row.firm_score, row.firm_max_score) : ""},
          {"provisional", row.score && row.firm_max_score < row.max_score
                              ? fmt::format("{:g} / {:g}", *row.score, row.max_score)
                              : ""},
          {"raw", marks_text(row.raw_score)},
          {"penalty", row.late_penalty > 0 ? marks_text(row.late_penalty) : ""},
          {"override", marks_text(row.override_score)},
          {"backend", row.backend},
          {"team", printable(row.team)}};
}

mustache::list queue_of(const ClassMarks& class_marks) {
  mustache::list queue;
  // Those who have no score come first.
  for (const bool blocked : {true, false}) {
    for (const Row& row : class_marks.rows) {
      if (blocked ? row.review.empty() : !row.review.empty() || row.remarks.empty()) continue;
      mustache::object entry = student_of(row);
      entry.insert({{"review", texts_of(row.review)}, {"remarks", texts_of(row.remarks)}});
      queue.emplace_back(entry);
    }
  }
  return queue;
}

mustache::data distribution_of(const ClassMarks& class_marks) {
  std::vector<const Row*> rows;
  rows.reserve(class_marks.rows.size());
  for (const Row& row : class_marks.rows) rows.push_back(&row);
  const auto [bins, summary] = spread_of(rows);
  if (summary.empty()) return {false};
  mustache::list bars;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    bars.emplace_back(mustache::object{{"from", std::to_string(10 * i)},
                                       {"to", std::to_string(10 * (i + 1))},
                                       {"count", std::to_string(bins.at(i))},
                                       {"height", percent_of(bins.at(i), std::ranges::max(bins))}});
  }
  return mustache::object{{"bars", bars}, {"summary", summary}};
}

mustache::list commonest_of(const Overview& overview, std::size_t students) {
  std::vector<std::pair<std::string, std::size_t>> all(overview.findings.begin(),
                                                       overview.findings.end());
  std::ranges::stable_sort(all, std::greater{}, [](const auto& one) { return one.second; });
  mustache::list rows;
  for (const auto& [code, count] : all) {
    rows.emplace_back(mustache::object{{"code", code},
                                       {"students", std::to_string(count)},
                                       {"percent", percent_of(count, students)}});
  }
  return rows;
}

mustache::list pass_rates_of(const Overview& overview) {
  mustache::list rows;
  for (const auto& [test_case, group, passed, run] : overview.cases) {
    rows.emplace_back(mustache::object{{"group", group},
                                       {"shape", printable(test_case.shape.text())},
                                       {"seed", test_case.secret ? "secret" : "public"},
                                       {"passed", fmt::format("{} of {}", passed, run)},
                                       {"percent", percent_of(passed, run)}});
  }
  return rows;
}

mustache::list rankings_of(const ClassMarks& class_marks, const Overview& overview) {
  mustache::list rankings;
  for (auto [platform, timings] : overview.timings) {
    std::ranges::stable_sort(timings, {}, &Overview::Timing::over_handout);
    mustache::list rows;
    for (const auto& [row, taken, over_handout] : timings) {
      mustache::object entry = student_of(class_marks.rows.at(row));
      entry.insert({{"rank", std::to_string(rows.size() + 1)},
                    {"time", report::in_milliseconds(taken)},
                    {"ratio", fmt::format("{:.2f}", over_handout)}});
      rows.emplace_back(entry);
    }
    rankings.emplace_back(mustache::object{{"platform", platform},
                                           {"count", std::to_string(rows.size())},
                                           {"short", mustache::data(rows.size() <= 12)},
                                           {"ranks", rows}});
  }
  return rankings;
}

}  // namespace

ScoreSpread spread_of(const std::vector<const Row*>& rows) {
  ScoreSpread spread;
  std::vector<double> scores;
  double sum = 0;
  for (const Row* row : rows) {
    if (!row->firm_score || row->firm_max_score == 0) continue;
    const double percent = 100 * *row->firm_score / row->firm_max_score;
    ++spread.bins.at(std::min(static_cast<std::size_t>(percent / 10), spread.bins.size() - 1));
    sum += scores.emplace_back(percent);
  }
  if (scores.empty()) return spread;
  spread.summary = fmt::format(
      "{}: median {:.3g}%, mean {:.3g}%, from {:.3g}% to {:.3g}%.", counted(scores.size(), "score"),
      execution::median_interval(scores).median, sum / static_cast<double>(scores.size()),
      std::ranges::min(scores), std::ranges::max(scores));
  return spread;
}

void Overview::add(std::size_t row, const model::Result& result) {
  std::set<std::string> codes;
  for (const model::Finding& finding : result.observed.findings) codes.insert(finding.name());
  for (const std::string& code : codes) ++findings[code];
  for (const model::CaseOutcome& outcome : result.observed.cases) {
    auto rate = std::ranges::find_if(cases, [&](const Rate& one) {
      return one.test_case.secret == outcome.test_case.secret &&
             one.test_case.group == outcome.test_case.group &&
             one.test_case.shape == outcome.test_case.shape;
    });
    if (rate == cases.end())
      rate =
          cases.insert(rate, {outcome.test_case, result.title_of_group(outcome.test_case.group)});
    ++rate->run;
    if (!outcome.failure) ++rate->passed;
  }
  // What is under review may be fast because it is not the work that was asked for.
  if (const auto& speed = result.observed.speed; speed && result.marks.score) {
    timings[report::platform_of(result) + (speed->scale ? ", estimated" : "")].push_back(
        {row, speed->submission.seconds.median, speed->handout.ratio.median});
  }
}

std::string to_class_page(const ClassMarks& class_marks, const Overview& overview,
                          const std::vector<Change>& changes) {
  constexpr const char* frame =
#include "classroom/class.html.inc"
      ;
  mustache::list students;
  mustache::list missing;
  for (const Row& row : class_marks.rows) {
    students.emplace_back(student_of(row));
    if (row.status == missing_status) missing.emplace_back(student_of(row));
  }
  mustache::list moved;
  for (const auto& [student, before, after, why] : changes) {
    moved.emplace_back(mustache::object{
        {"student", student}, {"before", before}, {"after", after}, {"why", printable(why)}});
  }
  return mustache::mustache(frame).render(mustache::object{
      {"lab", class_marks.title},
      {"style", report::page_style()},
      {"summary", summary_of(class_marks)},
      {"notices", texts_of(class_marks.notices)},
      {"not_examined", texts_of(not_examined_in(class_marks))},
      {"queue", part_with(queue_of(class_marks))},
      {"missing", part_with(missing)},
      {"unknown", part_with(texts_of(class_marks.unknown))},
      {"changes", part_with(moved)},
      {"distribution", distribution_of(class_marks)},
      {"findings", part_with(commonest_of(overview, students.size() - missing.size()))},
      {"cases", part_with(pass_rates_of(overview))},
      {"has_rankings", mustache::data(!overview.timings.empty())},
      {"rankings", rankings_of(class_marks, overview)},
      {"students", students},
      {"version", GPULAB_VERSION}});
}

}  // namespace gpulab::classroom

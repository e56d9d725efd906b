#include "deploy/answer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/json_tree.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "support/display.hpp"

namespace gpulab::deploy {
namespace {

using grading::Section;
using report::Json;

// What counts on the host.
struct Tally {
  std::vector<Section> sections;  // None if there is no score.
  double score = 0;
  double max_score = 0;
  std::string report;
  std::optional<double> milliseconds;

  [[nodiscard]] double share() const { return max_score > 0 ? score / max_score : 0; }
};

Tally tally_of(grading::Result result, bool with_provisional) {
  constexpr std::size_t most_bytes = 100'000;  // Escaped, it is still within PrairieLearn's 1 MB.
  result.submission.path = "your submission";
  Tally tally{.report = report::to_terminal(result, {})};
  if (tally.report.size() > most_bytes) {
    tally.report = printable(tally.report.substr(0, most_bytes)) + "\nThe report was cut here.\n";
  }
  if (!result.marks.score) return tally;
  for (const Section& section : result.marks.sections) {
    if (section.provisional && !with_provisional) continue;
    tally.sections.push_back(section);
    tally.score += section.score.value_or(0);
    tally.max_score += section.max_score;
  }
  if (tally.max_score < result.marks.max_score - 0.005) {
    tally.report += fmt::format("Provisional marks do not count here, which leaves {:g} / {:g}.\n",
                                tally.score, tally.max_score);
  }
  const Section* speed = result.marks.find(grading::Stage::performance);
  if (result.observed.speed && speed != nullptr && !speed->provisional) {
    tally.milliseconds = 1e3 * result.observed.speed->contestants.front().seconds.median;
  }
  return tally;
}

std::string reasons_of(const Section& section) {
  std::string text;
  for (const grading::Item& item : section.items) {
    text +=
        fmt::format("{}: {:g} / {:g}, {}\n", item.title, item.score, item.max_score, item.reason);
  }
  return text;
}

std::string for_gradescope(const Tally& tally, std::optional<double> points) {
  Json answer = {
      {"output", tally.report}, {"output_format", "text"}, {"stdout_visibility", "hidden"}};
  if (tally.sections.empty()) return report::dump(answer);
  answer["score"] = std::round(100 * tally.share() * points.value_or(tally.max_score)) / 100;
  for (const Section& section : tally.sections) {
    answer["tests"].push_back({{"name", report::title_of(section.stage)},
                               {"score", section.score.value_or(0)},
                               {"max_score", section.max_score},
                               {"status", section.score >= section.max_score ? "passed" : "failed"},
                               {"output", reasons_of(section)},
                               {"output_format", "text"},
                               {"visibility", "visible"}});
  }
  if (tally.milliseconds) {
    answer["leaderboard"].push_back(
        {{"name", "ms"}, {"value", *tally.milliseconds}, {"order", "asc"}});
  }
  return report::dump(answer);
}

// Only the last line is read, so that is always ours.
std::string for_autolab(const Tally& tally) {
  if (tally.sections.empty())
    return tally.report + "There is no score until staff have looked at this.\n";
  Json answer;
  for (const Section& section : tally.sections) {
    answer["scores"][report::title_of(section.stage)] = section.score.value_or(0);
  }
  answer["scoreboard"].push_back(std::round(100 * tally.score) / 100);
  if (tally.milliseconds) answer["scoreboard"].push_back(*tally.milliseconds);
  return tally.report + answer.dump() + "\n";
}

// What does not build costs no attempt there.
std::string for_prairielearn(const Tally& tally, const grading::Result& result) {
  Json answer = {{"gradable", result.marks.status == grading::Status::graded},
                 {"output", tally.report}};
  if (result.marks.status != grading::Status::graded) {
    answer["format_errors"].push_back(result.marks.score
                                          ? "The code was not built. The output says why."
                                          : report::headline_of(result) + ".");
    return report::dump(answer);
  }
  answer["score"] = tally.share();
  for (const Section& section : tally.sections) {
    answer["tests"].push_back({{"name", report::title_of(section.stage)},
                               {"points", section.score.value_or(0)},
                               {"max_points", section.max_score},
                               {"output", reasons_of(section)}});
  }
  return report::dump(answer);
}

}  // namespace

std::optional<double> points_in_metadata(const fs::path& file) {
  const Json given =
      Json::parse(read_file(file)).value("/assignment/total_points"_json_pointer, Json());
  const double points = given.is_string()   ? std::strtod(given.get<std::string>().c_str(), nullptr)
                        : given.is_number() ? given.get<double>()
                                            : 0;
  return points > 0 ? std::optional(points) : std::nullopt;
}

std::string answer_for_host(const grading::Result& result, const HostOptions& options) {
  const Tally tally = tally_of(grading::without_hidden_cases(result), options.provisional);
  if (options.host == Host::gradescope) return for_gradescope(tally, options.points);
  return options.host == Host::autolab ? for_autolab(tally) : for_prairielearn(tally, result);
}

}  // namespace gpulab::deploy

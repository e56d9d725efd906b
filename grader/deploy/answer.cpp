#include "deploy/answer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/json_tree.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::deploy {
namespace {

using grading::Section;
using report::Json;

// One section, as it counts on the host.
struct Part {
  std::string title;
  double score = 0;
  double max_score = 0;
  double full_marks = 0;  // With the marks that were not examined.
  std::string reasons;
};

struct Tally {
  bool has_score = false;
  std::vector<Part> parts;
  double score = 0;
  double max_score = 0;
  std::string report;
  std::optional<double> milliseconds;

  [[nodiscard]] double share() const { return max_score > 0 ? score / max_score : 0; }
};

double in_hundredths(double marks) { return std::round(100 * marks) / 100; }

Part part_of(const Section& section, bool with_provisional) {
  Part part{report::title_of(section.stage),
            (with_provisional ? section.score : section.firm_score).value_or(0),
            with_provisional ? section.max_score : section.firm_max_score, section.max_score};
  for (const grading::Item& item : section.items) {
    part.reasons += fmt::format(
        "{}: {:g} / {:g}, {}\n", item.title, with_provisional ? item.score : item.firm_score,
        with_provisional ? item.max_score : item.firm_max_score, item.reason);
  }
  return part;
}

Tally tally_of(grading::Result result, bool with_provisional) {
  constexpr std::size_t most_bytes = 100'000;  // Escaped, it is still within PrairieLearn's 1 MB.
  result.submission.path = "your submission";
  Tally tally{.report = report::to_terminal(result, {})};
  if (tally.report.size() > most_bytes) {
    tally.report = printable(tally.report.substr(0, most_bytes)) + "\nThe report was cut here.\n";
  }
  for (const Section& section : result.marks.sections) {
    const Part& part = tally.parts.emplace_back(part_of(section, with_provisional));
    tally.score += part.score;
    tally.max_score += part.max_score;
  }
  tally.has_score = result.marks.score && tally.max_score > 0;
  if (!tally.has_score) return tally;
  if (!result.marks.unexamined.empty()) {
    tally.report +=
        with_provisional
            ? fmt::format("This course counts estimated marks too, which makes it {:g} / {:g}.\n",
                          tally.score, tally.max_score)
            : fmt::format("Only the marks that were examined count here: {:g} / {:g} is {:.4g}%.\n",
                          tally.score, tally.max_score, 100 * tally.share());
  }
  const Section* speed = result.marks.find(grading::Stage::performance);
  if (result.observed.speed && speed != nullptr && !speed->provisional) {
    tally.milliseconds = 1e3 * result.observed.speed->programs.front().seconds.median;
  }
  return tally;
}

std::string for_gradescope(const Tally& tally, std::optional<double> points) {
  Json answer = {
      {"output", tally.report}, {"output_format", "text"}, {"stdout_visibility", "hidden"}};
  if (!tally.has_score) return report::dump(answer);
  answer["score"] = in_hundredths(tally.share() * points.value_or(tally.max_score));
  for (const Part& part : tally.parts) {
    if (part.max_score == 0) continue;
    answer["tests"].push_back({{"name", part.title},
                               {"score", part.score},
                               {"max_score", part.max_score},
                               {"status", part.score >= part.max_score ? "passed" : "failed"},
                               {"output", part.reasons},
                               {"output_format", "text"},
                               {"visibility", "visible"}});
  }
  if (tally.milliseconds) {
    answer["leaderboard"].push_back(
        {{"name", "ms"}, {"value", *tally.milliseconds}, {"order", "asc"}});
  }
  return report::dump(answer);
}

// Only the last line is read, so that is always ours. A problem with no score at all would get 0,
// and one whose score is null stays blank.
std::string for_autolab(const Tally& tally) {
  Json answer;
  if (!tally.has_score) {
    answer["scores"][report::title_of(grading::Stage::correctness)] = nullptr;
    for (const Part& part : tally.parts) answer["scores"][part.title] = nullptr;
    return tally.report + "There is no score until staff have looked at this.\n" + answer.dump() +
           "\n";
  }
  // Each problem's maximum is fixed there. So the marks that were not examined are given at the
  // rate of the others, which keeps the percentage.
  double total = 0;
  for (const Part& part : tally.parts) {
    const double score =
        in_hundredths(part.score + ((part.full_marks - part.max_score) * tally.share()));
    answer["scores"][part.title] = score;
    total += score;
  }
  answer["scoreboard"].push_back(in_hundredths(total));
  if (tally.milliseconds) answer["scoreboard"].push_back(*tally.milliseconds);
  return tally.report + answer.dump() + "\n";
}

// What does not build costs no attempt there.
std::string for_prairielearn(const Tally& tally, const grading::Result& result) {
  const bool gradable = tally.has_score && result.marks.status == grading::Status::graded;
  Json answer = {{"gradable", gradable}, {"output", tally.report}};
  if (!gradable) {
    answer["format_errors"].push_back(result.marks.status == grading::Status::not_built
                                          ? "The code was not built. The output says why."
                                          : report::headline_of(result) + ".");
    return report::dump(answer);
  }
  answer["score"] = tally.share();
  for (const Part& part : tally.parts) {
    if (part.max_score == 0) continue;
    answer["tests"].push_back({{"name", part.title},
                               {"points", part.score},
                               {"max_points", part.max_score},
                               {"output", part.reasons}});
  }
  return report::dump(answer);
}

std::optional<double> points_in(const Json& given) {
  const double points = given.is_string()   ? std::strtod(given.get<std::string>().c_str(), nullptr)
                        : given.is_number() ? given.get<double>()
                                            : 0;
  return points > 0 ? std::optional(points) : std::nullopt;
}

}  // namespace

// The assignment's total includes the questions that people mark, so it serves only with no
// outline.
std::optional<double> points_in_metadata(const fs::path& file) {
  const Json metadata = Json::parse(read_file(file));
  const Json outline = metadata.value("/assignment/outline"_json_pointer, Json());
  if (!outline.is_array() || outline.empty())
    return points_in(metadata.value("/assignment/total_points"_json_pointer, Json()));
  for (const auto& [field, value] :
       {std::pair{"type", "ProgrammingQuestion"}, {"title", "Autograder"}}) {
    for (const Json& question : outline) {
      if (outline.size() == 1 || question.value(field, Json()) == value)
        return points_in(question.value("weight", Json()));
    }
  }
  throw UsageError("The assignment's outline in Gradescope has no question for the autograder.");
}

std::string answer_for_host(const grading::Result& result, const HostOptions& options) {
  const Tally tally = tally_of(grading::without_hidden_cases(result), options.provisional);
  if (options.host == Host::gradescope) return for_gradescope(tally, options.points);
  return options.host == Host::autolab ? for_autolab(tally) : for_prairielearn(tally, result);
}

}  // namespace gpulab::deploy

#include "report/host_answer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/json.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::report {
namespace {

// One section, as it counts on the host.
struct Part {
  std::string title;
  double score = 0;
  double max_score = 0;
  double full_marks = 0;  // With the marks that were not examined.
  std::string reasons;
};

struct HostMarks {
  bool has_score = false;
  std::vector<Part> parts;
  double score = 0;
  double max_score = 0;
  std::string report;
  std::optional<double> milliseconds;

  [[nodiscard]] double share() const { return max_score > 0 ? score / max_score : 0; }
};

Part part_of(const Section& section, bool with_provisional) {
  Part part{title_of(section.stage),
            (with_provisional ? section.score : section.firm_score).value_or(0),
            with_provisional ? section.max_score : section.firm_max_score, section.max_score};
  for (const Item& item : section.items) {
    part.reasons += fmt::format(
        "{}: {:g} / {:g}, {}\n", words(item.title), with_provisional ? item.score : item.firm_score,
        with_provisional ? item.max_score : item.firm_max_score, words(item.reason));
  }
  return part;
}

HostMarks host_marks_of(Result result, bool with_provisional) {
  constexpr std::size_t most_bytes = 100'000;  // Escaped, it is still within PrairieLearn's 1 MB.
  result.submission.path = "your submission";
  HostMarks marks{.report = to_terminal(result, {})};
  if (marks.report.size() > most_bytes) {
    marks.report = printable(marks.report.substr(0, most_bytes)) + "\nThe report was cut here.\n";
  }
  for (const Section& section : result.marks.sections) {
    const Part& part = marks.parts.emplace_back(part_of(section, with_provisional));
    marks.score += part.score;
    marks.max_score += part.max_score;
  }
  marks.has_score = result.marks.score && marks.max_score > 0;
  if (!marks.has_score) return marks;
  if (!result.marks.unexamined.empty()) {
    marks.report +=
        with_provisional
            ? fmt::format("This course counts estimated marks too, which makes it {:g} / {:g}.\n",
                          marks.score, marks.max_score)
            : fmt::format("Only the marks that were examined count here: {:g} / {:g} is {:.4g}%.\n",
                          marks.score, marks.max_score, 100 * marks.share());
  }
  const Section* speed = result.marks.find(Stage::performance);
  if (result.observed.speed && speed != nullptr && !speed->provisional) {
    marks.milliseconds = 1e3 * result.observed.speed->submission.seconds.median;
  }
  return marks;
}

std::string for_gradescope(const HostMarks& marks, std::optional<double> points) {
  Json answer = {
      {"output", marks.report}, {"output_format", "text"}, {"stdout_visibility", "hidden"}};
  if (!marks.has_score) return dump(answer);
  answer["score"] = to_hundredths(marks.share() * points.value_or(marks.max_score));
  for (const Part& part : marks.parts) {
    if (part.max_score == 0) continue;
    answer["tests"].push_back({{"name", part.title},
                               {"score", part.score},
                               {"max_score", part.max_score},
                               {"status", part.score >= part.max_score ? "passed" : "failed"},
                               {"output", part.reasons},
                               {"output_format", "text"},
                               {"visibility", "visible"}});
  }
  if (marks.milliseconds) {
    answer["leaderboard"].push_back(
        {{"name", "ms"}, {"value", *marks.milliseconds}, {"order", "asc"}});
  }
  return dump(answer);
}

// Only the last line is read, so that is always ours. A problem with no score at all would get 0,
// and one whose score is null stays blank.
std::string for_autolab(const HostMarks& marks) {
  Json answer;
  if (!marks.has_score) {
    answer["scores"][title_of(Stage::correctness)] = nullptr;
    for (const Part& part : marks.parts) answer["scores"][part.title] = nullptr;
    return marks.report + "There is no score until staff have looked at this.\n" + answer.dump() +
           "\n";
  }
  // Each problem's maximum is fixed there. So the marks that were not examined are given at the
  // rate of the others, which keeps the percentage.
  double total = 0;
  for (const Part& part : marks.parts) {
    const double score =
        to_hundredths(part.score + ((part.full_marks - part.max_score) * marks.share()));
    answer["scores"][part.title] = score;
    total += score;
  }
  answer["scoreboard"].push_back(to_hundredths(total));
  if (marks.milliseconds) answer["scoreboard"].push_back(*marks.milliseconds);
  return marks.report + answer.dump() + "\n";
}

// What does not build costs no attempt there.
std::string for_prairielearn(const HostMarks& marks, const Result& result) {
  const bool gradable = marks.has_score && result.marks.status == Status::graded;
  Json answer = {{"gradable", gradable}, {"output", marks.report}};
  if (!gradable) {
    answer["format_errors"].push_back(result.marks.status == Status::not_built
                                          ? "The code was not built. The output says why."
                                          : headline_of(result) + ".");
    return dump(answer);
  }
  answer["score"] = marks.share();
  for (const Part& part : marks.parts) {
    if (part.max_score == 0) continue;
    answer["tests"].push_back({{"name", part.title},
                               {"points", part.score},
                               {"max_points", part.max_score},
                               {"output", part.reasons}});
  }
  return dump(answer);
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

std::string answer_for_host(const Result& result, const HostOptions& options) {
  const HostMarks marks = host_marks_of(without_hidden_cases(result), options.provisional);
  if (options.host == Host::gradescope) return for_gradescope(marks, options.points);
  return options.host == Host::autolab ? for_autolab(marks) : for_prairielearn(marks, result);
}

}  // namespace gpulab::report

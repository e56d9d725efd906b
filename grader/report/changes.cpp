#include "report/changes.hpp"

#include <fmt/format.h>

#include "report/phrases.hpp"

namespace gpulab::report {
namespace {

// The codes that `more` has more often than `fewer`: "leak, race (2)".
std::string extra_codes(const Result& more, const Result& fewer) {
  std::map<std::string, int> counts;
  for (const Finding& finding : more.observed.findings) ++counts[finding.name()];
  for (const Finding& finding : fewer.observed.findings) --counts[finding.name()];
  std::vector<std::string> codes;
  for (const auto& [code, count] : counts) {
    if (count > 0) codes.push_back(count == 1 ? code : fmt::format("{} ({})", code, count));
  }
  return fmt::format("{}", fmt::join(codes, ", "));
}

// The test cases that pass in `passing` and fail in `failing`.
std::vector<std::string> cases_right_only_in(const Result& passing, const Result& failing) {
  std::vector<std::string> cases;
  for (const CaseOutcome& wrong : failing.observed.cases) {
    const auto passes = [&](const CaseOutcome& other) {
      return !other.failure && other.test_case.shape == wrong.test_case.shape;
    };
    if (wrong.failure && std::ranges::any_of(passing.observed.cases, passes))
      cases.push_back(wrong.test_case.shape.text());
  }
  return cases;
}

}  // namespace

std::vector<Message> changes_between(const Result& before, const Result& now) {
  constexpr double least_change_in_time = 0.1;  // Less than this may be noise.
  std::vector<Message> changes;
  if (before.marks.firm_score && now.marks.firm_score &&
      before.marks.firm_score != now.marks.firm_score) {
    changes.push_back(say("change.score",
                          {{"before", *before.marks.firm_score}, {"now", *now.marks.firm_score}}));
  }
  if (const std::size_t count = cases_right_only_in(now, before).size(); count > 0)
    changes.push_back(say("change.cases-right", {{"count", count}}));
  const std::vector<std::string> now_wrong = cases_right_only_in(before, now);
  if (!now_wrong.empty())
    changes.push_back(say("change.cases-wrong", {{"cases", short_list(now_wrong)}}));
  // Once no case passes, the later stages do not run. Their findings are then gone, but not fixed.
  const bool checks_as_much = now.observed.did_real_work() || !before.observed.did_real_work();
  if (const std::string codes = extra_codes(before, now); !codes.empty() && checks_as_much)
    changes.push_back(say("change.fixed", {{"codes", codes}}));
  if (const std::string codes = extra_codes(now, before); !codes.empty())
    changes.push_back(say("change.new", {{"codes", codes}}));
  if (changes.empty()) changes.push_back(say("change.nothing"));

  if (before.observed.speed && now.observed.speed) {
    const double was = before.observed.speed->submission.seconds.median;
    const double is = now.observed.speed->submission.seconds.median;
    if (std::abs((is / was) - 1) >= least_change_in_time)
      changes.push_back(say("change.time", {{"before", was}, {"now", is}}));
  }
  return changes;
}

}  // namespace gpulab::report

#include "course/expectation.hpp"

#include "support/text.hpp"

namespace gpulab::course {

Expectation load_expectation(const fs::path& folder) {
  constexpr Names statuses = "graded not_built needs_review";
  constexpr Names sections = "total correctness error_handling safety performance";
  const Element root = Element::load(folder / "expect.xml", "expect");
  root.allow("backend status timed only-on", "finding score");
  Expectation expected{folder, root.identifier("backend"),
                       split(statuses).at(root.choice("status", statuses, "graded"))};

  expected.timed = !root.has("timed") || root.flag("timed");
  if (root.has("only-on")) {
    expected.only_on = static_cast<DeviceKind>(root.choice("only-on", device_kind_names));
  }

  for (const Element& finding : root.all("finding")) {
    expected.findings.push_back({finding.allow("code at says optional").identifier("code"),
                                 finding.text("at", ""), finding.text("says", ""),
                                 finding.flag("optional")});
  }
  for (const Element& score : root.all("score")) {
    const double least = score.allow("of min max").number("min", {0, 1e4});
    expected.scores[split(sections).at(score.choice("of", sections, "total"))] = {
        least, score.number("max", {least, 1e4})};
  }
  if (expected.status != "needs_review" && !expected.scores.contains("total")) {
    root.reject("no total score is expected", R"(add <score min="…" max="…"/>)");
  }
  return expected;
}

}  // namespace gpulab::course

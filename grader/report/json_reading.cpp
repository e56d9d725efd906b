// The inverse of json.cpp, as far as kept results need it.
#include <algorithm>

#include "report/json_tree.hpp"
#include "support/text.hpp"

namespace gpulab::report {
namespace {

template <typename Enum>
Enum named(const Json& name, course::Names names) {
  const std::vector<std::string> all = split(names);
  const auto found = std::ranges::find(all, name.get<std::string>());
  if (found == all.end()) throw std::invalid_argument("an unknown name: " + name.dump());
  return static_cast<Enum>(found - all.begin());
}

grading::Stage stage_from(const Json& name) {
  return named<grading::Stage>(name, grading::stage_names);
}

std::optional<std::string> text_from(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<std::string>());
}

template <typename Convert>
auto vector_from(const Json& array, Convert convert) {
  std::vector<decltype(convert(array))> items;
  for (const Json& item : array) items.push_back(convert(item));
  return items;
}

grading::SourceLine line_from(const Json& json) { return {json.at("file"), json.at("line")}; }

grading::Finding finding_from(const Json& json) {
  grading::Finding finding{
      .code = json.at("code"),
      .stage = stage_from(json.at("stage")),
      .effect = named<grading::Effect>(json.at("effect"), grading::effect_names),
      .lines = vector_from(json.at("called_from"), line_from),
      .message = json.at("message"),
      .advice = json.at("advice"),
      .output = json.at("output"),
      .replay = json.at("replay"),
      .also = json.at("also")};
  if (json.contains("file")) finding.lines.insert(finding.lines.begin(), line_from(json));
  if (json.contains("other_file")) finding.other = {json.at("other_file"), json.at("other_line")};
  return finding;
}

course::Case case_from(const Json& json) {
  return {.shape = course::Shape(json.at("shape").get<std::string>()),
          .group = json.at("group"),
          .secret = json.at("secret"),
          .trivial = json.value("trivial", false)};
}

course::FaultClass fault_class_from(const Json& name) {
  return named<course::FaultClass>(name, course::fault_class_names);
}

grading::SiteOutcome site_from(const Json& json) {
  return {fault_class_from(json.at("class")), json.at("fault"),
          vector_from(json.at("lines"), line_from),
          named<grading::Handling>(json.at("handling"), grading::handling_names)};
}

execution::MedianInterval estimate_from(const Json& json) {
  return {json.at("median"), json.at("low"), json.at("high")};
}

grading::TimedProgram contestant_from(const Json& json) {
  grading::TimedProgram one{json.at("name"), estimate_from(json.at("seconds")),
                            estimate_from(json.at("ratio"))};
  if (!json.at("kernel_seconds").is_null()) {
    one.device_time = {json.at("kernel_seconds"), json.at("copy_seconds")};
  }
  return one;
}

grading::Speed speed_from(const Json& json) {
  grading::Speed speed{.shape = json.at("shape"),
                       .rounds = json.at("rounds"),
                       .programs = vector_from(json.at("programs"), contestant_from),
                       .naive_over_handout = json.at("naive_over_handout"),
                       .noisy = json.at("noisy")};
  if (json.at("estimated")) speed.scale = json.at("scale").get<double>();
  if (const Json& work = json.at("work"); !work.is_null()) {
    speed.work = {work.at("count"), work.at("unit"), work.at("flops")};
  }
  return speed;
}

grading::SpeedAdvice tip_from(const Json& json) {
  return {json.at("topic"), json.contains("file") ? std::optional(line_from(json)) : std::nullopt,
          json.at("message")};
}

grading::Gap gap_from(const Json& json) {
  return {stage_from(json.at("section")), json.at("reason"), json.at("remedy")};
}

// The first results had neither `gaps` nor `case_counts`. Both follow from what they do have.
void complete_early_result(const Json& json, grading::Observations& observed) {
  for (const grading::CaseOutcome& one : observed.cases)
    ++observed.case_counts[one.test_case.group];
  for (const grading::SkippedCase& one : observed.skipped)
    ++observed.case_counts[one.test_case.group];
  const std::string reason =
      json.value("/sections/performance/provisional_reason"_json_pointer, "");
  if (!reason.empty())
    observed.gaps.push_back(
        {grading::Stage::performance, reason, "Grading it again may examine them."});
}

grading::Observations observations_from(const Json& json) {
  grading::Observations observed{
      .fault_classes = vector_from(json.at("fault_classes"), fault_class_from),
      .cases = vector_from(json.at("cases"),
                           [](const Json& one) {
                             return grading::CaseOutcome{case_from(one), text_from(one.at("code"))};
                           }),
      .skipped = vector_from(
          json.at("skipped"),
          [](const Json& one) { return grading::SkippedCase{case_from(one), one.at("reason")}; }),
      .sites = vector_from(json.at("faults"), site_from),
      .findings = vector_from(json.at("findings"), finding_from),
      .notes = json.at("notes"),
      .grader_error = text_from(json.at("error"))};
  for (const Json& name : json.at("stages")) observed.stages.insert(stage_from(name));
  for (const Json& name : json.at("withheld")) observed.withheld.insert(stage_from(name));
  if (json.contains("gaps")) {
    observed.gaps = vector_from(json.at("gaps"), gap_from);
    observed.case_counts = json.at("case_counts");
  } else {
    complete_early_result(json, observed);
  }
  if (!json.at("timing").is_null()) observed.speed = speed_from(json.at("timing"));
  if (const Json& counters = json.at("counters"); !counters.is_null()) {
    observed.counts = {.tips = vector_from(counters.at("advice"), tip_from)};
  }
  return observed;
}

}  // namespace

grading::Result result_from(const Json& json) {
  grading::Result result{.assignment = json.at("assignment"),
                         .backend = text_from(json.at("backend")).value_or(""),
                         .backend_title = json.at("backend_title"),
                         .compiler = json.at("compiler"),
                         .secret_cases = json.at("scope") == "all",
                         .observed = observations_from(json)};
  result.isolation = named<sandbox::Isolation>(json.at("isolation"), sandbox::isolation_names);
  if (const Json& device = json.at("device"); !device.is_null()) {
    result.device = {
        .kind = named<course::DeviceKind>(device.at("kind"), course::device_kind_names),
        .name = device.at("name"),
        .peak_flops = device.value("peak_flops", 0.0)};
  }
  return result;
}

}  // namespace gpulab::report

#include "report/junit.hpp"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>

#include "report/phrases.hpp"
#include "support/display.hpp"

namespace gpulab::report {
namespace {

struct Test {
  std::string name;
  std::string outcome;  // The element: "failure", "error", "skipped", or none for a pass.
  std::string type;
  std::string message;
  std::string text;
};

std::string name_of_case(const Result& result, const course::Case& test_case) {
  return fmt::format("{}: {}{}", result.title_of_group(test_case.group), test_case.shape.text(),
                     test_case.secret ? " (secret)" : "");
}

std::vector<Test> tests_of_cases(const Result& result) {
  std::vector<Test> tests;
  for (const CaseOutcome& outcome : result.observed.cases) {
    const std::string code = outcome.failure ? name_of(*outcome.failure) : "";
    tests.push_back(
        {name_of_case(result, outcome.test_case), code.empty() ? "" : "failure", code, code});
  }
  for (const SkippedCase& skipped : result.observed.skipped)
    tests.push_back(
        {name_of_case(result, skipped.test_case), "skipped", "", name_of(skipped.reason)});
  return tests;
}

std::vector<Test> tests_of(const Result& result, Stage stage) {
  const Observations& observed = result.observed;
  std::vector<Test> tests;
  if (stage == Stage::build && observed.grader_error) {
    tests.push_back(
        {"the grader", "error", "grader_error", headline_of(result), *observed.grader_error});
  }
  if (stage == Stage::correctness) tests = tests_of_cases(result);
  // A fault that is not handled is a finding, and appears as that.
  for (const SiteOutcome& site : observed.sites) {
    if (stage == Stage::error_handling && site.is_handled()) {
      tests.push_back({site.lines.at(0).text() + ": " + words(site.fault)});
    }
  }
  for (const Finding& finding : observed.findings) {
    if (finding.stage != stage) continue;
    tests.push_back(
        {finding.name() + (finding.lines.empty() ? "" : " at " + place_of(finding.lines)),
         "failure", finding.name(), words(finding.message), plain_text_of(finding)});
  }
  if (!tests.empty()) return tests;

  const bool ran = stage == Stage::build ? !observed.grader_error
                   : stage == Stage::performance
                       ? observed.speed.has_value()
                       : observed.did_real_work() && !observed.has(Effect::voids_marks) &&
                             !observed.grader_error;
  return {{name_of(stage), ran ? "" : "skipped", "", "an earlier stage failed"}};
}

// tinyxml2 escapes markup, but would pass on the control characters that XML forbids.
void set(tinyxml2::XMLPrinter& xml, const char* name, const std::string& value) {
  xml.PushAttribute(name, printable(value).c_str());
}

void print_suite(tinyxml2::XMLPrinter& xml, const Result& result, Stage stage) {
  const std::vector<Test> tests = tests_of(result, stage);
  const std::string name = result.assignment + "." + name_of(stage);
  xml.OpenElement("testsuite");
  set(xml, "name", name);
  set(xml, "tests", std::to_string(tests.size()));
  for (const auto& [attribute, outcome] :
       {std::pair{"failures", "failure"}, {"errors", "error"}, {"skipped", "skipped"}}) {
    set(xml, attribute, std::to_string(std::ranges::count(tests, outcome, &Test::outcome)));
  }
  if (const Section* section = result.marks.find(stage); section != nullptr && section->score) {
    xml.OpenElement("properties");
    for (const auto& [property, value] : {std::pair{"score", *section->score},
                                          {"max_score", section->max_score},
                                          {"firm_score", section->firm_score.value_or(0)},
                                          {"firm_max_score", section->firm_max_score}}) {
      xml.OpenElement("property");
      set(xml, "name", property);
      set(xml, "value", fmt::format("{:g}", value));
      xml.CloseElement();
    }
    xml.CloseElement();
  }
  for (const Test& test : tests) {
    xml.OpenElement("testcase");
    set(xml, "classname", name);
    set(xml, "name", test.name);
    if (!test.outcome.empty()) {
      xml.OpenElement(test.outcome.c_str());
      if (!test.type.empty()) set(xml, "type", test.type);
      set(xml, "message", test.message);
      if (!test.text.empty()) xml.PushText(printable(test.text).c_str());
      xml.CloseElement();
    }
    xml.CloseElement();
  }
  xml.CloseElement();
}

}  // namespace

std::string to_junit(const Result& result) {
  tinyxml2::XMLPrinter xml;
  xml.PushDeclaration(R"(xml version="1.0" encoding="UTF-8")");
  xml.OpenElement("testsuites");
  set(xml, "name", result.title + ". " + headline_of(result));
  for (const Stage stage : result.observed.stages) print_suite(xml, result, stage);
  xml.CloseElement();
  return xml.CStr();
}

}  // namespace gpulab::report

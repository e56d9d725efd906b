#include <nlohmann/json.hpp>
#include <tinyxml2.h>

#include "model/json.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/junit.hpp"
#include "report/terminal.hpp"
#include "scoring/scoring.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace gpulab::report {
namespace {

using testing::says;

// Markup, escape codes and bad bytes in a file's name, in its source and in its output.
const model::Result& unruly_result() {
  static const model::Result result = testing::grade(
      {{"<b>\033[31m&.cpp",
        testing::solution(
            std::string(testing::do_the_work) +
            "if (n == 5001) { std::puts(\"<script>x</script>]]>\\033[2J\\xff{{lab}}\"); "
            "std::abort(); } // \033[2J \xCF")}});
  return result;
}

}  // namespace

TEST_CASE("The JSON result has the fields of its contract", "[report]") {
  const auto json = nlohmann::json::parse(to_json(unruly_result()));
  CHECK(json["format"] == 1);
  CHECK(json["assignment"] == "double");
  CHECK(json["backend"] == "openmp");
  CHECK(json["device"]["kind"] == "cpu");
  CHECK(json["status"] == "graded");
  CHECK(json["max_score"] == 100);
  CHECK(json["sections"]["correctness"]["score"] == 40);
  CHECK(json["sections"]["performance"]["provisional"].is_boolean());
  double sum = 0;
  for (const char* name : {"correctness", "error_handling", "safety", "performance"}) {
    sum += json["sections"][name]["score"].get<double>();
  }
  CHECK(json["score"].get<double>() == Approx(sum));
  CHECK(json["findings"][0]["code"] == "crash");
  CHECK(json["findings"][0]["file"] == "<b>_[31m&.cpp");
  CHECK(json["findings"][0]["line"] == 9);
}

TEST_CASE("A result that is read back has the same marks and the same page", "[report]") {
  const model::Result& result = unruly_result();
  auto read = decode<Result>(Json::parse(to_json(result)));
  read.submission = result.submission;

  read.marks = scoring::mark(read.observed, testing::small_course().assignment("double").rubric);
  CHECK(in_words(encode(read.marks)) == in_words(encode(result.marks)));
  CHECK(to_html(read) == to_html(result));
}

TEST_CASE("A student's text stays text in every report", "[report]") {
  const model::Result& result = unruly_result();
  CHECK_THAT(to_terminal(result, {}), says("<script>x</script>") && !says("\033") && !says("\xff"));
  CHECK_THAT(to_terminal(result, {.colour = true}),
             says("\033[1m") && !says("\033[2J") && !says("\033[31m"));

  const std::string page = to_html(result);
  CHECK_THAT(page, says("&lt;script&gt;x") && says("{{lab}}") && says("&lt;b&gt;") &&
                       !says("<script") && !says("\033") && !says("\xff"));
  CHECK_THAT(page, says(R"(class="line marked" id="f0-9")") && says("<svg") && !says("src=") &&
                       !says("http:") && !says("https:"));

  const std::string junit = to_junit(result);
  CHECK_THAT(junit, !says("\033") && !says("\xff"));
  tinyxml2::XMLDocument document;
  REQUIRE(document.Parse(junit.c_str()) == tinyxml2::XML_SUCCESS);
  const auto* correctness = document.RootElement()->FirstChildElement()->NextSiblingElement();
  CHECK(correctness->IntAttribute("tests") == 6);
  CHECK(correctness->IntAttribute("failures") == 2);
  CHECK_THAT(correctness->LastChildElement()->FirstChildElement("failure")->GetText(),
             says("<script>x</script>]]>"));
}

TEST_CASE("Chromium opens the page with its findings in the source", "[report][slow]") {
  if (testing::skips_without("chromium")) return;
  const TemporaryFolder folder;
  write_file(folder.path() / "page.html", to_html(unruly_result()));
  CHECK_THAT(testing::dom_of(folder.path() / "page.html"),
             says(R"(<p class="note"><a href="#finding-1">1. crash</a>)") && !says("<script"));
}

}  // namespace gpulab::report

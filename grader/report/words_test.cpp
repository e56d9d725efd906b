// The wording of reports. report/snapshots/ holds whole reports, so that a change to what a student
// reads shows up in review. To accept a change, run these tests with GPULAB_UPDATE_SNAPSHOTS=1.
#include "report/words.hpp"

#include <fmt/format.h>

#include <regex>

#include "report/changes.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "scoring/scoring.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::report {
namespace {

fs::path grader_folder() { return testing::course_folder().parent_path().parent_path(); }

void check_snapshot(const std::string& name, Result result) {
  result.device =
      Device{.kind = result.device.value_or(Device{}).kind, .name = "an invented device"};
  result.compiler = "an invented compiler";
  const fs::path file = grader_folder() / "report/snapshots" / (name + ".txt");
  const std::string report = to_terminal(result, {});
  if (!environment_variable("GPULAB_UPDATE_SNAPSHOTS").empty()) write_file(file, report);
  CHECK(report == read_file(file));
}

course::Assignment lab_with_milestones() {
  course::Assignment lab = testing::small_course().assignment("double");
  lab.rubric.milestones = {{"Basic", {"basic"}},
                           {"Odd", {"odd"}},
                           {"Errors and memory", {}, {}, {Stage::error_handling, Stage::safety}},
                           {"Speed", {}, {}, {Stage::performance}}};
  return lab;
}

Result graded_untimed(const std::string& body) {
  return testing::grade_under(lab_with_milestones(), {{"solution.cpp", testing::solution(body)}},
                              {.timing = Timing::none});
}

// It leaks, checks neither allocation, and leaves out the last element of an odd size.
constexpr const char* flawed_body =
    R"(volatile char* first = static_cast<char*>(std::malloc(1 << 20));
first[0] = 0;
volatile char* second = static_cast<char*>(std::malloc(1 << 20));
second[0] = 0;
std::free(const_cast<char*>(second));
for (std::size_t i = 0; i < n / 2 * 2; ++i) output[i] = 2 * input[i];)";

// The text of every source file that is not a test.
std::string grader_source() {
  std::string text;
  for (const fs::path& file : fs::recursive_directory_iterator(grader_folder())) {
    if ((file.extension() == ".cpp" || file.extension() == ".hpp") &&
        !file.stem().string().ends_with("_test"))
      text += read_file(file);
  }
  return text;
}

}  // namespace

TEST_CASE("A flawed solution's report, and the next one's, read as their snapshots", "[report]") {
  const Result flawed = graded_untimed(flawed_body);
  check_snapshot("flawed", flawed);
  Result fixed = graded_untimed(testing::do_the_work);
  fixed.since_last_check = changes_between(flawed, fixed);
  check_snapshot("fixed", fixed);
}

TEST_CASE("Wrong answers that one race explains are shown as one, and stay apart in JSON",
          "[report]") {
  const Message advice = say("failure.fix-cause-first", {{"code", "race"}, {"place", "a.cu:3"}});
  Result result;
  result.observed.findings = {
      {.code = FindingCode::wrong_answer,
       .message = "First.",
       .advice = advice,
       .failed_case = "n=8"},
      {.code = FindingCode::wrong_answer,
       .message = "Second.",
       .advice = advice,
       .failed_case = "n=9"},
      {.code = FindingCode::race, .stage = Stage::safety, .message = "A race."}};
  CHECK_THAT(to_terminal(result.observed.findings, {}, {}),
             testing::says("Also:   n=9") && testing::says("2. race") && !testing::says("Second."));
  CHECK(json_of(result)["findings"].size() == 3);
}

TEST_CASE("A report that does not build reads as its snapshot", "[report]") {
  Result result = graded_untimed("output[0] = undeclared;");
  result.observed.findings.at(0).output = "(what the compiler printed)";
  check_snapshot("not_built", result);
}

TEST_CASE("A slow solution's report gives milliseconds and one piece of advice", "[report]") {
  Result result = graded_untimed(testing::do_the_work);
  const auto timed = [](double seconds) {
    return TimedProgram{MedianInterval::exactly(seconds),
                        MedianInterval::exactly(0.0109 / seconds)};
  };
  result.observed.stages.insert(Stage::performance);
  result.observed.speed =
      Speed{"n=262144", 15, timed(0.0109), timed(0.0041), timed(0.012), {}, 0.012 / 0.0041};
  result.observed.counts =
      Counts{.advice = {{SpeedTopic::coalescing, SourceLine{"solution.cpp", 8},
                         say("speed.coalescing", {{"line", 8}, {"segments", 24}, {"least", 4}})}}};
  result.marks = scoring::mark(result.observed, lab_with_milestones().rubric);
  check_snapshot("slow", result);
}

TEST_CASE("Every message that the code names has words, and all words are used", "[report]") {
  const std::string source = grader_source();
  for (std::size_t at = 0; (at = source.find("say(\"", at)) != std::string::npos;) {
    at += 5;
    const std::size_t end = source.find('"', at);
    if (source[end + 1] == ' ') continue;  // The key is put together from parts.
    CAPTURE(source.substr(at, end - at));
    CHECK(message_templates().contains(source.substr(at, end - at)));
  }
  for (const auto& [key, text] : message_templates()) {
    CAPTURE(key);
    // A key may be put together from its first part and the rest, or from a key and ".advice".
    const auto is_named = [&](const std::string& part) {
      return contains(source, '"' + part + '"');
    };
    CHECK((is_named(key) || is_named(key.substr(0, key.find('.') + 1)) ||
           (key.ends_with(".advice") && is_named(key.substr(0, key.rfind('.'))))));
  }
}

TEST_CASE("Students never read the words that only staff need", "[report]") {
  const std::regex staff_word(R"(\b(rung|shape)s?\b)", std::regex::icase);
  const std::regex fact(R"(\{\{[^}]*\}\})");
  for (const auto& [key, text] : message_templates()) {
    CAPTURE(key);
    CHECK_FALSE(std::regex_search(std::regex_replace(text, fact, ""), staff_word));
  }
  const course::Course course = testing::built_in_course();
  for (const std::string& id : course.assignment_ids()) {
    const course::Assignment lab = course.assignment(id);
    for (const std::string& backend : lab.backend_names()) {
      for (const auto& [name, content] : course.starter(lab, course.backend(backend))) {
        CAPTURE(id, backend, name);
        CHECK_FALSE((!name.starts_with("data/") && std::regex_search(content, staff_word)));
      }
    }
  }
  for (const char* command : {"", "start", "check", "run", "view", "submit", "speed"}) {
    const testing::Shell help = testing::shell(fmt::format("gpulab help {}", command));
    CAPTURE(help.output);
    CHECK((help.status == 0 && !std::regex_search(help.output, staff_word)));
  }
}

}  // namespace gpulab::report

// The rules that every mark obeys, tried on seeded random gradings, from what was observed to what
// a gradebook, an export and each host then count.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <random>

#include "classroom/export.hpp"
#include "classroom/gradebook.hpp"
#include "report/host_answer.hpp"
#include "scoring/scoring.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using model::FindingCode;
using model::Observations;
using model::Stage;

class RandomGradings {
 public:
  explicit RandomGradings(unsigned seed) : random_(seed) {}

  bool one_in(unsigned count) { return random_() % count == 0; }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  // What a machine examines, with every case passed.
  Observations machine() {
    Observations observed{model::all_stages(),
                          {course::FaultClass::allocation, course::FaultClass::launch}};
    for (const char* group : {"basic", "odd"}) {
      for (int i = 0; i < 4; ++i) {
        ++observed.case_counts[group];
        if (!observed.cases.empty() && one_in(3)) {
          observed.skipped.push_back(
              {{.group = group}, model::SkipReason::too_large_for_simulator});
        } else {
          observed.cases.push_back({{.group = group}});
        }
      }
    }
    if (one_in(2)) observed.gaps.push_back({Stage::performance, "it is an estimate"});
    if (one_in(4)) observed.gaps.push_back({Stage::safety, "a checker is missing"});
    return observed;
  }

  Observations student_on(Observations observed) {
    for (model::CaseOutcome& outcome : observed.cases) {
      if (one_in(5)) outcome.failure = FindingCode::wrong_answer;
    }
    if (one_in(3)) observed.sites.push_back({.fault_class = course::FaultClass::launch});
    if (one_in(3)) observed.findings.push_back({FindingCode::leak, Stage::safety});
    if (one_in(20)) observed.findings.push_back({.effect = model::Effect::voids_marks});
    const double ratio = between(0.5, 9);
    observed.speed = model::Speed{.submission = {.seconds = {ratio, ratio, ratio}},
                                  .handout = {.ratio = {ratio, ratio, ratio}},
                                  .naive_over_handout = 3};
    return observed;
  }

  // Makes the same work slower, noisier or harder to check.
  Observations worsened(Observations observed) {
    model::CaseOutcome& outcome = observed.cases.at(random_() % observed.cases.size());
    model::Speed speed = observed.speed.value_or(model::Speed{});
    model::MedianInterval& ratio = speed.handout.ratio;
    if (one_in(2)) ratio.median *= between(1, 4);
    speed.noisy = one_in(2);
    if (speed.noisy) ratio = {ratio.median, ratio.median / 3, ratio.median * 3};
    observed.speed = speed;
    if (one_in(4)) outcome.failure = FindingCode::timeout;
    if (one_in(4)) {
      observed.speed.reset();
      observed.findings.push_back({FindingCode::timeout, Stage::performance});
    }
    if (one_in(6)) {
      outcome.failure = FindingCode::unsupported;
      observed.withheld.insert(Stage::correctness);
      observed.findings.push_back(
          {FindingCode::unsupported, Stage::correctness, model::Effect::needs_review});
    }
    return observed;
  }

 private:
  std::mt19937 random_;
};

class MarkingOffice {
 public:
  MarkingOffice() {
    write_file(folder_.path() / "canvas.csv", "Student,ID,Lab (1)\nPoints Possible,,100\nAna,7,\n");
    write_file(folder_.path() / "moodle.csv",
               "Identifier,Status,Grade,Maximum Grade\nParticipant 7,-,,100\n");
    write_file(folder_.path() / "brightspace.csv",
               "Username,Lab Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n#7,,#\n");
  }

  [[nodiscard]] model::Result result_of(const Observations& observed) const {
    return {.observed = observed, .marks = scoring::mark(observed, rubric_)};
  }

  [[nodiscard]] classroom::Row row_of(const model::Result& result) const {
    classroom::Staff staff(folder_.path() / "no sheets");
    std::vector<classroom::Entry> entries{{.id = "7"}};
    staff.enrol(entries);
    staff.read_marking(result.marks);
    return make_row(staff.roster().people().front(), staff, {{entries.data(), {}, result}},
                    result.marks)
        .first;
  }

  // Nothing if no mark is filled in.
  [[nodiscard]] std::optional<double> exported_percent(const model::Result& result,
                                                       classroom::Platform platform = {}) const {
    const classroom::Export done =
        classroom::fill_in({.title = "Lab", .rows = {row_of(result)}},
                           {platform, folder_.path() / (std::string(name_of(platform)) + ".csv")});
    if (done.filled == 0) return std::nullopt;
    return std::stod(split(lines_of(done.sheet).back(), ",")
                         .at(platform == classroom::Platform::brightspace ? 1 : 2));
  }

 private:
  TemporaryFolder folder_;
  course::Rubric rubric_ = testing::small_course().assignment("double").rubric;
};

double percent_on_host(model::Result result, report::Host host) {
  result.observed.speed.reset();  // The report would need more of it, and the marks are made.
  const std::string answer = report::answer_for_host(result, {.host = host, .points = 100});
  if (host == report::Host::autolab)
    return nlohmann::json::parse(lines_of(answer).back())["scoreboard"][0];
  return nlohmann::json::parse(answer)["score"].get<double>() *
         (host == report::Host::gradescope ? 1 : 100);
}

}  // namespace

TEST_CASE("Being slower, noisier or harder to check never raises an exported percentage",
          "[marks]") {
  const MarkingOffice office;
  int lowered = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    RandomGradings random(seed);
    const Observations work = random.student_on(random.machine());
    const double before = office.exported_percent(office.result_of(work)).value_or(-1);
    const double after =
        office.exported_percent(office.result_of(random.worsened(work))).value_or(0);
    REQUIRE(after <= before);
    if (after < before) ++lowered;
  }
  CHECK(lowered > 100);
}

TEST_CASE("Two students who are graded on one machine have the same firm maximum", "[marks]") {
  const MarkingOffice office;
  std::set<double> maxima;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    RandomGradings random(seed);
    const Observations machine = random.machine();
    const classroom::Row one = office.row_of(office.result_of(random.student_on(machine)));
    const classroom::Row other =
        office.row_of(office.result_of(random.worsened(random.student_on(machine))));
    REQUIRE(one.firm_max_score == other.firm_max_score);
    maxima.insert(one.firm_max_score);
  }
  CHECK(maxima.size() > 10);
}

TEST_CASE("The gradebook, every export and every host give one firm percentage", "[marks]") {
  const MarkingOffice office;
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    RandomGradings random(seed);
    const model::Result result =
        office.result_of(random.worsened(random.student_on(random.machine())));
    if (!result.marks.firm_score) continue;
    const Approx percent =
        Approx(100 * *result.marks.firm_score / result.marks.firm_max_score).margin(0.02);
    const classroom::Row row = office.row_of(result);
    REQUIRE(100 * row.firm_score.value_or(-1) / row.firm_max_score == percent);
    using enum classroom::Platform;
    for (const auto platform : {canvas, moodle, brightspace})
      REQUIRE(office.exported_percent(result, platform).value_or(-1) == percent);
    using enum report::Host;
    for (const auto host : {gradescope, autolab, prairielearn})
      REQUIRE(percent_on_host(result, host) == percent);
  }
}

TEST_CASE("A program gains nothing by being slow, erratic or impossible to simulate",
          "[marks][slow]") {
  if (testing::skips_without("nvcc")) return;
  const testing::CommandFixture fixture;
  fixture.edit(testing::manifest, "<limits ", R"(<limits large-instructions="3e7" )");
  const std::string plain = testing::reference("cuda").at("solution.cu");
  const std::string kernel_start = "if (i < n)";
  REQUIRE(contains(plain, kernel_start));
  fixture.write("class/plain/solution.cu", plain);
  std::mt19937 random(16);
  const std::vector<std::string> handicaps{"for (int k = 0; k < 20; ++k) atomicAdd(values, 0);",
                                           "for (;;) atomicAdd(values, 0);",
                                           R"(asm volatile("pmevent 1;");)"};
  for (int i = 0; i < 6; ++i) {
    const std::string handicap = fmt::format("if (n > {}) {{ {} }}", 1U << (12 + (random() % 6)),
                                             handicaps.at(static_cast<std::size_t>(i) % 3));
    fixture.write(fmt::format("class/s{}/solution.cu", i),
                  replace_all(plain, kernel_start, handicap + kernel_start));
  }
  fixture.must("gpulab batch double class --out out --course course --device simulator");
  const std::vector<classroom::Row> rows = classroom::read_class_marks(fixture.path() / "out").rows;
  REQUIRE(rows.size() == 7);
  CHECK(rows[0].firm_score == 80);
  for (const classroom::Row& row : rows) {
    CAPTURE(row.student);
    CHECK(row.firm_max_score == 80);
  }
  for (const std::size_t endless : {2U, 5U}) CHECK(rows.at(endless).firm_score.value_or(0) < 80);
}

}  // namespace gpulab::cli

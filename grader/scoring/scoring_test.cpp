#include "scoring/scoring.hpp"

#include "scoring/speed.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::scoring {
namespace {

using course::FaultClass;

course::Rubric rubric() { return testing::small_course().assignment("double").rubric; }

Observations flawless() {
  return {
      .stages = {Stage::correctness, Stage::error_handling, Stage::safety, Stage::performance},
      .fault_classes = {FaultClass::device, FaultClass::allocation, FaultClass::transfer,
                        FaultClass::launch},
      .cases = {{{.group = "basic"}}, {{.group = "basic", .trivial = true}}, {{.group = "odd"}}},
      .speed = Speed{.handout = {.ratio = {1, 1, 1}}, .naive_over_handout = 2}};
}

double total(const Observations& observed) { return mark(observed, rubric()).score.value_or(-1); }

}  // namespace

TEST_CASE("The speed curve passes through its three stated points, and only falls", "[marks]") {
  CHECK(speed_share(0.2, 3, {}) == 1);
  CHECK(speed_share(1.1, 3, {}) == Approx(1));
  CHECK(speed_share(3, 3, {}) == Approx(0.5));
  CHECK(speed_share(6, 3, {}) == Approx(0.25));
  CHECK(speed_share(12, 3, {}) == Approx(0).margin(1e-12));
  CHECK(speed_share(100, 3, {}) == 0);
  for (int hundredths = 100; hundredths < 1300; ++hundredths) {
    const double drop =
        speed_share(hundredths / 100.0, 3, {}) - speed_share((hundredths + 1) / 100.0, 3, {});
    REQUIRE((drop >= 0 && drop < 0.01));
  }
}

TEST_CASE("A failed case costs its share of its group", "[marks]") {
  Observations observed = flawless();
  CHECK(total(observed) == 100);
  observed.cases[0].failure = FindingCode::crash;
  CHECK(total(observed) == 85);
}

TEST_CASE("A broken requirement costs its marks, but only from correctness", "[marks]") {
  course::Rubric strict = rubric();
  strict.penalties["no-block-reduction"] = 25;
  Observations observed = flawless();
  CHECK(mark(observed, strict).score == 100);
  observed.findings = {
      {.code = FindingCode::lab_rule, .stage = Stage::technique, .lab_rule = "no-block-reduction"}};
  CHECK(mark(observed, strict).score == 75);
  observed.cases[1].failure = observed.cases[2].failure = FindingCode::wrong_answer;
  CHECK(mark(observed, strict).score == 50);
}

TEST_CASE("Trivial cases alone earn nothing", "[marks]") {
  Observations observed = flawless();
  observed.cases[0].failure = observed.cases[2].failure = FindingCode::wrong_answer;
  observed.speed.reset();
  CHECK(total(observed) == 0);
}

TEST_CASE("A class of fault earns what its worst site earns", "[marks]") {
  Observations observed = flawless();
  observed.sites = {{.fault_class = FaultClass::launch, .handling = Handling::recovered},
                    {.fault_class = FaultClass::launch, .handling = Handling::silent}};
  CHECK(total(observed) == 97.5);
  observed.sites.push_back({.fault_class = FaultClass::launch, .handling = Handling::unchecked});
  CHECK(total(observed) == 95);
}

TEST_CASE("A safety code is deducted once, and the section stops at zero", "[marks]") {
  Observations observed = flawless();
  observed.findings = {{FindingCode::leak, Stage::safety}, {FindingCode::leak, Stage::safety}};
  CHECK(total(observed) == 96);
  observed.findings.insert(observed.findings.end(), {{FindingCode::crash, Stage::safety},
                                                     {FindingCode::out_of_bounds, Stage::safety}});
  CHECK(total(observed) == 90);
}

TEST_CASE("A section that cannot apply hands its marks on in proportion", "[marks]") {
  Observations observed = flawless();
  observed.fault_classes.clear();
  const Marks marks = mark(observed, rubric());
  CHECK(marks.find(Stage::error_handling) == nullptr);
  CHECK(marks.find(Stage::correctness)->score == 62.5);
  CHECK(marks.score == 100);
}

TEST_CASE("A review or our own failure gives no score, never a zero", "[marks]") {
  Observations observed = flawless();
  observed.findings = {{.effect = Effect::needs_review}};
  Marks marks = mark(observed, rubric());
  CHECK((marks.status == Status::needs_review && !marks.score));
  CHECK(marks.find(Stage::correctness)->score == 50);

  observed.grader_error = "the disk is full";
  marks = mark(observed, rubric());
  CHECK((marks.status == Status::grader_error && !marks.score &&
         !marks.find(Stage::correctness)->score));
  CHECK(marks.max_score == 100);
}

TEST_CASE("A noisy time earns what its median earns, and the mark is firm", "[marks]") {
  Observations observed = flawless();
  observed.speed = Speed{.handout = {.ratio = {2, 1, 3}}, .naive_over_handout = 2, .noisy = true};
  const Marks marks = mark(observed, rubric());
  CHECK(marks.firm_score == 90);
  CHECK(marks.firm_max_score == 100);
}

TEST_CASE("A case that this device skips is in neither firm figure", "[marks]") {
  Observations observed = flawless();
  observed.case_counts = {{"basic", 3}, {"odd", 1}};
  observed.skipped = {{{.group = "basic"}, model::SkipReason::too_large_for_simulator}};
  observed.cases[1].failure = FindingCode::wrong_answer;
  const Marks marks = mark(observed, rubric());
  CHECK(marks.score == 85);
  CHECK(marks.max_score == 100);
  CHECK(marks.firm_score == 80);
  CHECK(marks.firm_max_score == 90);
  REQUIRE(marks.unexamined.size() == 1);
  CHECK(marks.unexamined[0].marks == 10);
}

TEST_CASE("A failed timed case costs something where speed is not examined", "[marks]") {
  Observations observed = flawless();
  observed.case_counts = {{"basic", 2}, {"odd", 1}};
  observed.gaps = {{Stage::performance, "the simulator only estimates speed"}};
  CHECK(mark(observed, rubric()).firm_score == 80);
  observed.speed.reset();
  observed.findings = {{FindingCode::wrong_answer, Stage::performance}};
  CHECK(mark(observed, rubric()).firm_score == 65);
  CHECK(mark(observed, rubric()).firm_max_score == 80);
}

TEST_CASE("The naive reference's noise counts as far as it moves the mark", "[marks]") {
  const auto noise = [](double time) {
    return speed_noise({time, 0.99 * time, 1.01 * time}, {4.4, 3.52, 5.28}, rubric());
  };
  CHECK(noise(1) == Approx(0.01));
  CHECK(noise(2.2) == Approx(0.1));
  CHECK(noise(4.4) == Approx(0.2));
  CHECK(noise(9) == Approx(0.2));
}

TEST_CASE("Only noisy times get the benefit of the doubt", "[marks]") {
  Speed speed{
      .handout = {.ratio = {8, 4, 9}}, .naive = {.ratio = {2, 1, 2.2}}, .naive_over_handout = 4};
  CHECK(best_speed_share(speed, rubric()) == Approx(0.25));
  speed.noisy = true;
  CHECK(best_speed_share(speed, rubric()) == Approx(0.5));
}

}  // namespace gpulab::scoring

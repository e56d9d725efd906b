#include "authoring/verify.hpp"

#include <fmt/format.h>

#include <utility>

#include "authoring/bench.hpp"
#include "report/words.hpp"
#include "scoring/speed.hpp"
#include "stages/coverage.hpp"
#include "stages/failure.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::authoring {
namespace {

using course::Expectation;
using course::Role;

bool fits(const Finding& finding, const Expectation::Finding& expected, const FileSet& sources) {
  if (finding.name() != expected.code ||
      !contains(report::words(finding.message) + " " + report::words(finding.advice),
                expected.says))
    return false;
  if (expected.at.empty()) return true;
  if (finding.lines.empty() || !sources.contains(finding.lines[0].file)) return false;
  const std::vector<std::string> lines = lines_of(sources.at(finding.lines[0].file));
  const auto index = static_cast<std::size_t>(finding.lines[0].line - 1);
  return index < lines.size() && contains(lines[index], expected.at);
}

std::string summary_of(const Result& result) {
  std::set<std::string> codes;
  for (const Finding& finding : result.observed.findings) codes.insert(finding.name());
  const std::string score =
      result.marks.score ? fmt::format("{:g}", *result.marks.score) : name_of(result.marks.status);
  return fmt::format("{}{}{}", score, codes.empty() ? "" : "  ", fmt::join(codes, ", "));
}

// Timing is noisy, so a reference may fall a little short of the speed marks that it defines. A
// plain solution shows whether the scale is fair, which only a time that counts can tell.
double least_speed_share(const course::Reference& reference, const Section& speed,
                         const course::Rubric& rubric) {
  if (reference.is_plain) return speed.provisional ? 0 : 0.8 * rubric.naive_share;
  if (reference.role == Role::naive) return rubric.naive_share - 0.1;
  return reference.role == Role::handout || reference.role == Role::tuned ? 0.9 : 0;
}

// A reference must have no findings, and may lose only marks for speed.
std::vector<std::string> faults_of_reference(const Result& result,
                                             const course::Reference& reference,
                                             const course::Rubric& rubric) {
  std::vector<std::string> complaints = differences(result, {});
  if (!result.observed.checked_in_full && !result.observed.has(Effect::needs_review)) {
    complaints.emplace_back("is not checked in full for safety:");
    std::ranges::transform(result.observed.notes, std::back_inserter(complaints), report::words);
  }
  for (const Section& section : result.marks.sections) {
    const bool is_speed = section.stage == Stage::performance;
    const double least_share = is_speed ? least_speed_share(reference, section, rubric) : 1;
    if (section.score.value_or(0) >= least_share * section.max_score) continue;
    if (const auto& speed = result.observed.speed;
        is_speed && speed && scoring::best_speed_share(*speed, rubric) >= least_share)
      continue;
    complaints.push_back(fmt::format("earns only {:g} of {:g} for {}", section.score.value_or(0),
                                     section.max_score, name_of(section.stage)));
  }
  return complaints;
}

VerifyCheck check_speed_gap(const execution::LabBuilder& builder) {
  const auto folder_of = [&](Role role) {
    return builder.reference_set().find(name_of(role))->folder;
  };
  if (folder_of(Role::naive) == folder_of(Role::handout))
    return {.subject = builder.backend().name + " speed gap",
            .summary = "none: one solution is both references"};
  const Benchmark measured =
      run_benchmark(builder, {name_of(Role::handout), name_of(Role::naive)},
                    {.least_rounds = 15, .most_rounds = 15, .most_seconds = 6});
  const Benchmark::Row handout = measured.row(name_of(course::Role::handout));
  VerifyCheck check{
      .subject = builder.backend().name + " speed gap",
      .summary = fmt::format("hand-out {:.2f} times as fast as naive", handout.speed_up)};
  // The mark on a stand-in device is only provisional, so its times cannot fail a lab.
  if (builder.toolchain().device_rules().provisional) {
    check.summary +=
        !builder.device().traits().has_clock ? ", by the simulator's estimate" : ", on the host";
    return check;
  }
  if (handout.speed_up < scoring::least_reference_gap) {
    check.complaints.push_back(
        fmt::format("the naive and hand-out references must be at least {:g} times apart",
                    scoring::least_reference_gap));
  }
  if (!handout.device_time || builder.times_kernels(*builder.timed_case())) return check;
  const double share = handout.device_time->kernel_seconds / handout.seconds.median;
  check.summary += fmt::format(", {:.0f}% of its call in kernels", 100 * share);
  if (const double least = builder.assignment().least_kernel_share; share < least) {
    check.complaints.push_back(fmt::format(
        "kernels take under {:g}% of the call, so the timed case mostly measures copies",
        100 * least));
  }
  return check;
}

// A report says little about a secret case, so this is where staff see why one fails.
VerifyCheck check_expected_files(const execution::LabBuilder& builder) {
  stages::NaiveReference naive(builder);
  const stages::ChosenCases chosen =
      stages::choose_cases(builder, naive, builder.assignment().cases);
  VerifyCheck check{.subject = builder.backend().name + " expected files"};
  execution::Runner runner(builder, naive.program());
  for (const course::Case& test_case : chosen.to_run) {
    const execution::CaseRun run = runner.attempt(test_case, execution::public_seed);
    if (run.passed()) continue;
    check.complaints.push_back(
        fmt::format("on {}, {}", test_case.shape.text(),
                    report::words(stages::what_happened(run, builder.assignment().limits))));
  }
  check.summary = fmt::format("the solution reproduces those of {} of {}",
                              chosen.to_run.size() - check.complaints.size(),
                              counted(builder.assignment().cases.size(), "case"));
  if (!chosen.skipped.empty())
    check.summary += fmt::format("; {} cannot run here", chosen.skipped.size());
  return check;
}

VerifyCheck list_harness_faults(const execution::LabBuilder& builder) {
  stages::HarnessFaults faults(builder);
  const std::set<std::string>& all = faults.all();
  return {.subject = builder.backend().name + " harness",
          .summary = all.empty() ? "no faults"
                                 : fmt::format("{} that will cost students nothing: {}",
                                               counted(all.size(), "fault"), fmt::join(all, "; "))};
}

// If a reference does not work, grading it afterwards says more about why.
void check_design(const execution::LabBuilder& builder, bool with_shortcuts,
                  const std::function<void(const VerifyCheck&)>& report) try {
  if (builder.assignment().has_file_cases()) report(check_expected_files(builder));
  if (!builder.assignment().harnesses.empty()) report(list_harness_faults(builder));
  if (with_shortcuts) report(check_shortcuts(builder));
  if (!builder.assignment().tolerances.empty()) report(check_margin(builder));
  if (builder.assignment().rubric.performance_marks > 0) report(check_speed_gap(builder));
} catch (const GraderError& error) {
  report({.subject = builder.backend().name + " references", .complaints = {error.what()}});
}

// A program to grade, and what must be true of its result.
struct Subject {
  std::string name;
  submission::Submission submission;
  Expectation expected;
  std::function<std::vector<std::string>(const Result&)> complaints_about;
};

// A mistake whose patch does not apply is reported here, and left out.
std::vector<Subject> subjects_of(const course::Course& course, const execution::LabBuilder& builder,
                                 const std::function<void(const VerifyCheck&)>& report) {
  const course::Assignment& assignment = builder.assignment();
  const course::FileRules rules = assignment.file_rules();
  const std::string& backend = builder.backend().name;
  std::vector<Subject> subjects;
  for (const course::Reference& reference : builder.reference_set().references) {
    if (reference.role == Role::baseline) continue;
    subjects.push_back({backend + "/" + reference.name,
                        submission::read_reference(reference, assignment),
                        {},
                        [&](const Result& result) {
                          return faults_of_reference(result, reference, assignment.rubric);
                        }});
  }
  subjects.push_back({backend + " template",
                      submission::clean_submission(
                          "template", course.starter(assignment, builder.backend()), rules),
                      {},
                      [marks = builder.reference_set().template_marks](const Result& result) {
                        if (result.marks.status == Status::graded && result.marks.score == marks)
                          return std::vector<std::string>{};
                        return std::vector{
                            fmt::format("an untouched template must build, and score {:g}", marks)};
                      }});
  for (const course::KnownMistake& mistake : course::known_mistakes(assignment)) {
    if (mistake.backend != backend) continue;
    const std::string name = "mistakes/" + mistake.folder.filename().string();
    try {
      subjects.push_back({name, submission::read_mistake(mistake, rules), mistake.expected,
                          [expected = mistake.expected](const Result& result) {
                            return differences(result, expected);
                          }});
    } catch (const UsageError& error) {
      report({.subject = name, .complaints = {error.what()}});
    }
  }
  return subjects;
}

// Why this machine cannot catch the mistake, if it cannot.
std::optional<std::string> why_not_here(const Expectation& expected,
                                        const execution::LabBuilder& builder) {
  if (!builder.toolchain().has_device()) return std::nullopt;
  if (expected.only_on && expected.only_on != builder.device().kind)
    return "it shows only on a " + name_of(*expected.only_on);
  const auto needs_checker = [](const Expectation::Finding& finding) {
    const auto code = from_name<FindingCode>(finding.code);
    return !finding.optional &&
           (code == FindingCode::race || code == FindingCode::barrier_divergence ||
            code == FindingCode::uninitialized);
  };
  for (const course::Checker checker : builder.backend().checkers) {
    if (std::ranges::count(execution::installed_checkers(builder.backend()), checker) == 0 &&
        std::ranges::any_of(expected.findings, needs_checker)) {
      return fmt::format("only {} finds it, and that is not installed", name_of(checker));
    }
  }
  return std::nullopt;
}

// With no device, all that can be checked is whether a program builds.
bool is_only_built(const Subject& subject, const execution::LabBuilder& builder) {
  return !builder.toolchain().has_device() && subject.expected.status != Status::not_built;
}

VerifyCheck judge(const Subject& subject, const execution::LabBuilder& builder,
                  const Result& result) {
  VerifyCheck check{.subject = subject.name, .result = result};
  if (const auto& error = result.observed.grader_error) {
    check.complaints = {*error};
  } else if (!is_only_built(subject, builder)) {
    check.complaints = subject.complaints_about(result);
    check.summary = summary_of(result);
  } else if (result.observed.findings.empty()) {
    check.skipped = "builds, but there is no device to run it on";
  } else {
    check.complaints = {"does not build:\n" + result.observed.findings[0].output};
  }
  return check;
}

// They are graded just as a class is.
void grade_subjects(jobs::Scheduler& scheduler, const course::Course& course,
                    const execution::LabBuilder& builder, GradeOptions options,
                    const std::function<void(const VerifyCheck&)>& report) {
  const std::vector<Subject> subjects = subjects_of(course, builder, report);
  options.backend = builder.backend().name;
  std::vector<GradeRequest> requests;
  for (const Subject& subject : subjects) {
    if (why_not_here(subject.expected, builder)) continue;
    options.timing = subject.expected.timed ? Timing::brief : Timing::none;
    options.only = is_only_built(subject, builder) ? std::optional(Stage::build) : std::nullopt;
    requests.push_back({course.root(), builder.assignment().id, subject.submission, options});
  }
  const std::vector<Result> results = scheduler.grade(std::move(requests));
  auto result = results.begin();
  for (const Subject& subject : subjects) {
    const std::optional<std::string> skipped = why_not_here(subject.expected, builder);
    report(skipped ? VerifyCheck{.subject = subject.name, .skipped = skipped}
                   : judge(subject, builder, *result++));
  }
}

}  // namespace

std::vector<std::string> differences(const Result& result, const Expectation& expected) {
  std::vector<std::string> complaints;
  if (result.marks.status != expected.status)
    complaints.push_back(
        fmt::format("is {}, not {}", name_of(result.marks.status), name_of(expected.status)));
  const std::vector<Finding>& findings = result.observed.findings;
  for (const Expectation::Finding& wanted : expected.findings) {
    if (wanted.optional || std::ranges::any_of(findings, [&](const Finding& finding) {
          return fits(finding, wanted, result.submission.files);
        }))
      continue;
    complaints.push_back(
        fmt::format("gets no {}{}{}", wanted.code,
                    wanted.at.empty() ? "" : " at a line with \"" + wanted.at + "\"",
                    wanted.says.empty() ? "" : " that says \"" + wanted.says + "\""));
  }
  for (const Finding& finding : findings) {
    if (std::ranges::count(expected.findings, finding.name(), &Expectation::Finding::code) > 0)
      continue;
    complaints.push_back(
        fmt::format("gets an unexpected {}: {}", finding.name(), report::words(finding.message)));
  }

  const auto check_score = [&](const std::string& name, std::optional<double> score,
                               course::Range range) {
    if (score && *score >= range.least && *score <= range.most) return;
    complaints.push_back(fmt::format("has {} for {}, not {:g} to {:g}",
                                     score ? fmt::format("{:g}", *score) : "no score", name,
                                     range.least, range.most));
  };
  for (const auto& [stage, range] : expected.section_scores) {
    const Section* section = result.marks.find(stage);
    check_score(name_of(stage), section != nullptr ? section->score : std::nullopt, range);
  }
  if (expected.total) check_score("total", result.marks.score, *expected.total);
  return complaints;
}

void verify(jobs::Scheduler& scheduler, const course::Course& course,
            const course::Assignment& assignment, const GradeOptions& options,
            std::optional<std::size_t> seeds,
            const std::function<void(const VerifyCheck&)>& report) {
  course::require_references(assignment);
  for (const course::KnownMistake& mistake : course::known_mistakes(assignment)) {
    if (assignment.reference_set(course.backend(mistake.backend).name) != nullptr) continue;
    report({.subject = "mistakes/" + mistake.folder.filename().string(),
            .complaints = {"is for a back end that the lab does not accept"}});
  }
  execution::LabBuilders& builders =
      scheduler.this_host().builders_for(course.root(), assignment.id);
  bool tried_shortcuts = false;
  for (const course::Backend* backend :
       course.backends_for(assignment, options.backend, options.device)) {
    const execution::LabBuilder* builder = nullptr;
    try {
      builder = &builders.for_backend(*backend, options.device);
    } catch (const GraderError& error) {
      report({.subject = backend->name, .skipped = error.what()});
      continue;
    }
    const bool has_device = builder->toolchain().has_device();
    if (seeds) {
      report(has_device ? try_seeds(*builder, *seeds)
                        : VerifyCheck{.subject = backend->name, .skipped = "there is no device"});
      continue;
    }
    if (has_device) check_design(*builder, !std::exchange(tried_shortcuts, true), report);
    grade_subjects(scheduler, course, *builder, options, report);
  }
}

}  // namespace gpulab::authoring

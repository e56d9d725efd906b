#include "grading/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "grading/bench.hpp"
#include "grading/candidate.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using course::Expectation;

bool fits(const Finding& finding, const Expectation::Finding& expected, const FileSet& sources) {
  if (finding.code != expected.code ||
      !contains(finding.message + " " + finding.advice, expected.says)) {
    return false;
  }
  if (expected.at.empty()) return true;
  if (finding.lines.empty()) return false;
  const std::vector<std::string> lines = lines_of(sources.at(finding.lines[0].file));
  const auto index = static_cast<std::size_t>(finding.lines[0].line - 1);
  return index < lines.size() && contains(lines[index], expected.at);
}

std::optional<double> score_of(const Marks& marks, const std::string& name) {
  for (const Section& section : marks.sections) {
    if (name_of(section.stage) == name) return section.score;
  }
  return name == "total" ? marks.score : std::nullopt;
}

std::string summary_of(const Result& result) {
  std::set<std::string> codes;
  for (const Finding& finding : result.observed.findings) codes.insert(finding.code);
  const std::string score =
      result.marks.score ? fmt::format("{:g}", *result.marks.score) : name_of(result.marks.status);
  return fmt::format("{}{}{}", score, codes.empty() ? "" : "  ", fmt::join(codes, ", "));
}

// A rung has no findings, and loses only speed marks. Timing is noisy, so those are held loosely.
std::vector<std::string> faults_of_rung(const Result& result, const std::string& name,
                                        const course::Rubric& rubric) {
  std::vector<std::string> complaints = differences(result, {.status = "graded"});
  if (!result.observed.checked_in_full && !result.observed.has(Effect::needs_review)) {
    complaints.push_back(fmt::format("is not checked in full for safety:\n{}",
                                     fmt::join(result.observed.notes, "\n")));
  }
  for (const Section& section : result.marks.sections) {
    const bool speed = section.stage == Stage::performance;
    const double least_share = !speed                                 ? 1
                               : name == "handout" || name == "tuned" ? 0.9
                               : name == "naive"                      ? rubric.naive_share - 0.1
                                                                      : 0;
    if (section.score.value_or(0) >= least_share * section.max_score) continue;
    if (const auto& timed = result.observed.speed;
        speed && timed && best_speed_share(*timed, rubric) >= least_share) {
      continue;
    }
    complaints.push_back(fmt::format("earns only {:g} of {:g} for {}", section.score.value_or(0),
                                     section.max_score, name_of(section.stage)));
  }
  return complaints;
}

Verdict check_speed_gap(const execution::LabBuilder& builder) {
  const Benchmark measured = run_benchmark(
      builder, {"handout", "naive"}, {.least_rounds = 15, .most_rounds = 15, .most_seconds = 6});
  const Benchmark::Row handout = measured.row("handout");
  Verdict verdict{
      .subject = builder.backend().name + " ladder",
      .summary = fmt::format("hand-out {:.2f} times as fast as naive", handout.speed_up)};
  // A device that only stands in makes only a provisional mark, so it cannot fail a lab.
  if (builder.toolchain().device_rules().provisional) {
    verdict.summary +=
        builder.toolchain().is_simulated() ? ", by the simulator's estimate" : ", on the host";
    return verdict;
  }
  if (handout.speed_up < least_reference_gap) {
    verdict.complaints.push_back(
        fmt::format("the two rungs must be at least {:g} times apart", least_reference_gap));
  }
  if (!handout.device_time) return verdict;
  const double share = handout.device_time->kernel_seconds / handout.seconds.median;
  verdict.summary += fmt::format(", {:.0f}% of its call in kernels", 100 * share);
  if (const double least = builder.assignment().least_kernel_share; share < least) {
    verdict.complaints.push_back(fmt::format(
        "kernels take under {:g}% of the call, so the timed case mostly measures copies",
        100 * least));
  }
  return verdict;
}

// A reference that does not work is graded afterwards too, which says more about it.
void check_design(const execution::LabBuilder& builder, bool with_shortcuts,
                  const std::function<void(const Verdict&)>& report) try {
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

std::vector<Subject> subjects_of(const course::Course& course,
                                 const execution::LabBuilder& builder) {
  const course::Assignment& assignment = builder.assignment();
  const std::string& backend = builder.backend().name;
  const auto read = [&](const fs::path& folder) {
    return submission::read_submission(folder, assignment.file_rules());
  };
  std::vector<Subject> subjects;
  for (const course::Reference& reference : builder.reference_set().references) {
    if (reference.role == course::Reference::Role::baseline) continue;
    subjects.push_back(
        {backend + "/" + reference.name, read(reference.folder), {}, [&](const Result& result) {
           return faults_of_rung(result, reference.name, assignment.rubric);
         }});
  }
  subjects.push_back(
      {backend + " template",
       submission::clean_submission("template", course.starter(assignment, builder.backend()),
                                    assignment.file_rules()),
       {},
       [marks = builder.reference_set().template_marks](const Result& result) {
         const bool as_it_should =
             result.marks.status == Status::graded && result.marks.score == marks;
         return as_it_should ? std::vector<std::string>{}
                             : std::vector{fmt::format(
                                   "an untouched template must build, and score {:g}", marks)};
       }});
  for (const Expectation& expected : course.mistakes(assignment)) {
    if (expected.backend != backend) continue;
    subjects.push_back(
        {"mistakes/" + expected.folder.filename().string(), read(expected.folder), expected,
         [expected](const Result& result) { return differences(result, expected); }});
  }
  return subjects;
}

// Why this machine cannot catch the mistake, if it cannot.
std::optional<std::string> why_not_here(const Expectation& expected,
                                        const execution::LabBuilder& builder) {
  if (!builder.toolchain().has_device()) return std::nullopt;
  if (expected.only_on && expected.only_on != builder.toolchain().device().kind) {
    return "it shows only on a " + name_of(*expected.only_on);
  }
  const auto needs_checker = [](const Expectation::Finding& finding) {
    return !finding.optional && (finding.code == "race" || finding.code == "barrier-divergence");
  };
  if (builder.backend().uses_oclgrind && !execution::find_oclgrind() &&
      std::ranges::any_of(expected.findings, needs_checker)) {
    return "only Oclgrind finds it, and that is not installed";
  }
  return std::nullopt;
}

// With no device, all that can be told is whether it builds.
bool is_only_built(const Subject& subject, const execution::LabBuilder& builder) {
  return !builder.toolchain().has_device() && subject.expected.status != "not_built";
}

Verdict judge(const Subject& subject, const execution::LabBuilder& builder, const Result& result) {
  if (const auto& error = result.observed.grader_error)
    return {.subject = subject.name, .complaints = {*error}};
  if (!is_only_built(subject, builder)) {
    return {.subject = subject.name,
            .complaints = subject.complaints_about(result),
            .summary = summary_of(result)};
  }
  if (result.observed.findings.empty()) {
    return {.subject = subject.name, .skipped = "builds, but there is no device to run it on"};
  }
  return {.subject = subject.name,
          .complaints = {"does not build:\n" + result.observed.findings[0].output}};
}

// They are graded as a class is: checked side by side, and then timed in heats.
std::vector<Verdict> grade_subjects(const course::Course& course,
                                    const execution::LabBuilder& builder, const Options& options) {
  const execution::HostContext& host = builder.host();
  execution::LabBuilders builders(host.for_one_of(host.jobs), course, builder.assignment());
  const std::vector<Subject> subjects = subjects_of(course, builder);
  std::vector<std::unique_ptr<Candidate>> candidates(subjects.size());
  parallel_for(subjects.size(), host.jobs, [&](std::size_t i) {
    const Expectation& expected = subjects[i].expected;
    if (why_not_here(expected, builder)) return;
    host.progress("Checking " + subjects[i].name);
    Options own = options;
    own.timing = expected.timed ? Timing::brief : Timing::none;
    if (is_only_built(subjects[i], builder)) own.only = Stage::build;
    candidates[i] = std::make_unique<Candidate>(builders, subjects[i].submission, own);
  });

  host.progress("Timing");
  std::vector<std::vector<Exam*>> heats;
  for (const auto& candidate : candidates) {
    if (!candidate || candidate->waiting() == nullptr) continue;
    if (heats.empty() || heats.back().size() == most_heat_entrants) heats.emplace_back();
    heats.back().push_back(candidate->waiting());
  }
  for (const std::vector<Exam*>& heat : heats) run_heats({heat});

  std::vector<Verdict> verdicts;
  verdicts.reserve(subjects.size());
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    verdicts.push_back(candidates[i]
                           ? judge(subjects[i], builder, candidates[i]->finish())
                           : Verdict{.subject = subjects[i].name,
                                     .skipped = why_not_here(subjects[i].expected, builder)});
  }
  return verdicts;
}

}  // namespace

std::vector<std::string> differences(const Result& result, const Expectation& expected) {
  std::vector<std::string> complaints;
  if (name_of(result.marks.status) != expected.status) {
    complaints.push_back(
        fmt::format("is {}, not {}", name_of(result.marks.status), expected.status));
  }
  const std::vector<Finding>& findings = result.observed.findings;
  for (const Expectation::Finding& wanted : expected.findings) {
    if (wanted.optional || std::ranges::any_of(findings, [&](const Finding& finding) {
          return fits(finding, wanted, result.submission.files);
        })) {
      continue;
    }
    complaints.push_back(
        fmt::format("gets no {}{}{}", wanted.code,
                    wanted.at.empty() ? "" : " at a line with \"" + wanted.at + "\"",
                    wanted.says.empty() ? "" : " that says \"" + wanted.says + "\""));
  }
  for (const Finding& finding : findings) {
    if (std::ranges::count(expected.findings, finding.code, &Expectation::Finding::code) > 0) {
      continue;
    }
    complaints.push_back(fmt::format("gets an unexpected {}: {}", finding.code, finding.message));
  }
  for (const auto& [name, range] : expected.scores) {
    const std::optional<double> score = score_of(result.marks, name);
    if (score && *score >= range.least && *score <= range.most) continue;
    complaints.push_back(fmt::format("has {} for {}, not {:g} to {:g}",
                                     score ? fmt::format("{:g}", *score) : "no score", name,
                                     range.least, range.most));
  }
  return complaints;
}

void verify(const execution::HostContext& host, const course::Course& course,
            const course::Assignment& assignment, const Options& options,
            std::optional<std::size_t> seeds, const std::function<void(const Verdict&)>& report) {
  course::require_references(assignment);
  for (const Expectation& expected : course.mistakes(assignment)) {
    if (assignment.reference_set(expected.backend) != nullptr) continue;
    report({.subject = "mistakes/" + expected.folder.filename().string(),
            .complaints = {"is for a back end that the lab does not accept"}});
  }
  bool tried_shortcuts = false;
  for (const course::Backend* backend : backends_to_run(course, assignment, options)) {
    std::optional<execution::LabBuilder> builder;
    try {
      builder.emplace(host, assignment, *backend, options.device);
    } catch (const GraderError& error) {
      report({.subject = backend->name, .skipped = error.what()});
      continue;
    }
    const bool has_device = builder->toolchain().has_device();
    if (seeds) {
      report(has_device ? try_seeds(*builder, *seeds)
                        : Verdict{.subject = backend->name, .skipped = "there is no device"});
      continue;
    }
    if (has_device) check_design(*builder, !std::exchange(tried_shortcuts, true), report);
    Options own = options;
    own.backend = backend->name;
    for (const Verdict& verdict : grade_subjects(course, *builder, own)) report(verdict);
  }
}

}  // namespace gpulab::grading

#include "grading/verify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grading/bench.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::grading {
namespace {

using course::Expectation;

constexpr double least_kernel_share = 0.25;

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
  if (!result.observed.checked_in_full) {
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
    complaints.push_back(fmt::format("earns only {:g} of {:g} for {}", section.score.value_or(0),
                                     section.max_score, name_of(section.stage)));
  }
  return complaints;
}

Verdict check_ladder(const trial::Rig& rig) try {
  const Benchmark measured = run_benchmark(
      rig, {"handout", "naive"}, {.least_rounds = 15, .most_rounds = 15, .most_seconds = 6});
  const Benchmark::Row handout = measured.row("handout");
  Verdict verdict{
      .subject = rig.backend().name + " ladder",
      .summary = fmt::format("hand-out {:.2f} times as fast as naive", handout.speed_up)};
  // An estimate makes only a provisional mark, so it cannot fail a lab.
  if (rig.platform().is_simulated()) {
    verdict.summary += ", by the simulator's estimate";
    return verdict;
  }
  if (handout.speed_up < least_ladder_gap) {
    verdict.complaints.push_back(
        fmt::format("the two rungs must be at least {:g} times apart", least_ladder_gap));
  }
  if (!handout.device_time) return verdict;
  const double share = handout.device_time->kernel_seconds / handout.seconds.median;
  verdict.summary += fmt::format(", {:.0f}% of its call in kernels", 100 * share);
  if (share < least_kernel_share) {
    verdict.complaints.emplace_back(
        "kernels take under a quarter of the call, so the timed case mostly measures copies");
  }
  return verdict;
} catch (const GraderError& error) {
  return {.subject = rig.backend().name + " ladder", .complaints = {error.what()}};
}

class Verifier {
 public:
  Verifier(const trial::Workshop& workshop, const course::Course& course,
           const course::Assignment& assignment, Options options,
           std::function<void(const Verdict&)> report)
      : workshop_(&workshop),
        course_(&course),
        assignment_(&assignment),
        options_(std::move(options)),
        report_(std::move(report)) {}

  void verify_backend(const course::Backend& backend, std::optional<std::size_t> seeds) {
    std::optional<trial::Rig> rig;
    try {
      rig.emplace(*workshop_, *assignment_, backend, options_.device);
    } catch (const GraderError& error) {
      report_({.subject = backend.name, .skipped = error.what()});
      return;
    }
    options_.backend = backend.name;
    has_device_ = rig->platform().has_device();
    if (seeds) {
      report_(has_device_ ? try_seeds(*rig, *seeds)
                          : Verdict{.subject = backend.name, .skipped = "there is no device"});
      return;
    }
    if (has_device_ && assignment_->rubric.performance_marks > 0) report_(check_ladder(*rig));

    for (const course::Reference& reference : rig->ladder().references) {
      if (reference.role == course::Reference::Role::baseline) continue;
      judge(backend.name + "/" + reference.name, read(reference.folder), {},
            [&](const Result& result) {
              return faults_of_rung(result, reference.name, assignment_->rubric);
            });
    }
    judge(backend.name + " template",
          submission::clean_submission("template", course_->starter(*assignment_, backend),
                                       assignment_->student_files),
          {}, [](const Result& result) {
            const bool as_it_should =
                result.marks.status == Status::graded && result.marks.score == 0;
            return as_it_should
                       ? std::vector<std::string>{}
                       : std::vector<std::string>{"an untouched template must build, and score 0"};
          });
    for (const Expectation& expected : course_->mistakes(*assignment_)) {
      if (expected.backend != backend.name) continue;
      const std::string subject = "mistakes/" + expected.folder.filename().string();
      if (expected.only_on && has_device_ && expected.only_on != rig->platform().device().kind) {
        report_(
            {.subject = subject, .skipped = "it shows only on a " + name_of(*expected.only_on)});
        continue;
      }
      judge(subject, read(expected.folder), expected,
            [&](const Result& result) { return differences(result, expected); });
    }
  }

 private:
  [[nodiscard]] submission::Submission read(const fs::path& folder) const {
    return submission::read_submission(folder, assignment_->student_files);
  }

  // With no device, all that can be told is whether it builds.
  void judge(const std::string& subject, submission::Submission submission,
             const Expectation& expected,
             const std::function<std::vector<std::string>(const Result&)>& complaints_about) const {
    Options options = options_;
    options.timing = expected.timed ? Timing::brief : Timing::none;
    const bool build_only = !has_device_ && expected.status != "not_built";
    if (build_only) options.only = Stage::build;
    const Result result = grade(*workshop_, *course_, *assignment_, std::move(submission), options);
    if (result.observed.grader_error) {
      report_({.subject = subject, .complaints = {*result.observed.grader_error}});
    } else if (!build_only) {
      report_({.subject = subject,
               .complaints = complaints_about(result),
               .summary = summary_of(result)});
    } else if (result.observed.findings.empty()) {
      report_({.subject = subject, .skipped = "builds, but there is no device to run it on"});
    } else {
      report_({.subject = subject,
               .complaints = {"does not build:\n" + result.observed.findings[0].output}});
    }
  }

  const trial::Workshop* workshop_;
  const course::Course* course_;
  const course::Assignment* assignment_;
  Options options_;
  std::function<void(const Verdict&)> report_;
  bool has_device_ = false;
};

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

void verify(const trial::Workshop& workshop, const course::Course& course,
            const course::Assignment& assignment, const Options& options,
            std::optional<std::size_t> seeds, const std::function<void(const Verdict&)>& report) {
  for (const Expectation& expected : course.mistakes(assignment)) {
    if (assignment.ladder(expected.backend) != nullptr) continue;
    report({.subject = "mistakes/" + expected.folder.filename().string(),
            .complaints = {"is for a back end that the lab does not accept"}});
  }
  Verifier verifier(workshop, course, assignment, options, report);
  for (const course::Backend* backend : backends_to_run(course, assignment, options)) {
    verifier.verify_backend(*backend, seeds);
  }
}

}  // namespace gpulab::grading

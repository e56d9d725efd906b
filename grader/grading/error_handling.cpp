// The error-handling stage: makes each of the student's call sites fail in turn.
#include <fmt/format.h>

#include <algorithm>

#include "grading/failure.hpp"
#include "grading/handling.hpp"
#include "grading/stages.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using protocol::EventKind;
using protocol::Fault;
using trial::Attempt;

constexpr std::size_t most_sites = 96;

// A site as the student sees it. The compiler may have made several of it.
struct Target {
  Fault fault = Fault::none;
  std::string call;
  Lines lines;
  std::vector<protocol::Site> sites;
  std::size_t visit = 0;  // The survey's largest case that reaches it, where skipping it must show.
};

std::vector<Target> find_targets(const Exam& exam, const Survey& survey) {
  std::vector<std::pair<std::size_t, const protocol::Site*>> reached;
  std::vector<protocol::Stack> stacks;
  for (std::size_t i = 0; i < survey.visits.size(); ++i) {
    if (!survey.visits[i].attempt.passed()) continue;
    for (const protocol::Event& event : survey.visits[i].attempt.record.trace) {
      if (event.kind != EventKind::site ||
          std::ranges::count(exam.observed.fault_classes, class_of(event.site.fault)) == 0) {
        continue;
      }
      reached.emplace_back(i, &event.site);
      stacks.push_back(event.site.stack);
    }
  }
  const auto lines = trial::lines_of_stacks(exam.rig, exam.program, stacks);
  const auto weight = [&](std::size_t i) {
    return std::pair(!survey.visits[i].of.trivial, survey.visits[i].size_bytes);
  };

  std::vector<Target> targets;
  for (const auto& [visit, site] : reached) {
    const Target found{site->fault, site->call, lines.at(site->stack), {}, visit};
    if (found.lines.empty()) continue;
    auto target = std::ranges::find_if(targets, [&](const Target& known) {
      // Having no device is one event, however many calls notice.
      return known.fault == found.fault &&
             (found.fault == Fault::no_device ||
              (known.call == found.call && known.lines == found.lines));
    });
    if (target == targets.end()) target = targets.insert(target, found);
    if (std::ranges::count(target->sites, *site) == 0) target->sites.push_back(*site);
    if (weight(visit) > weight(target->visit)) target->visit = visit;
  }
  return targets;
}

// Keeps to the limit, every line once before any line by a second route.
void narrow(Exam& exam, std::vector<Target>& targets) {
  if (const auto& wanted = exam.options.fault_line) {
    const auto has_line = [&](const SourceLine& line) { return line.text() == *wanted; };
    std::erase_if(targets, [&](const Target& target) {
      return target.fault != Fault::no_device && std::ranges::none_of(target.lines, has_line);
    });
    if (targets.empty()) {
      exam.observed.notes.push_back(
          printable(fmt::format("No call that can fail was reached at {}.", *wanted)));
    }
  }
  if (targets.size() <= most_sites) return;
  std::set<std::pair<Fault, SourceLine>> seen;
  std::vector<Target> first;
  std::vector<Target> rest;
  for (Target& target : targets) {
    (seen.emplace(target.fault, target.lines.front()).second ? first : rest)
        .push_back(std::move(target));
  }
  exam.observed.notes.push_back(fmt::format("Of {} ways in which calls can fail, {} were tried.",
                                            targets.size(), most_sites));
  first.insert(first.end(), rest.begin(), rest.end());
  first.resize(most_sites);
  targets = std::move(first);
}

// Nothing if the site is never reached.
std::optional<Attempt> inject(const Exam& exam, const Survey& survey, const Target& target,
                              sandbox::Use use) {
  const sandbox::MachineLock lock(use);
  // A site such as "grow the buffer" may be reached only after the cases that came before.
  for (const std::size_t first : {target.visit, std::size_t{0}}) {
    trial::Runner runner(exam.rig, exam.program, {.failing = target.sites});
    for (std::size_t i = first; i <= target.visit; ++i) {
      Attempt attempt = runner.attempt(survey.visits[i].of, trial::public_seed);
      if (attempt.event(EventKind::fault) != nullptr || exam.may_be_the_machine(attempt)) {
        return attempt;
      }
    }
  }
  return std::nullopt;
}

std::string fault_in_words(const Target& target) {
  switch (target.fault) {
    case Fault::no_device:
      return "there is no device";
    case Fault::refused_launch:
      return "the launch is refused";
    case Fault::kernel_fault:
      return "the kernel faults";
    default:
      return printable(target.call) + " fails";
  }
}

std::string advice_for(const Target& target) {
  const bool cuda = contains(target.call, "cuda");
  constexpr const char* then = "If it failed, print why and return non-zero.";
  switch (target.fault) {
    case Fault::no_device:
      return fmt::format("In setup(), call cudaGetDeviceCount and check what it returns. {}", then);
    case Fault::refused_launch:
      return fmt::format("{} {}",
                         cuda ? "Check cudaGetLastError() after the launch; "
                                "cudaDeviceSynchronize() does not report a refused one."
                              : "Check what the call returns.",
                         then);
    case Fault::kernel_fault:
      return fmt::format(
          "A kernel's fault shows in the next call that waits for it, such as the copy back or {}. "
          "Check that call. {}",
          cuda ? "cudaDeviceSynchronize" : "clFinish", then);
    case Fault::allocation:
      return fmt::format("Check the allocation before anything uses it. {}", then);
    default:
      return fmt::format("Check the status that the call gives. {}", then);
  }
}

std::string consequence(const Exam& exam, const Attempt& attempt, Handling handling) {
  if (const protocol::Event* used = attempt.event(EventKind::used_failed)) {
    const Lines lines = exam.lines_of(used);
    return fmt::format("the program goes on to use the memory that it did not get{}.",
                       lines.empty() ? "" : ", at " + lines.front().text());
  }
  if (handling == Handling::silent) {
    return attempt.step.ending && attempt.step.ending->succeeded()
               ? "the program exits with status 0, which tells a script that all went well."
               : "the program gives up without saying why.";
  }
  if (attempt.mismatch) return "the program returns 0, for success, with a wrong answer.";
  return what_happened(attempt, exam.rig.assignment().limits);
}

void report(Exam& exam, const Target& target, const course::Case& of, const Attempt& attempt) {
  const Handling handling = judge_handling(attempt);
  exam.observed.sites.push_back(
      {class_of(target.fault), fault_in_words(target), target.lines, handling});
  if (handling < Handling::silent) return;

  const bool silent = handling == Handling::silent;
  const std::string code =
      silent ? "silent-failure" : "unchecked-" + name_of(class_of(target.fault));
  const std::string place = target.lines.front().text();
  // Silence nearly always has one cause, the program's way of giving up, wherever it shows.
  for (Finding& known : exam.observed.findings) {
    if (known.code != code || (!silent && known.lines != target.lines)) continue;
    if (known.lines.front() != target.lines.front() && std::ranges::count(known.also, place) == 0) {
      known.also.push_back(place);
    }
    return;
  }
  exam.observed.findings.push_back(
      {.code = code,
       .stage = Stage::error_handling,
       .lines = target.lines,
       .message = fmt::format("When {}{}, {}", fault_in_words(target),
                              target.fault == Fault::no_device ? "" : " here",
                              consequence(exam, attempt, handling)),
       .advice = silent ? "Print what failed, then return or exit with something other than 0."
                        : advice_for(target),
       .output = exam.shown(output_after_fault(attempt)),
       .replay = exam.replay(
           fmt::format("--case {} --fault {}", shell_quote(of.shape.text()), shell_quote(place)))});
}

}  // namespace

void check_error_handling(Exam& exam, const Survey& survey) {
  std::vector<Target> targets = find_targets(exam, survey);
  narrow(exam, targets);
  std::ranges::stable_sort(targets, {}, &Target::lines);
  std::vector<std::optional<Attempt>> attempts(targets.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(targets.size(), exam.rig.workshop().jobs, [&](std::size_t i) {
    attempts[i] = inject(exam, survey, targets[i], sandbox::Use::shared);
    exam.progress(fmt::format("Making calls fail: {} of {}", ++done, targets.size()));
  });

  for (std::size_t i = 0; i < targets.size(); ++i) {
    std::optional<Attempt>& attempt = attempts[i];
    const course::Case& of = survey.visits[targets[i].visit].of;
    const auto injected = [&] { return attempt && attempt->event(EventKind::fault) != nullptr; };
    if (attempt && exam.may_be_the_machine(*attempt) &&
        (!injected() || judge_handling(*attempt) >= Handling::silent)) {
      attempt = inject(exam, survey, targets[i], sandbox::Use::alone);
    }
    if (attempt && injected()) {
      report(exam, targets[i], of, *attempt);
      continue;
    }
    if (attempt) exam.require_working_machine(of);
    exam.observed.notes.push_back(
        fmt::format("The call at {} was not reached a second time, so it was not made to fail.",
                    targets[i].lines.front().text()));
  }
}

}  // namespace gpulab::grading

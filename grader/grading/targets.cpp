#include "grading/targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grading/failure.hpp"
#include "grading/handling.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

using protocol::EventKind;
using protocol::Fault;

constexpr std::size_t most_stacks = 4096;  // A program can report any number.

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
      return fmt::format("At the start, call cudaGetDeviceCount and check what it returns. {}",
                         then);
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

// Having no device is one event, however many calls notice.
bool is_same_target(const Target& a, const Target& b) {
  return a.fault == b.fault &&
         (a.fault == Fault::no_device || (a.call == b.call && a.lines == b.lines));
}

}  // namespace

std::vector<Target> find_targets(const execution::HostContext& host,
                                 const execution::Program& program,
                                 const std::vector<Route>& routes,
                                 const std::vector<course::FaultClass>& classes) {
  std::vector<std::pair<std::size_t, const protocol::Site*>> reached;
  std::set<protocol::Site> known;
  std::vector<protocol::Stack> stacks;
  for (std::size_t i = 0; i < routes.size(); ++i) {
    if (routes[i].attempt == nullptr) continue;
    for (const protocol::Event& event : routes[i].attempt->log.trace) {
      if (event.kind != EventKind::site ||
          std::ranges::count(classes, class_of(event.site.fault)) == 0) {
        continue;
      }
      if (known.size() < most_stacks && known.insert(event.site).second)
        stacks.push_back(event.site.stack);
      if (known.contains(event.site)) reached.emplace_back(i, &event.site);
    }
  }
  const auto lines = execution::lines_of_stacks(host, program, stacks);

  std::vector<Target> targets;
  for (const auto& [visit, site] : reached) {
    const Target found{site->fault, site->call, lines.at(site->stack), {}, visit};
    if (found.lines.empty()) continue;
    auto target = std::ranges::find_if(
        targets, [&](const Target& listed) { return is_same_target(listed, found); });
    if (target == targets.end()) target = targets.insert(target, found);
    if (std::ranges::count(target->sites, *site) == 0) target->sites.push_back(*site);
    if (routes[visit].weight > routes[target->visit].weight) target->visit = visit;
  }
  return targets;
}

std::vector<Target> keep_to_limit(std::vector<Target>& targets) {
  std::set<std::pair<Fault, SourceLine>> seen;
  std::vector<Target> kept;
  std::vector<Target> rest;
  for (Target& target : targets) {
    const bool is_new = seen.emplace(target.fault, target.lines.front()).second;
    (is_new || targets.size() <= most_fault_sites ? kept : rest).push_back(std::move(target));
  }
  kept.insert(kept.end(), rest.begin(), rest.end());
  const auto limit =
      kept.begin() + static_cast<std::ptrdiff_t>(std::min(kept.size(), most_fault_sites));
  targets.assign(kept.begin(), limit);
  std::ranges::stable_sort(targets, {}, &Target::lines);
  return {limit, kept.end()};
}

SiteOutcome outcome_of(const Target& target, Handling handling) {
  return {class_of(target.fault), fault_in_words(target), target.lines, handling};
}

Finding* add_fault_finding(std::vector<Finding>& findings, const Target& target,
                           Handling handling) {
  if (handling < Handling::silent) return nullptr;
  const bool silent = handling == Handling::silent;
  const std::string code =
      silent ? "silent-failure" : "unchecked-" + name_of(class_of(target.fault));
  const std::string place = target.lines.front().text();
  // Silence nearly always has one cause, the program's way of giving up, wherever it shows.
  for (Finding& known : findings) {
    if (known.code != code || (!silent && known.lines != target.lines)) continue;
    if (known.lines.front() != target.lines.front() && std::ranges::count(known.also, place) == 0) {
      known.also.push_back(place);
    }
    return nullptr;
  }
  return &findings.emplace_back(Finding{
      .code = code,
      .stage = Stage::error_handling,
      .lines = target.lines,
      .message = fmt::format("When {}{}, ", fault_in_words(target),
                             target.fault == Fault::no_device ? "" : " here"),
      .advice = silent ? "Print what failed, then return or exit with something other than 0."
                       : advice_for(target)});
}

std::string consequence(const execution::HostContext& host, const execution::Program& program,
                        const execution::CaseRun& attempt, Handling handling,
                        const course::Limits& limits) {
  if (const protocol::Event* used = attempt.event(EventKind::used_failed)) {
    const Lines lines = execution::lines_of_event(host, program, used);
    return fmt::format("the program goes on to use the memory that it did not get{}.",
                       lines.empty() ? "" : ", at " + lines.front().text());
  }
  if (handling == Handling::silent) {
    return (attempt.step.ending ? attempt.step.ending->succeeded() : attempt.step.is_whole_run)
               ? "the program exits with status 0, which tells a script that all went well."
               : "the program gives up without saying why.";
  }
  if (attempt.mismatch) return "the program returns 0, for success, with a wrong answer.";
  return what_happened(attempt, limits);
}

}  // namespace gpulab::grading

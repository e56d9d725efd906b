#include "stages/fault_sites.hpp"

#include "stages/failure.hpp"
#include "stages/handling.hpp"

namespace gpulab::stages {
namespace {

using protocol::Fault;

Message describe_fault(const FaultSite& site) {
  switch (site.fault) {
    case Fault::no_device:
      return say("fault.no-device");
    case Fault::refused_launch:
      return say("fault.refused-launch");
    case Fault::kernel_fault:
      return say("fault.kernel");
    case Fault::allocation:
      return say("fault.allocation", {{"call", site.call}});
    default:
      return say("fault.call", {{"call", site.call}});
  }
}

// Having no device is one failure, however many calls notice it.
bool is_same_site(const FaultSite& a, const FaultSite& b) {
  return a.fault == b.fault &&
         (a.fault == Fault::no_device || (a.call == b.call && a.lines == b.lines));
}

}  // namespace

std::vector<FaultSite> find_fault_sites(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const std::vector<TracedRun>& runs,
                                        const std::vector<course::FaultClass>& classes) {
  constexpr std::size_t most_stacks = 4096;  // A program can report any number.
  std::vector<std::pair<std::size_t, const protocol::Site*>> reached;
  std::set<protocol::Site> known;
  std::vector<protocol::Stack> stacks;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].run == nullptr) continue;
    for (const protocol::Event& event : runs[i].run->log.trace) {
      if (event.kind != protocol::EventKind::site ||
          std::ranges::count(classes, class_of(event.site.fault)) == 0)
        continue;
      if (known.size() < most_stacks && known.insert(event.site).second)
        stacks.push_back(event.site.stack);
      if (known.contains(event.site)) reached.emplace_back(i, &event.site);
    }
  }

  const auto lines = execution::lines_of_stacks(host, program, stacks);
  std::vector<FaultSite> sites;
  for (const auto& [run_index, copy] : reached) {
    const FaultSite found{copy->fault, copy->call, lines.at(copy->stack), {}, run_index};
    if (found.lines.empty()) continue;
    auto site = std::ranges::find_if(
        sites, [&](const FaultSite& listed) { return is_same_site(listed, found); });
    if (site == sites.end()) site = sites.insert(site, found);
    if (std::ranges::count(site->copies, *copy) == 0) site->copies.push_back(*copy);
    if (runs[run_index].weight > runs[site->run_index].weight) site->run_index = run_index;
  }
  return sites;
}

std::vector<FaultSite> keep_to_limit(std::vector<FaultSite>& sites) {
  std::set<std::pair<Fault, SourceLine>> seen;
  std::vector<FaultSite> kept;
  std::vector<FaultSite> rest;
  for (FaultSite& site : sites) {
    const bool is_new = seen.emplace(site.fault, site.lines.front()).second;
    (is_new || sites.size() <= most_fault_sites ? kept : rest).push_back(std::move(site));
  }
  kept.insert(kept.end(), rest.begin(), rest.end());
  const auto limit =
      kept.begin() + static_cast<std::ptrdiff_t>(std::min(kept.size(), most_fault_sites));
  sites.assign(kept.begin(), limit);
  std::ranges::stable_sort(sites, {}, &FaultSite::lines);
  return {limit, kept.end()};
}

FindingCode code_for_unchecked(course::FaultClass fault_class) {
  using enum FindingCode;
  constexpr std::array codes{unchecked_device, unchecked_allocation, unchecked_transfer,
                             unchecked_launch};
  return codes.at(static_cast<std::size_t>(fault_class));
}

SiteOutcome outcome_of(const FaultSite& site, Handling handling) {
  return {class_of(site.fault), describe_fault(site), site.lines, handling};
}

Finding* add_fault_finding(std::vector<Finding>& findings, const FaultSite& site, Handling handling,
                           const course::Backend& backend) {
  if (handling < Handling::silent) return nullptr;
  const bool silent = handling == Handling::silent;
  const FindingCode code =
      silent ? FindingCode::silent_failure : code_for_unchecked(class_of(site.fault));
  const std::string place = site.lines.front().text();
  // Silent failures nearly always have one cause, which is the way that the program gives up.
  for (Finding& known : findings) {
    if (known.code != code || (!silent && known.lines != site.lines)) continue;
    if (known.lines.front() != site.lines.front() && std::ranges::count(known.also, place) == 0)
      known.also.push_back(place);
    return nullptr;
  }
  const Message fault = describe_fault(site);
  return &findings.emplace_back(Finding{
      .code = code,
      .stage = Stage::error_handling,
      .lines = site.lines,
      .message =
          say("unhandled", {{"fault", fault}, {"on_this_line", site.fault != Fault::no_device}}),
      .advice = silent ? say("silent-failure.advice")
                       : say(fault.key + ".advice", {{"backend", backend.name}})});
}

Message consequence(const execution::HostContext& host, const execution::Program& program,
                    const execution::CaseRun& run, Handling handling,
                    const course::Limits& limits) {
  if (const protocol::Event* used = run.event(protocol::EventKind::used_failed)) {
    return say("unhandled.uses-memory",
               {{"place", first_place(execution::lines_of_event(host, program, used))}});
  }
  if (handling == Handling::silent) {
    const bool exits_with_zero =
        run.step.ending ? run.step.ending->succeeded() : run.step.is_whole_run;
    return exits_with_zero ? say("unhandled.exits-with-zero") : say("unhandled.prints-nothing");
  }
  return run.mismatch ? say("unhandled.wrong-answer") : what_happened(run, limits);
}

}  // namespace gpulab::stages

// Checks the manifest's <require> rules against what the simulator counted.
#include <cmath>

#include "stages/checkers.hpp"
#include "stages/failure.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"

namespace gpulab::stages {
namespace {

using Feature = course::Requirement::Feature;
using Quantity = course::Requirement::Quantity;

struct Breach {
  protocol::Line line;
  Message message;
  Message advice;
};

std::optional<Breach> unused_feature(Feature feature, const protocol::Counts& counts) {
  const std::array uses{counts.shared_requests, counts.constant_requests, counts.shuffles,
                        counts.matrix_products};
  if (uses.at(static_cast<std::size_t>(feature)) > 0) return std::nullopt;
  const std::vector<Fact> facts{{"feature", name_of(feature)}};
  return Breach{{}, say("rule.unused", facts), say("rule.unused.advice", facts)};
}

// What a line, or a whole call, adds to the quantity. For sectors, that is those that it wastes.
std::uint64_t amount_of(Quantity quantity, const protocol::Counts& counts) {
  if (quantity == Quantity::global_atomics) return counts.atomics;
  if (quantity == Quantity::bank_conflicts) return counts.bank_conflicts;
  return quantity == Quantity::sectors_per_request ? counts.sectors - counts.least_sectors : 0;
}

std::optional<Breach> passed_limit(Quantity quantity, double most, const protocol::Profile& profile,
                                   const protocol::Counts& all) {
  auto count = static_cast<double>(amount_of(quantity, all));
  if (quantity == Quantity::sectors_per_request)
    count = static_cast<double>(all.sectors) /
            static_cast<double>(std::max<std::uint64_t>(all.global_requests, 1));
  protocol::LineProfile worst;
  for (const protocol::KernelProfile& kernel : profile.kernels) {
    if (quantity == Quantity::launches) count += static_cast<double>(kernel.launches);
    for (const protocol::LineProfile& at : kernel.lines) {
      if (amount_of(quantity, at.counts) > amount_of(quantity, worst.counts)) worst = at;
    }
  }
  if (count <= most) return std::nullopt;
  const std::vector<Fact> facts{
      {"quantity", name_of(quantity)}, {"count", std::ceil(100 * count) / 100}, {"most", most}};
  return Breach{worst.line, say("rule.too-many", facts), say("rule.too-many.advice", facts)};
}

std::optional<Breach> breach_of(const StageContext& context, const course::Requirement& rule,
                                const protocol::Profile& profile) {
  protocol::Counts all;
  for (const protocol::KernelProfile& kernel : profile.kernels) all += kernel.counts;
  if (rule.used) return unused_feature(*rule.used, all);
  if (rule.limited) return passed_limit(*rule.limited, rule.most, profile, all);
  const auto objection =
      context.lab.problems().make(rule.judged, execution::public_seed)->review(rule.code, profile);
  if (!objection) return std::nullopt;
  return Breach{objection->line, objection->message, objection->advice};
}

void check_rule(const StageContext& context, const course::Requirement& rule, StageResult& seen) {
  const execution::CaseRun run = context.run_case(rule.judged, execution::public_seed,
                                                  {.simulation = {.on = true, .counts = true}});
  const std::string replay = replay_stage(context, Stage::technique);
  if (const auto lacking = run.log.defect_report(protocol::DefectKind::unsupported)) {
    Finding finding = describe_defect(context.host(), context.program, *lacking);
    finding.replay = replay;
    seen.withhold(Stage::correctness, std::move(finding));
    return;
  }
  // The counts of a call that stopped half way prove nothing.
  if (!run.step.succeeded()) {
    seen.withhold(Stage::correctness,
                  not_checked(say("rule.case-fails",
                                  {{"shape", rule.judged.shape.text()}, {"rule", rule.code}}),
                              say("rule.case-fails.advice"), replay_case(context, rule.judged)));
    return;
  }
  if (!run.log.reported_profile()) {
    seen.withhold(Stage::technique,
                  report_missing(context, Stage::technique, say("missing.counts")));
    return;
  }
  const std::optional<Breach> breach = breach_of(context, rule, run.log.profile());
  if (!breach) return;
  seen.findings.push_back(
      {.code = FindingCode::lab_rule,
       .stage = Stage::technique,
       .lines = execution::lines_in_kernel(context.program, {breach->line}),
       .message = say("failure", {{"where", on_case(rule.judged)}, {"what", breach->message}}),
       .advice = rule.advice.empty() ? breach->advice : Message(rule.advice),
       .replay = replay,
       .lab_rule = rule.code});
}

}  // namespace

StageResult check_lab_rules(const StageContext& context) {
  StageResult seen;
  if (!context.backend().has(course::Checker::simulator) || !context.earlier.did_real_work())
    return seen;
  for (const course::Requirement& rule : context.assignment().requirements)
    check_rule(context, rule, seen);
  return seen;
}

}  // namespace gpulab::stages

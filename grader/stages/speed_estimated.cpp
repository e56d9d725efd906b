// The performance stage on the simulator: estimates times from what the simulator counts.
#include "execution/counting.hpp"
#include "stages/coverage.hpp"
#include "stages/failure.hpp"
#include "stages/speed_advice.hpp"
#include "stages/stages.hpp"
#include "stages/sweep.hpp"
#include "stages/timed_case.hpp"
#include "support/parallel.hpp"

namespace gpulab::stages {
namespace {

// The real time is usually within this factor of the estimate. See docs/performance.md.
constexpr double usual_spread = 1.5;
constexpr double rough_spread = 3;

}  // namespace

StageResult estimate_speed(const StageContext& context) {
  const execution::LabBuilder& lab = context.lab;
  const course::TimedCase& timed = execution::simulated_case(lab);
  const course::Case counted = with_budget(context, timed.timed);
  const std::vector<course::Role> roles = compared_roles(context);

  context.host().progress("Estimating the time of " + timed.timed.shape.text());
  std::vector<execution::TimeEstimate> estimates(1 + roles.size());  // The submission's is first.
  execution::CaseRun run;
  std::optional<protocol::Profile> at_half;
  parallel_for(estimates.size() + 1, lab.host().jobs, [&](std::size_t i) {
    if (i == 0) {
      run = execution::count_second_call(lab, context.program, counted, context.seed_for(counted));
    } else if (i == estimates.size()) {
      at_half = execution::count_at_half(lab, context.program, counted);
    } else {
      estimates[i] = execution::estimate_reference(lab, name_of(roles[i - 1]));
    }
  });

  StageResult seen;
  if (run.saw(protocol::DefectKind::unsupported)) {
    seen.withhold(Stage::performance, describe_unsupported(context, timed.timed));
    return seen;
  }
  if (ran_out_early(run, counted)) {
    seen.withhold(Stage::performance, describe_slow_run(context, counted));
    return seen;
  }
  if (!run.passed()) {
    report_timed_failure(context, counted, run, seen);
    return seen;
  }
  if (!passes_timed_case(context, counted, seen)) return seen;
  if (!run.log.reported_profile()) {
    seen.withhold(Stage::performance,
                  report_missing(context, Stage::performance, say("missing.counts")));
    return seen;
  }

  // Counts say a lot about an input, so the counts that are shown come from the public input. So
  // does the estimate, like those of the references, unless the program saves itself work on that
  // input.
  const protocol::Profile graded = run.log.profile();
  if (context.options.secret_seeds)
    run = execution::count_second_call(lab, context.program, counted, execution::public_seed);
  const protocol::Profile shown = run.log.profile();
  const auto estimate_from = [&](const protocol::Profile& profile) {
    return execution::estimate_timed_case(lab, execution::on_real_case(lab, profile, at_half));
  };
  const bool is_typical = run.passed() && 2 * graded.instructions <= 3 * shown.instructions;
  const execution::TimeEstimate on_public_input = estimate_from(shown);
  estimates[0] = is_typical ? on_public_input : estimate_from(graded);
  const std::vector<execution::RoughPart> rough =
      lab.times_kernels(timed.timed) ? std::vector<execution::RoughPart>{}
                                     : execution::rough_parts_of(graded, estimates[0]);
  for (const execution::RoughPart part : rough)
    seen.notes.push_back(say("speed.rough", {{"part", name_of(part)}}));
  std::vector<TimedProgram> programs;
  programs.reserve(estimates.size());
  for (const execution::TimeEstimate& estimate : estimates) {
    programs.push_back({MedianInterval::exactly(estimate.seconds),
                        MedianInterval::exactly(estimates[0].seconds / estimate.seconds),
                        estimate.device});
  }
  Speed& speed = seen.speed.emplace(Speed{.shape = timed.timed.shape.text(),
                                          .scale = timed.scale,
                                          .work = timed_work(lab),
                                          .kernels_only = lab.times_kernels(timed.timed),
                                          .spread = rough.empty() ? usual_spread : rough_spread});
  set_programs(speed, programs);
  speed.naive_over_handout = speed.naive.seconds.median / speed.handout.seconds.median;
  seen.counts = study_profile(context.program, shown, on_public_input);
  return seen;
}

}  // namespace gpulab::stages

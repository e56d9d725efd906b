#include "scoring/speed.hpp"

namespace gpulab::scoring {
namespace {

// Advice for a submission whose extra time, over the hand-out reference, is mostly not in kernels.
Message advice_outside_kernels(const Speed& speed) {
  const auto& own = speed.submission.device_time;
  const auto& handout = speed.handout.device_time;
  if (!own || !handout || speed.kernels_only) return {};
  const double extra = speed.submission.seconds.median - speed.handout.seconds.median;
  const double extra_in_copies = own->copy_seconds - handout->copy_seconds;
  const double extra_elsewhere =
      extra - extra_in_copies - (own->kernel_seconds - handout->kernel_seconds);
  if (extra_elsewhere > extra / 2) {
    return say("speed.outside-kernels", {{"time", speed.submission.seconds.median -
                                                      own->kernel_seconds - own->copy_seconds}});
  }
  if (extra_in_copies > extra / 2) {
    return say("speed.slow-copies",
               {{"time", own->copy_seconds}, {"handout", handout->copy_seconds}});
  }
  return {};
}

}  // namespace

// The curve is made of straight lines against the logarithm of time, so that getting twice as fast
// is always worth the same number of marks.
double speed_share(double time, double naive_time, const course::Rubric& rubric) {
  const double naive = std::max(naive_time, least_reference_gap);
  const double share =
      time <= naive ? std::lerp(rubric.naive_share, 1.0,
                                std::log(naive / time) / std::log(naive / rubric.handout_slack))
                    : std::lerp(rubric.naive_share, 0.0,
                                std::log(time / naive) / std::log(rubric.zero_at_naive));
  return std::clamp(share, 0.0, 1.0);
}

double speed_share(const Speed& speed, const course::Rubric& rubric) {
  return speed_share(speed.handout.ratio.median, speed.naive_over_handout, rubric);
}

double best_speed_share(const Speed& speed, const course::Rubric& rubric) {
  if (!speed.noisy) return speed_share(speed, rubric);
  const double least_time = speed.handout.ratio.low;
  return speed_share(least_time, least_time / speed.naive.ratio.low, rubric);
}

double speed_noise(const MedianInterval& time, const MedianInterval& naive_time,
                   const course::Rubric& rubric) {
  const double way_to_naive =
      std::log(time.median / rubric.handout_slack) /
      std::log(std::max(naive_time.median, least_reference_gap) / rubric.handout_slack);
  return std::max(time.relative_half_width(),
                  std::min(way_to_naive, 1.0) * naive_time.relative_half_width());
}

std::vector<Fact> facts_of(const Speed& speed, const course::Rubric& rubric) {
  // The mark rests on the median of the ratios, so the times that are quoted follow from that too.
  const double handout = speed.submission.seconds.median / speed.handout.ratio.median;
  const double naive = handout * std::max(speed.naive_over_handout, least_reference_gap);
  return {{"time", speed.submission.seconds.median},  {"estimated", speed.scale.has_value()},
          {"kernels_only", speed.kernels_only},       {"full", speed_share(speed, rubric) >= 1},
          {"needed", handout * rubric.handout_slack}, {"naive", naive},
          {"naive_share", rubric.naive_share},        {"none", naive * rubric.zero_at_naive}};
}

Message summary_of(const Speed& speed, const course::Rubric& rubric) {
  Message summary = say("speed.summary", facts_of(speed, rubric));
  if (speed.spread > 1) {
    const auto marks_at = [&](double factor) {
      return std::round(rubric.performance_marks * speed_share(speed.handout.ratio.median * factor,
                                                               speed.naive_over_handout, rubric));
    };
    const double least = marks_at(speed.spread);
    const double most = marks_at(1 / speed.spread);
    summary.set("range",
                say("speed.range", {{"least", least}, {"most", most}, {"same", least == most}}));
  }
  return summary;
}

Message most_helpful_advice(const Speed& speed, const std::optional<Counts>& counts,
                            const course::Rubric& rubric) {
  if (speed_share(speed, rubric) >= 1) return {};
  Message advice = counts && !counts->advice.empty() ? counts->advice.front().message
                                                     : advice_outside_kernels(speed);
  if (advice.empty() && rubric.speed_advice.empty()) return {};
  return say("speed.most-helpful",
             {{"advice", std::move(advice)}, {"from_lab", rubric.speed_advice}});
}

}  // namespace gpulab::scoring

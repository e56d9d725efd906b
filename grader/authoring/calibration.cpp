#include "authoring/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "scoring/speed.hpp"

namespace gpulab::authoring {
namespace {

using course::GpuProfile;

enum class Using : bool { half, all };

// The first two places are the references', so the next two make up for them. Then they take turns.
bool is_held_out(std::size_t place) { return place == 2 || (place > 2 && place % 2 == 1); }

// It grows only as the logarithm of a large error, so that a solution which the model cannot
// describe, such as one that works on the host, does not bend the figures for all the others.
double cost_of_error(double estimated, double measured) {
  if (estimated <= 0 || measured <= 0) return 0;
  constexpr double ordinary_error = 0.25;
  return std::log1p(std::pow(std::log(estimated / measured) / ordinary_error, 2));
}

double cost_of_fit(const GpuProfile& gpu, const GpuProfile& start,
                   const std::vector<LabSamples>& labs, Using those) {
  double cost = 0;
  for (const course::GpuFigure& figure : course::gpu_figures) {
    cost += 0.5 * std::abs(std::log(gpu.*figure.value / start.*figure.value));
  }
  for (const LabSamples& lab : labs) {
    for (std::size_t i = 0; i < lab.samples.size(); ++i) {
      if (those == Using::half && is_held_out(i)) continue;
      const execution::TimeEstimate& measured = lab.samples[i].measured;
      const execution::TimeEstimate made = execution::estimate_time(gpu, lab.samples[i].counts);
      // Marks rest on the call. Its parts tell the figures apart.
      cost += (2 * cost_of_error(made.seconds, measured.seconds)) +
              cost_of_error(made.device.kernel_seconds, measured.device.kernel_seconds) +
              (0.5 * cost_of_error(made.device.copy_seconds, measured.device.copy_seconds));
    }
  }
  return cost;
}

// The model takes maxima, so it has no useful gradient. This tries each figure in turn, a factor up
// and down, and makes the factor smaller when nothing helps.
GpuProfile fit_figures(const GpuProfile& start, const std::vector<LabSamples>& labs, Using those) {
  GpuProfile best = start;
  double least = cost_of_fit(best, start, labs, those);
  for (double factor = 4; factor > 1.001;) {
    const double before = least;
    for (const course::GpuFigure& figure : course::gpu_figures) {
      for (const double change : {factor, 1 / factor}) {
        GpuProfile tried = best;
        tried.*figure.value =
            std::clamp(best.*figure.value * change, figure.range.least, figure.range.most);
        if (const double cost = cost_of_fit(tried, start, labs, those); cost < least) {
          best = tried;
          least = cost;
        }
      }
    }
    if (least == before) factor = std::sqrt(factor);
  }
  return best;
}

std::optional<double> correlation_of(std::vector<Calibration::Row> rows, bool held_out_only) {
  std::erase_if(rows, [&](const Calibration::Row& row) { return held_out_only && !row.held_out; });
  std::vector<double> measured;
  std::vector<double> estimated;
  for (const Calibration::Row& row : rows) {
    measured.push_back(row.measured.seconds);
    estimated.push_back(row.estimated.seconds);
  }
  return execution::rank_correlation(measured, estimated);
}

Calibration::Lab judge_lab(const GpuProfile& gpu, const LabSamples& lab,
                           bool (*was_left_out)(std::size_t)) {
  Calibration::Lab judged{lab.assignment, lab.shape};
  for (const CalibrationSample& sample : lab.samples) {
    judged.rows.push_back({sample.name, was_left_out(judged.rows.size()), sample.measured,
                           execution::estimate_time(gpu, sample.counts)});
  }
  const auto share = [&](const Calibration::Row& row,
                         execution::TimeEstimate Calibration::Row::* kind) {
    const double handout = (judged.rows[1].*kind).seconds;
    return scoring::speed_share((row.*kind).seconds / handout,
                                (judged.rows[0].*kind).seconds / handout, lab.rubric);
  };
  for (Calibration::Row& row : judged.rows) {
    row.measured_share = share(row, &Calibration::Row::measured);
    row.estimated_share = share(row, &Calibration::Row::estimated);
  }
  judged.rank_correlation = correlation_of(judged.rows, true);
  judged.rank_correlation_of_all = correlation_of(judged.rows, false);
  return judged;
}

Calibration judge_labs(const GpuProfile& gpu, const std::vector<LabSamples>& labs,
                       bool (*was_left_out)(std::size_t)) {
  Calibration made{gpu};
  for (const LabSamples& lab : labs) {
    for (const Calibration::Row& row :
         made.labs.emplace_back(judge_lab(gpu, lab, was_left_out)).rows) {
      if (!row.held_out) continue;
      ++made.held_out;
      if (std::abs(row.estimated_share - row.measured_share) <= agreeing_share) ++made.agreeing;
    }
  }
  return made;
}

}  // namespace

Calibration calibrate(const GpuProfile& start, const std::vector<LabSamples>& labs) {
  Calibration made = judge_labs(fit_figures(start, labs, Using::half), labs, is_held_out);
  made.gpu = fit_figures(start, labs, Using::all);
  return made;
}

Calibration judge_estimate(const GpuProfile& gpu, const std::vector<LabSamples>& labs) {
  return judge_labs(gpu, labs, [](std::size_t place) { return place >= 2; });
}

}  // namespace gpulab::authoring

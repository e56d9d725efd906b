#include "grading/specimens.hpp"

#include <fmt/format.h>

#include "submission/submission.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using Solutions = std::vector<std::pair<std::string, FileSet>>;

Solutions solutions_of(const trial::Rigs& rigs, const course::Backend& backend) {
  const course::Assignment& assignment = rigs.assignment();
  course::require_references(assignment);
  std::map<std::string, FileSet> by_name = rigs.course().samples(assignment, backend);
  for (const course::Reference& reference : assignment.ladder(backend.name)->references) {
    if (reference.role == course::Reference::Role::baseline) continue;
    if (!by_name
             .emplace(reference.name,
                      submission::read_submission(reference.folder, assignment.file_rules()).files)
             .second) {
      throw UsageError(fmt::format("{} has both a reference and a sample called {}. Rename one.",
                                   assignment.id, reference.name));
    }
  }
  Solutions solutions;
  for (const char* name : {"naive", "handout"})
    solutions.emplace_back(name, by_name.extract(name).mapped());
  solutions.insert(solutions.end(), by_name.begin(), by_name.end());
  return solutions;
}

Entrant entrant_of(const trial::Rig& rig, const Solutions::value_type& solution) {
  return {solution.first, rig.build_own(solution.second, "the " + solution.first + " reference")};
}

}  // namespace

bool can_calibrate(const course::Assignment& assignment, const course::Backend& backend) {
  const course::TimedCase* real = assignment.timed_on(backend.name, course::DeviceKind::gpu);
  const course::TimedCase* small = assignment.timed_on(backend.name, course::DeviceKind::simulator);
  return assignment.ladder(backend.name) != nullptr && real != nullptr && small != nullptr &&
         (small->scale > 1 || small->timed.shape == real->timed.shape);
}

void add_gpu_times(trial::Rigs& rigs, const course::Backend& backend, GpuTimes& measured) {
  const Solutions solutions = solutions_of(rigs, backend);
  const trial::Rig& rig = rigs.of(backend, course::DeviceKind::gpu);
  measured.device = rig.platform().device().name;
  measured.peak_flops = rig.platform().device().peak_flops;
  rig.workshop().progress("Timing " + rig.assignment().id);
  Field field(solutions.size());
  parallel_for(field.size(), rig.workshop().jobs,
               [&](std::size_t i) { field[i] = entrant_of(rig, solutions[i]); });
  const Benchmark timed =
      time_field(rig, field, *rig.assignment().timed_case(backend.name, course::DeviceKind::gpu),
                 {.least_rounds = 9, .most_rounds = 9, .most_seconds = 5});
  GpuTimes::Lab& lab = measured.labs[timed.assignment] = {timed.shape};
  for (const Benchmark::Row& row : timed.rows) {
    lab.solutions[row.name] = {row.seconds.median, row.device_time.value_or(trial::DeviceTime{})};
  }
}

LabSpecimens count_specimens(trial::Rigs& rigs, const course::Backend& backend,
                             const GpuTimes& measured) {
  const course::Assignment& assignment = rigs.assignment();
  const course::TimedCase& small =
      *assignment.timed_on(backend.name, course::DeviceKind::simulator);
  LabSpecimens lab{assignment.id,
                   assignment.timed_case(backend.name, course::DeviceKind::gpu)->shape.text(),
                   small.scale, small.growth, assignment.rubric};
  const Solutions solutions = solutions_of(rigs, backend);
  const auto timed = measured.labs.find(lab.assignment);
  for (const auto& [name, files] : solutions) {
    if (timed == measured.labs.end() || timed->second.shape != lab.shape ||
        !timed->second.solutions.contains(name)) {
      throw UsageError(
          fmt::format("There is no time for {}'s {} on {}. Time the labs again, on the GPU.",
                      lab.assignment, name, lab.shape));
    }
    lab.specimens.push_back({.name = name, .measured = timed->second.solutions.at(name)});
  }
  const trial::Rig& rig = rigs.of(backend, course::DeviceKind::simulator);
  rig.workshop().progress("Counting " + assignment.id);
  parallel_for(solutions.size(), rig.workshop().jobs, [&](std::size_t i) {
    const auto [name, program] = entrant_of(rig, solutions[i]);
    lab.specimens[i].counts = trial::count_own(rig, program, name);
  });
  return lab;
}

}  // namespace gpulab::grading

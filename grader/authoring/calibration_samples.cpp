#include "authoring/calibration_samples.hpp"

#include <fmt/format.h>

#include "submission/submission.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::authoring {
namespace {

using Solutions = std::vector<std::pair<std::string, FileSet>>;

Solutions solutions_of(const execution::LabBuilders& builders, const course::Backend& backend) {
  const course::Assignment& assignment = builders.assignment();
  course::require_references(assignment);
  std::map<std::string, FileSet> by_name = builders.course().samples(assignment, backend);
  for (const course::Reference& reference : assignment.reference_set(backend.name)->references) {
    if (reference.role == course::Role::baseline) continue;
    if (!by_name.emplace(reference.name, submission::read_reference(reference, assignment).files)
             .second) {
      throw UsageError(fmt::format("{} has both a reference and a sample called {}. Rename one.",
                                   assignment.id, reference.name));
    }
  }
  Solutions solutions;
  for (const std::string& name : {name_of(course::Role::naive), name_of(course::Role::handout)})
    solutions.emplace_back(name, by_name.extract(name).mapped());
  solutions.insert(solutions.end(), by_name.begin(), by_name.end());
  return solutions;
}

stages::NamedProgram build_solution(const execution::LabBuilder& builder,
                                    const Solutions::value_type& solution) {
  return {solution.first,
          builder.build_course_code(solution.second, "the " + solution.first + " reference")};
}

}  // namespace

bool can_calibrate(const course::Assignment& assignment, const course::Backend& backend) {
  const course::TimedCase* real = assignment.timed_on(backend.name, course::DeviceKind::gpu);
  const course::TimedCase* small = assignment.timed_on(backend.name, course::DeviceKind::simulator);
  return assignment.reference_set(backend.name) != nullptr && real != nullptr && small != nullptr &&
         (small->scale > 1 || small->timed.shape == real->timed.shape);
}

void add_gpu_times(execution::LabBuilders& builders, const course::Backend& backend,
                   GpuTimes& measured) {
  const Solutions solutions = solutions_of(builders, backend);
  const execution::LabBuilder& builder = builders.for_backend(backend, course::DeviceKind::gpu);
  measured.device = builder.device().name;
  measured.peak_flops = builder.device().peak_flops;
  builder.host().progress("Timing " + builder.assignment().id);
  stages::NamedPrograms named(solutions.size());
  parallel_for(named.size(), builder.host().jobs,
               [&](std::size_t i) { named[i] = build_solution(builder, solutions[i]); });
  const Benchmark timed = time_named_programs(
      builder, named, *builder.assignment().timed_case(backend.name, course::DeviceKind::gpu),
      {.least_rounds = 9, .most_rounds = 9, .most_seconds = 5});
  GpuTimes::Lab& lab = measured.labs[timed.assignment] = {timed.shape};
  for (const Benchmark::Row& row : timed.rows) {
    lab.solutions[row.name] = {row.seconds.median,
                               row.device_time.value_or(execution::DeviceTime{})};
  }
}

LabSamples count_samples(execution::LabBuilders& builders, const course::Backend& backend,
                         const GpuTimes& measured) {
  const course::Assignment& assignment = builders.assignment();
  LabSamples lab{assignment.id,
                 assignment.timed_case(backend.name, course::DeviceKind::gpu)->shape.text(),
                 assignment.rubric};
  const Solutions solutions = solutions_of(builders, backend);
  const auto timed = measured.labs.find(lab.assignment);
  for (const auto& [name, files] : solutions) {
    if (timed == measured.labs.end() || timed->second.shape != lab.shape ||
        !timed->second.solutions.contains(name)) {
      throw UsageError(
          fmt::format("There is no time for {}'s {} on {}. Time the labs again, on the GPU.",
                      lab.assignment, name, lab.shape));
    }
    lab.samples.push_back({.name = name, .measured = timed->second.solutions.at(name)});
  }
  const execution::LabBuilder& builder =
      builders.for_backend(backend, course::DeviceKind::simulator);
  builder.host().progress("Counting " + assignment.id);
  parallel_for(solutions.size(), builder.host().jobs, [&](std::size_t i) {
    const auto [name, program] = build_solution(builder, solutions[i]);
    lab.samples[i].counts = execution::count_course_code(builder, program, name);
  });
  return lab;
}

}  // namespace gpulab::authoring

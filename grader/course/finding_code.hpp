// Every kind of finding. Manifests, expect.xml files and results use these names, and
// docs/grading.md says what each one means.
#pragma once

#include <algorithm>

#include "support/enum_names.hpp"

namespace gpulab::course {

enum class FindingCode : std::uint8_t {
  build_failed,
  build_interrupted,
  foreign_build,
  several_solutions,
  unreadable_submission,
  ambiguous_backend,
  backend_not_accepted,
  wrong_answer,
  reported_failure,
  crash,
  timeout,
  memory_limit,
  output_limit,
  process_limit,
  out_of_bounds,
  misaligned,
  use_after_free,
  host_pointer,
  race,
  uninitialized,
  barrier_divergence,
  undefined_behavior,
  leak,
  refused_launch,
  device_unused,
  device_underused,
  forbidden_library,
  lab_rule,  // A <require> of the manifest, which gives the finding a name of its own.
  unchecked_device,
  unchecked_allocation,
  unchecked_transfer,
  unchecked_launch,
  silent_failure,
  unsupported,
  too_slow_to_simulate,
  not_checked,
  report_missing,
  unrepeatable,
  machine_busy,
  doubtful_time,
};

// Reports show findings in this order.
enum class FindingCategory : std::uint8_t {
  cannot_run,
  wrong_result,
  memory_error,
  technique,
  error_handling,
  not_examined
};

struct FindingKind {
  FindingCode code;
  const char* name;
  FindingCategory category;
  bool can_cost_safety_marks = false;  // A manifest may have a <deduct> for it.
  bool is_reported_once = false;       // However many stages notice it.
};

inline constexpr auto finding_kinds = [] {
  using enum FindingCode;
  using enum FindingCategory;
  return std::to_array<FindingKind>({
      {build_failed, "build-failed", cannot_run},
      {build_interrupted, "build-interrupted", cannot_run},
      {foreign_build, "foreign-build", cannot_run},
      {several_solutions, "several-solutions", cannot_run},
      {unreadable_submission, "unreadable-submission", cannot_run},
      {ambiguous_backend, "ambiguous-backend", cannot_run},
      {backend_not_accepted, "backend-not-accepted", cannot_run},
      {wrong_answer, "wrong-answer", wrong_result},
      {reported_failure, "reported-failure", wrong_result},
      {crash, "crash", wrong_result, true},
      {timeout, "timeout", wrong_result, true},
      {memory_limit, "memory-limit", wrong_result},
      {output_limit, "output-limit", wrong_result},
      {process_limit, "process-limit", wrong_result},
      {out_of_bounds, "out-of-bounds", memory_error, true},
      {misaligned, "misaligned", memory_error, true},
      {use_after_free, "use-after-free", memory_error, true},
      {host_pointer, "host-pointer", memory_error, true},
      {race, "race", memory_error, true},
      {uninitialized, "uninitialized", memory_error, true},
      {barrier_divergence, "barrier-divergence", memory_error, true},
      {undefined_behavior, "undefined-behavior", memory_error, true},
      {leak, "leak", memory_error, true},
      {refused_launch, "refused-launch", wrong_result, true},
      {device_unused, "device-unused", technique},
      {device_underused, "device-underused", technique, false, true},
      {forbidden_library, "forbidden-library", technique, false, true},
      {lab_rule, "lab-rule", technique},
      {unchecked_device, "unchecked-device", error_handling},
      {unchecked_allocation, "unchecked-allocation", error_handling},
      {unchecked_transfer, "unchecked-transfer", error_handling},
      {unchecked_launch, "unchecked-launch", error_handling},
      {silent_failure, "silent-failure", error_handling},
      {unsupported, "unsupported", not_examined},
      {too_slow_to_simulate, "too-slow-to-simulate", not_examined},
      {not_checked, "not-checked", not_examined},
      {report_missing, "report-missing", not_examined, false, true},
      {unrepeatable, "unrepeatable", not_examined},
      {machine_busy, "machine-busy", not_examined},
      {doubtful_time, "doubtful-time", not_examined},
  });
}();
static_assert(std::ranges::is_sorted(finding_kinds, {}, &FindingKind::code) &&
              finding_kinds.size() == static_cast<std::size_t>(finding_kinds.back().code) + 1);

constexpr const FindingKind& kind_of(FindingCode code) {
  return finding_kinds.at(static_cast<std::size_t>(code));
}

constexpr auto names_of(FindingCode /*tag*/) {
  std::array<const char*, finding_kinds.size()> names{};
  std::ranges::transform(finding_kinds, names.begin(), &FindingKind::name);
  return names;
}

}  // namespace gpulab::course

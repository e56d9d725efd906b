// What the stages saw. It holds no marks: those are a function of this and the rubric alone.
// It holds nothing from a secret run either, beyond a shape and a code, so it can be shown.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "execution/symbols.hpp"
#include "grading/counts.hpp"
#include "grading/sweep.hpp"

namespace gpulab::grading {

using execution::Lines;
using execution::SourceLine;

enum class Stage : std::uint8_t {
  build,
  correctness,
  technique,
  error_handling,
  safety,
  performance
};
constexpr course::Names stage_names =
    "build correctness technique error_handling safety performance";
std::string name_of(Stage stage);
std::set<Stage> all_stages();

// What a finding does beyond its own section.
enum class Effect : std::uint8_t { none, not_built, voids_marks, needs_review };
constexpr course::Names effect_names = "none not_built voids_marks needs_review";
std::string name_of(Effect effect);

struct DeviceThread {
  std::string kernel;
  protocol::Dim block;
  protocol::Dim thread;
};

// All its text is printable.
struct Finding {
  std::string code;
  Stage stage = Stage::build;
  Effect effect = Effect::none;
  Lines lines;  // Where, then the lines that called it. Empty if no line is to blame.
  std::string message;
  std::string advice;
  std::string output;             // What the compiler or the program printed.
  std::string replay;             // A command.
  std::vector<std::string> also;  // Other cases or lines with the same cause.
  std::string shape;  // Of the failed case that it tells of, until a checker has found the cause.

  std::optional<SourceLine> other;  // The other access of a race, or the other barrier.
  std::optional<DeviceThread> thread;
  std::string allocation;
};

// The codes of a case that neither passed nor failed for certain, which holds correctness back.
constexpr const char* unsupported_code = "unsupported";
constexpr const char* too_slow_code = "too-slow-to-simulate";
// The code of the finding that holds the mark for speed back, until the work is timed again.
constexpr const char* machine_busy_code = "machine-busy";

struct CaseOutcome {
  course::Case test_case;
  std::optional<std::string> failure;  // The finding's code.

  [[nodiscard]] bool is_undecided() const {
    return failure == unsupported_code || failure == too_slow_code;
  }
};

// A case that this device runs for nobody.
struct SkippedCase {
  course::Case test_case;
  std::string reason;
};

// A section that this machine cannot examine, whoever's work it is.
struct Gap {
  Stage stage = Stage::performance;
  std::string reason;  // A clause: "Oclgrind is not installed".
  std::string remedy;  // A sentence that says what would examine the section.
};

enum class Handling : std::uint8_t { recovered, reported, silent, unchecked };
constexpr course::Names handling_names = "recovered reported silent unchecked";
std::string name_of(Handling handling);

struct SiteOutcome {
  course::FaultClass fault_class = course::FaultClass::device;
  std::string fault;  // "cudaMalloc fails"
  Lines lines;
  Handling handling = Handling::unchecked;
};

struct TimedProgram {
  std::string name;
  execution::MedianInterval seconds;
  execution::MedianInterval ratio;  // The submission's time over this one's.
  std::optional<execution::DeviceTime> device_time;
};

struct Speed {
  std::string shape;
  std::size_t rounds = 0;
  std::vector<TimedProgram> programs;  // The submission, "handout", "naive", and perhaps "tuned".
  double naive_over_handout = 0;
  bool noisy = false;
  std::optional<double>
      scale;  // Of an estimate, which has no rounds: how much larger a case it is for.
  plugin::Work work;
  std::string why_untraced;  // Why the rungs have no device times, if that is known.

  [[nodiscard]] const TimedProgram* find(std::string_view name) const;
};

struct Picture {
  std::string shape;
  plugin::Arrays arrays;
};

struct Observations {
  std::set<Stage> stages;                         // Those that were asked for.
  std::vector<course::FaultClass> fault_classes;  // Those that apply.
  std::vector<CaseOutcome> cases;
  std::vector<SkippedCase> skipped;
  std::map<std::string, std::size_t> case_counts;  // By group, the skipped cases included.
  std::vector<Gap> gaps;
  std::vector<SiteOutcome> sites;
  std::optional<Speed> speed;
  std::vector<SweptSize> sizes;    // Of the submission and the hand-out rung,
  std::vector<SweptSize> scaling;  // as are these, by the number of cores.
  std::optional<Picture> picture;
  std::optional<Counts> counts;
  std::set<Stage> withheld;  // Their marks wait for a person. A finding says why.
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // What was left unchecked, and why.
  bool checked_in_full = true;     // The debug build was built, and ran every case to its end.
  bool machine_was_busy = false;   // Timing again may well give another result.
  std::optional<std::string> grader_error;
  std::optional<plugin::Seed> timed_seed;  // On which the timing failed. It is for staff alone.

  [[nodiscard]] bool has(Effect effect) const;
  [[nodiscard]] bool has_finding(std::string_view code) const;
  [[nodiscard]] const Gap* gap_in(Stage stage) const;
  void set_gap(Gap gap);
  [[nodiscard]] bool did_real_work() const;  // A case that is not trivial passed.
};

}  // namespace gpulab::grading

// An assignment's manifest, as plain structs. See docs/formats.md.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/backend.hpp"

namespace gpulab::course {

// What the plug-in makes a problem from, written n=1024,keys=uniform.
class Shape {
 public:
  Shape() = default;
  explicit Shape(std::string_view text);  // Throws std::invalid_argument.

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::map<std::string, std::string>& values() const { return values_; }
  bool operator==(const Shape& other) const { return values_ == other.values_; }

 private:
  std::string text_;
  std::map<std::string, std::string> values_;
};

enum class SizeClass : std::uint8_t { small, medium, large };

struct Case {
  Shape shape;
  std::string group;
  SizeClass size = SizeClass::small;
  bool secret = false;
  bool trivial = false;  // A program that does no real work may pass it.
  std::string origin;    // Where it was written, for error messages.
  std::optional<DeviceKind> only_on;
  // On the simulator, in warp instructions. Grading sets these once it has run the naive reference.
  std::optional<double> naive_instructions;
  std::optional<double> instruction_budget;  // In place of the limit for its size.
  double time_share = 1;  // Of the limit on seconds. It is less while a reference is being tried.
};

struct Rubric {
  struct Group {
    std::string name;
    std::string title;
    double marks = 0;
  };
  std::vector<Group> groups;
  std::map<std::string, double> penalties;  // Off the correctness marks, by finding code.

  double error_handling_marks = 0;
  double silent_share = 0.5;

  double safety_marks = 0;
  double default_deduction = 0;
  std::map<std::string, double> deductions;  // By finding code.

  double performance_marks = 0;
  double naive_share = 0.5;    // What the naive rung's time earns.
  double handout_slack = 1.1;  // All marks up to this times the hand-out rung's time,
  double zero_at_naive = 4;    // and none from this times the naive rung's.
  std::string speed_advice;
};

struct Limits {
  double build_seconds = 120;
  double setup_seconds = 10;
  std::array<double, 3> call_seconds{2, 5, 15};  // By size class.
  // On the simulator, by size class, in warp instructions.
  std::array<double, 3> call_instructions{2.5e8, 5e8, 1e9};
  // How far those may be raised, for a case on which the naive reference itself needs many. A limit
  // that the manifest states is never raised.
  std::array<double, 3> most_call_instructions{5e9, 1e10, 2e10};
  double oclgrind_kib = 48;  // The arrays of the largest case that Oclgrind runs.
  double memory_mib = 2048;
  double disk_mib = 256;
  double output_kib = 1024;
  double threads = 512;
  double cores = 4;
};

// Library code that does the student's job. Patterns are shell globs over demangled names.
struct Forbidden {
  std::string name;
  std::string kernel;  // On back ends that launch kernels: it was launched.
  std::string symbol;  // On the others: it was linked.
};

// A way of working that the plug-in judges from the simulator's counts on one case.
struct Requirement {
  std::string code;
  Case judged;
};

struct Reference {
  // A baseline is only timed, by `bench`. Another style of solution is only graded, by `verify`.
  enum class Role : std::uint8_t { rung, baseline, style };

  std::string name;
  fs::path folder;
  Role role = Role::rung;
  std::string link_flags;             // For a baseline: a library that submissions do not get,
  std::optional<DeviceKind> only_on;  // and the one kind of device on which it runs.
};

// In a release for students, this stands for a rung.
struct RecordedTime {
  std::string rung;
  DeviceKind device = DeviceKind::simulator;
  std::string device_name;
  double peak_flops = 0;
  double seconds = 0;
  double kernel_seconds = 0;
  double copy_seconds = 0;
};

// What the assignment offers for one back end.
struct ReferenceSet {
  std::string backend;
  std::string link_flags;
  std::vector<Reference> references;
  double template_marks = 0;  // What the untouched template earns.
  bool released = false;      // Then it has no references.
  std::vector<RecordedTime> recorded;

  [[nodiscard]] const Reference* find(std::string_view name) const;
  [[nodiscard]] const RecordedTime* record_of(std::string_view rung, DeviceKind device) const;
};

struct TimedCase {
  Case timed;
  DeviceKind device = DeviceKind::gpu;
  std::string backend;  // Empty for any.
  double scale = 1;     // On the simulator: how many times more work a GPU's case is,
  double growth = 1;    // and how many times more data and threads.
};

// One row of a table of time against size.
struct SweptCase {
  Case timed;
  DeviceKind device = DeviceKind::gpu;
  std::string label;  // The part of the shape that varies.
};

// One case, timed on more and more of a CPU's cores.
struct Scaling {
  Case timed;
  std::string backend;
  std::vector<unsigned> counts;
  std::string unit;  // "threads"
};

// A solution has its own `main`, and is built by its own Makefile.
struct WholeProgram {
  std::string name;
  std::vector<std::string> arguments;
};

// Which of a student's files are their own work.
struct FileRules {
  FileSet provided;  // The course's files, by their names in a student's folder.
  bool with_makefiles = false;
  FileSet
      replacements;  // The versions of those files that a back end's template has in their place.
};

struct Picture {
  fs::path page;  // Markup and script for the body of `gpulab view`'s page.
  Case drawn;
};

struct Assignment {
  std::string id;
  std::string title;
  fs::path folder;

  std::optional<WholeProgram> program;  // Then there is no header and no adapter.
  fs::path header;
  fs::path adapter;
  std::vector<fs::path> plugin_sources;
  std::vector<fs::path> student_files;  // Copied by `start`; a student's copies are not built.
  std::map<fs::path, std::string> generated;  // Those of the above that a <function> stands for.

  Limits limits;
  std::map<std::string, double> tolerances;
  std::vector<Case> cases;
  std::vector<FaultClass> fault_classes;
  std::vector<Forbidden> forbidden;
  std::vector<Requirement> requirements;
  double device_work_floor = 0;  // As a share of the hand-out rung's kernel time.
  std::vector<TimedCase> timed_cases;
  std::vector<SweptCase> swept_cases;
  std::optional<fs::path> one_core;  // A serial solution, against which sweeps find a break-even.
  std::vector<Scaling> scalings;
  double least_kernel_share = 0.25;  // Of the hand-out rung's call, for `verify`.
  std::optional<Picture> picture;
  std::vector<ReferenceSet> reference_sets;
  Rubric rubric;
  std::string canonical_text;  // All of the manifest that can change what a grading observes.

  [[nodiscard]] fs::path course_root() const { return folder.parent_path().parent_path(); }
  [[nodiscard]] fs::path datasets() const { return course_root() / "datasets" / id; }
  [[nodiscard]] FileRules file_rules() const;
  [[nodiscard]] FileSet read_student_files() const;  // By their names in a student's folder.
  [[nodiscard]] std::vector<std::string> backend_names() const;
  [[nodiscard]] const ReferenceSet* reference_set(std::string_view backend) const;
  [[nodiscard]] const TimedCase* timed_on(std::string_view backend, DeviceKind device) const;
  [[nodiscard]] const Case* timed_case(std::string_view backend, DeviceKind device) const;
};

// Throws a UsageError for a release for students.
void require_references(const Assignment& assignment);

// `backends` are those that the course has.
Assignment load_assignment(const fs::path& course, const std::string& id,
                           const std::vector<Backend>& backends);

}  // namespace gpulab::course

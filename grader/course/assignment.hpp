// An assignment's manifest, as plain structs. See docs/formats.md.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/backend.hpp"
#include "course/finding_code.hpp"
#include "course/stage.hpp"
#include "course/variant.hpp"

namespace gpulab::course {

// The parameters of a test case, from which the plug-in makes its input: n=1024,keys=uniform.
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
constexpr auto names_of(SizeClass /*tag*/) { return std::array{"small", "medium", "large"}; }

// What a timed case's time is.
enum class Clock : std::uint8_t { call, kernels };
constexpr auto names_of(Clock /*tag*/) { return std::array{"call", "kernels"}; }

struct Case {
  Shape shape;
  std::string group;
  SizeClass size = SizeClass::small;
  bool secret = false;
  bool trivial = false;  // A program that does no real work may pass it.
  std::string origin;    // Where it was written, for error messages.
  std::optional<DeviceKind> only_on;
  // The naive reference's warp instructions on the simulator. Grading sets this and the budget
  // below.
  std::optional<double> naive_instructions;
  std::optional<double> instruction_budget;  // Replaces the limit for the case's size class.
  // The share of the time limit that applies. It is below 1 while a reference is being tried.
  double time_share = 1;
  Clock clock = Clock::call;
  // Its input is a secret file, and not made from a seed. So no run of it may ever be shown.
  bool has_secret_data = false;
};

struct Rubric {
  struct Group {
    std::string name;
    std::string title;
    double marks = 0;
  };
  // A step of the hand-out. It is done when all the parts that it lists are right.
  struct Milestone {
    std::string title;
    std::vector<std::string> groups;
    std::vector<std::string> rules;  // The codes of <require> elements.
    std::vector<Stage> sections;
  };

  std::vector<Group> groups;
  std::vector<Milestone> milestones;
  std::map<std::string, double> penalties;  // Taken off the correctness marks, by the rule's code.

  double error_handling_marks = 0;
  double silent_share = 0.5;

  double safety_marks = 0;
  double default_deduction = 0;
  std::map<FindingCode, double> deductions;

  double performance_marks = 0;
  double naive_share = 0.5;    // The share of the marks that the naive reference's time earns.
  double handout_slack = 1.1;  // Full marks up to this many times the hand-out reference's time.
  double zero_at_naive = 4;    // No marks from this many times the naive reference's time.
  std::string speed_advice;
};

struct Limits {
  double build_seconds = 120;
  double setup_seconds = 10;
  std::array<double, 3> call_seconds{2, 5, 15};  // By size class.
  // On the simulator, by size class, in warp instructions.
  std::array<double, 3> call_instructions{2.5e8, 5e8, 1e9};
  // How far call_instructions may be raised for a case on which the naive reference needs many. A
  // limit that the manifest states is never raised.
  std::array<double, 3> most_call_instructions{5e9, 1e10, 2e10};
  double oclgrind_kib = 48;  // The size of the arrays of the largest case that Oclgrind runs.
  double memory_mib = 2048;
  double disk_mib = 256;
  double output_kib = 1024;
  double threads = 512;
  double cores = 4;
};

// Library code that does the student's job. Patterns are shell globs over demangled names.
struct Forbidden {
  std::string name;
  std::string kernel;  // For back ends that launch kernels: the name of a launched kernel.
  std::string symbol;  // For other back ends: the name of a linked symbol.
};

// A technique that the lab requires. It is judged from the simulator's counts on one case.
struct Requirement {
  enum class Feature : std::uint8_t { shared_memory, constant_memory, shuffle, tensor_cores };
  enum class Quantity : std::uint8_t {
    launches,
    global_atomics,
    sectors_per_request,
    bank_conflicts
  };

  std::string code;
  Case judged;
  // With neither of these, the plug-in judges it.
  std::optional<Feature> used;
  std::optional<Quantity> limited;
  double most = 0;
  std::string advice;
};
constexpr auto names_of(Requirement::Feature /*tag*/) {
  return std::array{"shared-memory", "constant-memory", "shuffle", "tensor-cores"};
}
constexpr auto names_of(Requirement::Quantity /*tag*/) {
  return std::array{"launches", "global-atomics", "sectors-per-request", "bank-conflicts"};
}

// What a reference solution is for. The first three are the <rung> elements of those names.
enum class Role : std::uint8_t {
  naive,       // The simplest correct solution. Its time earns part of the speed marks.
  handout,     // The solution that the hand-out leads to. Its time earns all of the speed marks.
  tuned,       // Shown for comparison only.
  other_rung,  // Timed by `bench` and graded by `verify`.
  baseline,    // Only timed by `bench`.
  style,       // Only graded by `verify`.
};
constexpr auto names_of(Role /*tag*/) {
  return std::array{"naive", "handout", "tuned", "rung", "baseline", "style"};
}

struct Reference {
  std::string name;
  fs::path folder;
  Role role = Role::other_rung;
  std::string link_flags;             // For a baseline: a library that submissions do not get.
  std::optional<DeviceKind> only_on;  // For a baseline: the one kind of device on which it runs.
  bool is_plain = false;  // For a style: it is a first solution, written from the hand-out alone.
};

// A release for students has no references. It has their recorded times instead.
struct RecordedTime {
  Role role = Role::naive;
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
  std::string architecture;  // The back end's, unless the lab names another.
  std::vector<Reference> references;
  double template_marks = 0;  // What the untouched template earns.
  bool released = false;      // It is part of a release for students, so it has no references.
  std::vector<RecordedTime> recorded;

  [[nodiscard]] const Reference* find(std::string_view name) const;
  [[nodiscard]] const RecordedTime* record_of(Role role, DeviceKind device) const;
  // The references that a submission is timed beside: handout, naive, and tuned if there is one.
  [[nodiscard]] std::vector<Role> timed_roles() const;
};

struct TimedCase {
  Case timed;
  DeviceKind device = DeviceKind::gpu;
  std::string backend;  // Empty for any.
  double scale = 1;     // For the simulator: how many times more work a GPU's case is.
  double growth = 1;    // For the simulator: how many times more data and threads a GPU's case has.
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

// In a lab whose cases are folders of files, this parameter of a case names its folder.
constexpr const char* data_parameter = "data";
constexpr const char* arguments_file = "arguments.txt";

// An output of a whole program, and the file in each case's folder that it must match.
struct ExpectedFile {
  enum class Form : std::uint8_t { text, numbers, binary, image };

  std::string output;  // A file that the program writes, or "stdout".
  std::string expected;
  Form form = Form::text;
  std::string type;                  // Of a binary file's numbers, as the manifest names it.
  std::vector<std::string> ignored;  // Shell patterns for the lines that do not count.

  // Its name among the assignment's tolerances.
  [[nodiscard]] std::string tolerance(std::string_view of) const {
    return output + "-" + std::string(of);
  }
};
constexpr auto names_of(ExpectedFile::Form /*tag*/) {
  return std::array{"text", "numbers", "binary", "image"};
}

// A solution has its own `main`, and is built by its own Makefile.
struct WholeProgram {
  std::string name;
  std::vector<std::string> arguments;
  // If there are any, the cases are folders of files, and there is no plug-in.
  std::vector<ExpectedFile> answers;
  std::string standard_input;  // The file of a case that is stdin, if any is.
  bool keeps_inputs = false;   // Text inputs keep their line ends and trailing spaces.
};

// The course's own code, which is built with every solution.
struct Harness {
  fs::path folder;
  bool is_library = false;  // It is compiled once, and not by a solution's Makefile.
};

// A lab's place in a course.
struct Syllabus {
  int week = 0;
  std::string teaches;
  std::vector<std::string> needs;  // The labs to do first.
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

  std::optional<WholeProgram> program;  // If this is set, there is no header and no adapter.
  fs::path header;
  fs::path adapter;
  std::vector<fs::path> plugin_sources;
  std::vector<fs::path> student_files;  // Copied by `start`; a student's copies are not built.
  std::vector<Harness> harnesses;
  Variant variant;
  std::optional<Syllabus> syllabus;
  // The contents of the files above that gpulab generates from a <function>.
  std::map<fs::path, std::string> generated;
  // The arrays that a back end with device memory places there, and the main.cpp that does the
  // same.
  std::vector<std::string> device_arrays;
  std::string main_for_device;

  Limits limits;
  std::map<std::string, double> tolerances;
  std::vector<Case> cases;
  std::vector<FaultClass> fault_classes;
  std::vector<Forbidden> forbidden;
  std::vector<Requirement> requirements;
  double device_work_floor = 0;  // As a share of the hand-out reference's kernel time.
  std::vector<TimedCase> timed_cases;
  std::vector<SweptCase> swept_cases;
  // A serial solution. Sweeps report the size from which a submission beats it.
  std::optional<fs::path> one_core;
  std::vector<Scaling> scalings;
  // `verify` wants this share of the hand-out reference's call in kernels.
  double least_kernel_share = 0.25;
  std::optional<Picture> picture;
  std::vector<ReferenceSet> reference_sets;
  Rubric rubric;
  std::string canonical_text;  // All of the manifest that can change what a grading observes.

  [[nodiscard]] fs::path course_root() const { return folder.parent_path().parent_path(); }
  [[nodiscard]] fs::path datasets() const { return course_root() / "datasets" / id; }
  [[nodiscard]] FileSet read_template(const std::string& backend) const;  // Empty if there is none.
  [[nodiscard]] FileRules file_rules() const;
  // The case that the picture draws, or else the first public one that takes any work.
  [[nodiscard]] const Case& example_case() const;
  [[nodiscard]] FileSet read_student_files() const;  // By their names in a student's folder.
  [[nodiscard]] FileSet read_harness() const;        // The part of those that the harnesses have.
  [[nodiscard]] bool has_file_cases() const { return program && !program->answers.empty(); }
  [[nodiscard]] std::vector<std::string> backend_names() const;
  [[nodiscard]] const ReferenceSet* reference_set(std::string_view backend) const;
  [[nodiscard]] const TimedCase* timed_on(std::string_view backend, DeviceKind device) const;
  [[nodiscard]] const Case* timed_case(std::string_view backend, DeviceKind device) const;
};

// Throws a UsageError if the lab is from a release for students, which has no references.
void require_references(const Assignment& assignment);

// `backends` are those that the course has.
Assignment load_assignment(const fs::path& course, const std::string& id,
                           const std::vector<Backend>& backends);

}  // namespace gpulab::course

// What tests share: a small course with short limits, and ways to grade and to run commands.
//
// The course's one lab, `double`, asks for output[i] = 2 * input[i].
#pragma once

#include "jobs/scheduler.hpp"
#include "report/words.hpp"
#include "support/display.hpp"

namespace gpulab::testing {

fs::path build_folder();
fs::path course_folder();
fs::path programs_folder();
std::string program(const std::string& name);  // From testing/programs.

const course::Course& small_course();
course::Course built_in_course();  // The labs that come with gpulab.
execution::HostContext host(sandbox::Isolation isolation = sandbox::Isolation::bubblewrap);

// A whole solution in which `body` is the lab's function.
std::string solution(const std::string& body, const std::string& before = {});
// Put in a body, this does the lab's work.
constexpr const char* do_the_work =
    "for (std::size_t i = 0; i < n; ++i) output[i] = 2 * input[i];\n";

// For solution(): it neither checks its allocation, on line 8, nor frees it. That costs 24 of 80.
constexpr const char* leak_unchecked =
    "auto* volatile copy = static_cast<float*>(std::malloc((n + 1) * sizeof(float)));\n"
    "for (std::size_t i = 0; i < n; ++i) copy[i] = input[i];\n"
    "for (std::size_t i = 0; i < n; ++i) output[i] = 2 * copy[i];\n";

// The course's own solution for a back end.
FileSet reference(const std::string& backend);

// With secret cases, unless the options narrow it to a replay.
model::Result grade(FileSet files, model::GradeOptions options = {});
// Grades under a manifest that the test may have changed in memory.
model::Result grade_under(const course::Assignment& lab, FileSet files,
                          const model::GradeOptions& options = {},
                          sandbox::Isolation isolation = sandbox::Isolation::bubblewrap);
model::Seeds seeds_of(const course::Assignment& lab);  // Of its secret cases.
model::Result grade_source(const std::string& source, std::optional<model::Stage> only = {});

std::vector<std::string> codes_of(const model::Result& result);
double score_of(const model::Result& result, model::Stage stage);
// The text of the line that a finding names.
std::string line_of(const model::Result& result, std::size_t finding = 0);

// These are true, having said so to CTest, where the machine lacks what a test needs.
bool skips(bool lacking, const std::string& what);
bool skips_without_gpu(const std::string& backend);
bool skips_without(const std::string& program);

struct Shell {
  int status = 0;
  std::string output;  // stdout and stderr.
};
// Runs a command line in `folder`, with the built gpulab first on PATH.
Shell shell(const std::string& command, const fs::path& folder = ".");
std::string cmake();

}  // namespace gpulab::testing

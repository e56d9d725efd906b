#include "testing/harness.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <iostream>

#include "jobs/grading_job.hpp"
#include "support/errors.hpp"

namespace gpulab::testing {

bool skips(bool lacking, const std::string& what) {
  if (lacking) std::cout << "gpulab skips this test: there is no " << what << '\n' << std::flush;
  return lacking;
}

fs::path build_folder() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

fs::path course_folder() { return fs::path(GPULAB_TESTING_DIR) / "course"; }

fs::path programs_folder() { return fs::path(GPULAB_TESTING_DIR) / "programs"; }

std::string program(const std::string& name) { return read_file(programs_folder() / name); }

const course::Course& small_course() {
  static const course::Course course(course_folder(), Installation::beside_this_program());
  return course;
}

course::Course built_in_course() {
  return {Installation::beside_this_program().course(), Installation::beside_this_program()};
}

execution::HostContext host(sandbox::Isolation isolation) {
  return jobs::Scheduler(
             execution::open_host(Installation::beside_this_program(), course_folder(), isolation))
      .host();
}

std::string solution(const std::string& body, const std::string& before) {
  return fmt::format(R"(#include <cstdio>
#include <cstdlib>
#include "double.hpp"
{}
int setup() {{ return 0; }}
void teardown() {{}}
int double_all(const float* input, float* output, std::size_t n) {{
{}
return 0;
}}
)",
                     before, body);
}

FileSet reference(const std::string& backend) {
  return read_folder(course_folder() / "reference/double" / backend);
}

model::Result grade(FileSet files, model::GradeOptions options) {
  const course::Assignment assignment = small_course().assignment("double");
  options.secret_seeds = seeds_of(assignment);
  return jobs::Scheduler(host()).grade(
      {course_folder(), assignment.id,
       submission::clean_submission("work", std::move(files), assignment.file_rules()), options});
}

model::Result grade_under(const course::Assignment& lab, FileSet files,
                          const model::GradeOptions& options, sandbox::Isolation isolation) {
  execution::LabBuilders builders(host(isolation),
                                  {lab.course_root(), Installation::beside_this_program()}, lab);
  return jobs::GradingJob(
             builders,
             {lab.course_root(), lab.id,
              submission::clean_submission("work", std::move(files), lab.file_rules()), options})
      .finish();
}

model::Seeds seeds_of(const course::Assignment& lab) {
  return model::secret_seeds(lab, "the tests' own secret");
}

model::Result grade_source(const std::string& source, std::optional<model::Stage> only) {
  return grade({{"solution.cpp", source}}, {.only = only});
}

std::vector<std::string> codes_of(const model::Result& result) {
  std::vector<std::string> codes;
  if (result.observed.grader_error) {
    codes.push_back("grader error: " + *result.observed.grader_error);
  }
  if (!result.observed.checked_in_full) {
    codes.push_back("not checked in full: " + (result.observed.notes.empty()
                                                   ? ""
                                                   : report::words(result.observed.notes.back())));
  }
  for (const model::Finding& finding : result.observed.findings) codes.push_back(finding.name());
  return codes;
}

double score_of(const model::Result& result, model::Stage stage) {
  const model::Section* section = result.marks.find(stage);
  return section != nullptr ? section->score.value_or(-1) : -1;
}

std::string line_of(const model::Result& result, std::size_t finding) {
  const model::SourceLine& line = result.observed.findings.at(finding).lines.at(0);
  return lines_of(result.submission.files.at(line.file))
      .at(static_cast<std::size_t>(line.line - 1));
}

bool skips_without_gpu(const std::string& backend) {
  const execution::HostContext host = testing::host();
  try {
    return skips(
        !execution::Toolchain(host, small_course().backend(backend), course::DeviceKind::gpu, 1)
             .has_device(),
        "GPU");
  } catch (const GraderError&) {
    return skips(true, "compiler for " + backend);
  }
}

bool skips_without(const std::string& program) {
  return skips(!find_program(program, {"/usr/local/cuda/bin"}), program);
}

Shell shell(const std::string& command, const fs::path& folder) {
  const TemporaryFolder scratch;
  const fs::path log = scratch.path() / "output";
  const std::string line = fmt::format(
      "cd {} && PATH={}:$PATH:/usr/local/cuda/bin && ({}\n) </dev/null >{} 2>&1",
      shell_quote(folder), shell_quote(build_folder() / "bin"), command, shell_quote(log));
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_file(log)};
}

std::string cmake() { return shell_quote(GPULAB_CMAKE); }

}  // namespace gpulab::testing

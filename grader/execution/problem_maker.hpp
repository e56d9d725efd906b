// An assignment's plug-in, compiled on demand and loaded into the grader.
#pragma once

#include "course/assignment.hpp"
#include "execution/host_context.hpp"
#include "plugin/assignment.hpp"

namespace gpulab::execution {

// The seed of every case that a student may see and replay.
constexpr plugin::Seed public_seed{1};

// The assignment's headers and sources, placed for -I.gpulab/assignment.
FileSet assignment_files(const course::Assignment& assignment);
std::string place_of(const course::Assignment& assignment, const fs::path& file);

// A hash of everything in the course that can change a problem or its check.
std::string digest_of_problems(const course::Assignment& assignment);

class ProblemMaker {
 public:
  ProblemMaker(const HostContext& host, const course::Assignment& assignment);

  // The plug-in runs in the course's folder, where it finds datasets/. A shape that it rejects is a
  // UsageError. The problem must not outlive this.
  [[nodiscard]] std::unique_ptr<plugin::Problem> make(const course::Case& test_case,
                                                      plugin::Seed seed,
                                                      double tolerance_share = 1) const {
    return make_in(course_root_, test_case, seed, tolerance_share);
  }
  // Like make(), but the plug-in runs in `folder`, a copy of the course.
  [[nodiscard]] std::unique_ptr<plugin::Problem> make_in(const fs::path& folder,
                                                         const course::Case& test_case,
                                                         plugin::Seed seed,
                                                         double tolerance_share = 1) const;

 private:
  struct Unload {
    void operator()(void* library) const;
  };

  struct FileCases {
    course::WholeProgram program;
    fs::path datasets;  // Within the course.
    std::set<std::string> secret;

    [[nodiscard]] fs::path folder_of(const fs::path& course, const std::string& name,
                                     const course::Case& test_case) const;
  };

  fs::path course_root_;
  std::optional<FileCases> file_cases_;  // These take the place of a plug-in.
  std::map<std::string, double> tolerances_;
  // This stays open. The loader knows a library by its path, and the descriptor's number is in the
  // path.
  Descriptor file_;
  std::unique_ptr<void, Unload> library_;
  plugin::MakeProblem* make_ = nullptr;
};

}  // namespace gpulab::execution

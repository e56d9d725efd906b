// What the tests of gpulab's own labs share.
#pragma once

#include "testing/harness.hpp"

namespace gpulab::testing {

// From the plug-in that the test is linked with, under the lab's own tolerances.
template <typename Make>
std::unique_ptr<plugin::Problem> problem_of(const Make& make, const std::string& lab,
                                            const std::string& shape, std::uint64_t seed = 1) {
  const Installation installation = Installation::beside_this_program();
  plugin::Parameters parameters(
      course::Shape(shape).values(),
      course::Course(installation.course(), installation).assignment(lab).tolerances);
  std::unique_ptr<plugin::Problem> problem;
  make(parameters, plugin::Seed{seed}, problem);
  return problem;
}

// A folder that `gpulab start` wrote with a reference or a known mistake in it.
class StudentFolder {
 public:
  StudentFolder(const std::string& lab, const std::string& solution);

  [[nodiscard]] const fs::path& path() const { return folder_.path(); }
  [[nodiscard]] Shell run(const std::string& command) const { return shell(command, path()); }

  // Opens the page of `gpulab view` in Chromium, and runs the body of an async function there. That
  // may use $(selector), all(selector) and sleep(milliseconds). Returns what it returns, or any
  // error that a script of the page had.
  [[nodiscard]] std::string in_browser(const std::string& script,
                                       const std::string& options = {}) const;

 private:
  TemporaryFolder folder_;
};

// The document, once its scripts have had their time.
std::string dom_of(const fs::path& page);

}  // namespace gpulab::testing

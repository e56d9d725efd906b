#include "execution/problem_maker.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <future>

#include "execution/compiler.hpp"
#include "execution/file_problem.hpp"
#include "protocol/wire.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace gpulab::execution {

namespace {

// Changes the working directory of one thread only. A container may forbid that, and then the
// directory does not change. That is why the bundles for autograder hosts start gpulab in the
// course's folder.
void run_in_folder(const fs::path& folder, const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    if (::unshare(CLONE_FS) == 0) checked(::chdir(folder.c_str()), "entering the course's folder");
    work();
  }).get();
}

}  // namespace

FileSet assignment_files(const course::Assignment& assignment) {
  FileSet files = assignment.variant.apply(
      read_folder(assignment.folder, place_of(assignment, assignment.folder / "")));
  // Leave out files that are not code, so that a change to the rubric or the hand-out recompiles
  // nothing.
  std::erase_if(files, [](const auto& file) {
    return file.first.ends_with(".xml") || file.first.ends_with(".md") ||
           file.first.ends_with(".html") || file.first.ends_with("_test.cpp");
  });
  for (const auto& [file, source] : assignment.generated)
    files[place_of(assignment, file)] = source;
  return files;
}

std::string place_of(const course::Assignment& assignment, const fs::path& file) {
  return fmt::format("{}assignment/{}", gpulab_folder,
                     file.string().substr((assignment.folder / "").string().size()));
}

std::string digest_of_problems(const course::Assignment& assignment) {
  FileSet files = assignment_files(assignment);
  std::erase_if(files, [](const auto& file) { return file.first.ends_with(".svg"); });
  if (fs::is_directory(assignment.datasets())) files.merge(read_folder(assignment.datasets()));
  return digest(assignment.canonical_text + protocol::encode(files));
}

ProblemMaker::ProblemMaker(const HostContext& host, const course::Assignment& assignment)
    : course_root_(fs::absolute(assignment.course_root())), tolerances_(assignment.tolerances) {
  if (assignment.program && assignment.has_file_cases()) {
    file_cases_ = {*assignment.program, fs::path("datasets") / assignment.id};
    for (const course::Case& listed : assignment.cases) {
      if (listed.has_secret_data)
        file_cases_->secret.insert(listed.shape.values().at(course::data_parameter));
    }
    return;
  }
  // Without unique symbols the library can be unloaded, and another loaded under the same name.
  Compilation compilation{
      split("-std=c++20 -O3 -shared -fPIC -fno-gnu-unique -I.gpulab -o plugin.so"),
      sdk_files(host.installation),
      {"plugin.so"}};
  compilation.files.merge(assignment_files(assignment));
  for (const fs::path& source : assignment.plugin_sources) {
    compilation.arguments.push_back(place_of(assignment, source));
  }

  const Compiler compiler(host, {"g++", {}, "sudo apt-get install g++"});
  try {
    file_ = memory_file(
        compiler.run_cached(compilation, fmt::format("the {} lab's checker", assignment.id))
            .at("plugin.so"));
  } catch (const GraderError& error) {
    throw UsageError(replace_all(error.what(), place_of(assignment, assignment.folder / ""),
                                 (assignment.folder / "").string()));
  }
  library_.reset(::dlopen(fmt::format("/proc/self/fd/{}", file_.get()).c_str(), RTLD_NOW));
  if (library_) {
    make_ = reinterpret_cast<plugin::MakeProblem*>(::dlsym(library_.get(), "gpulab_make_problem"));
  }
  if (make_ == nullptr) {
    throw UsageError(
        fmt::format("The plug-in of {} does not load: {}.\n  To fix it: list all its sources in "
                    "<code plugin=\"…\">, and define gpulab_make_problem in one.",
                    assignment.folder.string(), ::dlerror()));
  }
}

std::unique_ptr<plugin::Problem> ProblemMaker::make_in(const fs::path& folder,
                                                       const course::Case& test_case,
                                                       plugin::Seed seed,
                                                       double tolerance_share) const {
  std::map<std::string, double> tolerances = tolerances_;
  for (auto& [name, value] : tolerances) value *= tolerance_share;
  plugin::Parameters parameters(test_case.shape.values(), tolerances);
  std::unique_ptr<plugin::Problem> problem;
  try {
    if (file_cases_) {
      problem = problem_from_files(
          file_cases_->program,
          file_cases_->folder_of(folder, parameters.text(course::data_parameter), test_case),
          tolerances);
    } else {
      run_in_folder(folder, [&] { make_(parameters, seed, problem); });
    }
    if (const auto name = parameters.name_never_asked_for()) {
      throw std::invalid_argument(
          fmt::format("this lab has no {}: remove it, or check its spelling", *name));
    }
    if (!problem) {
      throw std::invalid_argument(
          "the plug-in made no problem: gpulab_make_problem must set its last argument");
    }
  } catch (const std::invalid_argument& error) {
    throw UsageError(printable(fmt::format("{}: in the shape {}, {}.", test_case.origin,
                                           test_case.shape.text(), error.what())));
  }
  return problem;
}

// Every use of a case comes through here, so this is what keeps --case, a timed case and the
// server from a secret folder.
fs::path ProblemMaker::FileCases::folder_of(const fs::path& course, const std::string& name,
                                            const course::Case& test_case) const {
  for (const fs::path& folder : folders_with(course / datasets, ".")) {
    const auto is_this = [&](const std::string& other) {
      std::error_code missing;
      return fs::equivalent(folder, course / datasets / other, missing);
    };
    if (folder.filename() == name &&
        (test_case.has_secret_data || std::ranges::none_of(secret, is_this)))
      return folder;
  }
  throw std::invalid_argument("this lab has no public data called " + name);
}

void ProblemMaker::Unload::operator()(void* library) const { ::dlclose(library); }

}  // namespace gpulab::execution

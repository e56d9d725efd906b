#include "submission/submission.hpp"

#include <sys/stat.h>

#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::submission {
namespace {

using Names = std::vector<std::string>;
using testing::says;

Submission read(const FileSet& files) {
  const TemporaryFolder folder;
  for (const auto& [name, content] : files) write_file(folder.path() / name, content);
  return read_submission(folder.path(), {.provided = {{"lab.hpp", ""}, {"main.cpp", ""}}});
}

Names names_in(const Submission& submission) {
  Names names;
  for (const auto& [name, content] : submission.files) names.push_back(name);
  return names;
}

Names detected(const FileSet& files) {
  Names names;
  for (const course::Backend* backend :
       detect_backends(files, testing::small_course().backends())) {
    names.push_back(backend->name);
  }
  return names;
}

}  // namespace

TEST_CASE("A directive tells the back end, unless it is in a comment", "[submission]") {
  const auto of = [](const std::string& source) { return detected({{"solution.cpp", source}}); };
  CHECK(of("#  pragma  omp  target teams\n") == Names{"openmp-target"});
  CHECK(of("#pragma acc kernels\n") == Names{"openacc"});
  CHECK(of("#include \"mpi.h\"\n") == Names{"mpi"});
  CHECK(of("// #pragma omp target\n/* #include <mpi.h>\n#include <CL/cl.h> */") == Names{"openmp"});
}

TEST_CASE("Only the student's own source is taken from a folder", "[submission]") {
  const Submission submission = read({{"my lab/solution.cu", "x"},
                                      {"my lab/util/k.cuh", "x"},
                                      {"my lab/Lab.hpp", "x"},
                                      {"my lab/main.cpp", "x"},
                                      {"my lab/data.txt", "x"},
                                      {"my lab/build/CMakeFiles/id.cpp", "x"},
                                      {"my lab/.git/a.c", "x"},
                                      {"__MACOSX/solution.cu", "x"}});
  CHECK(names_in(submission) == Names{"solution.cu", "util/k.cuh"});
  CHECK_FALSE(submission.problem);
  CHECK(names_in(read({{"main.cpp", "x"}, {"lab.hpp", "x"}})) == Names{"main.cpp"});
}

TEST_CASE("Links and pipes in a submission are never read", "[submission]") {
  const TemporaryFolder folder;
  write_file(folder.path() / "private/answer.cpp", "secret");
  fs::create_directory(folder.path() / "work");
  fs::create_symlink("../private/answer.cpp", folder.path() / "work/solution.cpp");
  fs::create_directory_symlink("../private", folder.path() / "work/more");
  REQUIRE(::mkfifo((folder.path() / "work/pipe.cpp").c_str(), 0600) == 0);

  const Submission submission = read_submission(folder.path() / "work", {});
  CHECK(submission.files.empty());
  CHECK_THAT(submission.problem.value_or(""), says("solution.cpp (a link)"));
}

TEST_CASE("A submission with nothing to build says why", "[submission]") {
  CHECK_THAT(read_submission("/no/such/folder", {}).problem.value_or(""), says("does not exist"));
  CHECK_THAT(read({}).problem.value_or(""), says("is empty"));
  CHECK_THAT(read({{"report.pdf", "x"}}).problem.value_or(""),
             says("no .cu or .cpp") && says("report.pdf"));
  CHECK_THAT(read({{"solution.cu", std::string("\177ELF\0\0", 6)}}).problem.value_or(""),
             says("binary"));
  CHECK_THAT(read({{"solution.cu", std::string(most_source_bytes + 1, ' ')}}).problem.value_or(""),
             says("larger than 4 MiB"));
  FileSet many;
  for (std::size_t i = 0; i <= most_source_files; ++i) many[std::to_string(i) + ".cpp"] = "";
  CHECK_THAT(read(many).problem.value_or(""), says("more than 200"));
}

TEST_CASE("The back end is told from the files", "[submission]") {
  CHECK(detected({{"Solution.CU", ""}, {"util.cpp", ""}}) == Names{"cuda"});
  CHECK(detected({{"solution.cpp", "#include <CL/cl.h>"}}) == Names{"opencl"});
  CHECK(detected({{"solution.cpp", ""}}) == Names{"openmp"});
  CHECK(detected({{"solution.cpp", "#include \"device.hpp\""},
                  {"device.hpp", "#include <CL/cl.h>"}}) == Names{"opencl"});
  CHECK(
      detected({{"solution.cpp", ""}, {"device.hpp", "#include <CL/cl.h>"}, {"kernels.cl", ""}}) ==
      Names{"openmp"});
  CHECK(detected({{"solution.cu", ""}, {"solution.cpp", ""}}) == Names{"cuda", "openmp"});
  CHECK(detected({{"solution.cu", ""}, {"solution.cpp", "#include <CL/cl.h>"}}) ==
        Names{"cuda", "opencl"});
}

TEST_CASE("A source file that another includes is not compiled again", "[submission]") {
  const FileSet files{
      {"solution.cu", "\uFEFF # include \"parts/kernels.cu\"\r\n// #include \"other.cu\"\n"},
      {"parts/kernels.cu", ""},
      {"other.cu", "// other"}};
  CHECK(translation_units(read(files).files, {".cu"}) == Names{"other.cu", "solution.cu"});
}

}  // namespace gpulab::submission

// Labs whose solutions have their own `main` and Makefile.
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {
namespace {

using Codes = std::vector<std::string>;
using testing::codes_of;
using testing::says;

class WholeProgram {
 public:
  explicit WholeProgram(const std::string& backend)
      : files_(read_folder(course_.root() / "reference/scale" / backend)) {}

  WholeProgram& with(const std::string& from, const std::string& to) {
    const FileSet before = files_;
    for (auto& [name, content] : files_) content = replace_all(content, from, to);
    REQUIRE(files_ != before);
    return *this;
  }

  WholeProgram& with_makefile(const std::string& name, const std::string& content) {
    files_.erase("Makefile");
    files_[name] = content;
    return *this;
  }

  [[nodiscard]] Result graded(GradeOptions options = {.timing = Timing::none}) const {
    const course::Assignment lab = course_.assignment("scale");
    options.secret_seeds = testing::seeds_of(lab);
    return testing::grade_under(lab, files_, options);
  }

 private:
  course::Course course_{testing::course_folder().parent_path() / "whole_course",
                         Installation::beside_this_program()};
  FileSet files_;
};

}  // namespace

TEST_CASE("A whole program goes through every stage", "[whole]") {
  const Result result = WholeProgram("openmp").graded({.timing = Timing::brief});
  CHECK(codes_of(result).empty());
  CHECK(result.observed.sites.size() == 1);
  CHECK(result.observed.speed.has_value());
  CHECK(result.marks.score >= 80);
}

TEST_CASE("A program that is far too slow for any mark is timed only three times",
          "[whole][slow]") {
  const Result result = WholeProgram("openmp")
                            .with("#include <cstdio>", "#include <unistd.h>\n#include <cstdio>")
                            .with("  return 0;", "  if (n == 20000) usleep(1500000);")
                            .graded({});
  CHECK(result.observed.speed.value_or(Speed{}).rounds == 3);
  CHECK(result.marks.score == 80);
}

TEST_CASE("Makefiles build as people write and save them", "[whole]") {
  const auto [name, content] = GENERATE(table<const char*, const char*>({
      {"makefile-1",
       "\uFEFFCXX=/opt/old/bin/g++-7\r\nall: scale\r\n\t./scale\r\nscale: scale.o\r\n\t$(CXX) "
       "-static -s $^ -o $@\r\n"},
      {"Makefile.txt", "all:\n\tclang++ -std=c++11 -Werror -Wall -O0 -pg scale.cpp\n"},
      {"notes.txt", "There is no Makefile."},
  }));
  const Result result = WholeProgram("openmp")
                            .with("  std::free(values);\n", "")
                            .with_makefile(name, content)
                            .graded();
  REQUIRE(codes_of(result) == Codes{"leak"});
  CHECK_THAT(testing::line_of(result), says("std::malloc"));
  CHECK(result.marks.score == 76);
}

TEST_CASE("A Makefile that gets round the course's compiler goes to a person", "[whole]") {
  const Result result =
      WholeProgram("openmp")
          .with_makefile("Makefile", "scale:\n\tPATH=/usr/bin g++ scale.cpp -o scale\n")
          .graded();
  CHECK(codes_of(result) == Codes{"foreign-build"});
  CHECK_FALSE(result.marks.score);
}

TEST_CASE("Each way in which a whole program fails has its own finding", "[whole][slow]") {
  const auto [from, to, code,
              text] = GENERATE(table<const char*, const char*, const char*, const char*>({
      {"argv[2]", R"("other.txt")", "wrong-answer", "out.txt is empty or missing"},
      {"values[i] * std", "values[i] + std", "wrong-answer", "line 1 of out.txt is"},
      {"  return 0;", "  return 3;", "reported-failure", "exited with status 3"},
      {"  return 0;", "  for (volatile int i = 0; i < 1;) {}", "timeout", "2 s"},
      {"  return 0;", R"(  for (;;) std::puts("done");)", "output-limit", "16 KiB"},
      {"  return 0;", "  std::_Exit(0);", "leak", "without running its destructors"},
      {"  return 0;", "  std::quick_exit(0);", "leak", "without running its destructors"},
      {"  return 0;", R"(  for (int i = 3; i < 256; ++i) if (auto* f = fdopen(i, "w")) fclose(f);)",
       "report-missing", "got no report"},
      {"return 1;", "return 0;", "silent-failure", "exits with status 0"},
      {"values == nullptr", "false", "unchecked-allocation", "segmentation fault"},
      {"(out);", "(out);\n  std::printf(\"%g\", values[n]);", "out-of-bounds", ""},
      {"int main(", "int main(int", "build-failed", "does not compile"},
  }));
  const Result result = WholeProgram("openmp").with(from, to).graded();
  REQUIRE(codes_of(result) == Codes{code});
  CHECK_THAT(report::words(result.observed.findings[0].message), says(text));
}

TEST_CASE("The standard streams' own buffers are no leak", "[whole]") {
  const Result result =
      WholeProgram("openmp")
          .with("#include <cstdlib>", "#include <cstdlib>\n#include <iostream>")
          .with("  std::size_t n = 0;", "  std::ios::sync_with_stdio(false);\n  std::size_t n = 0;")
          .graded();
  CHECK(codes_of(result).empty());
  CHECK(result.observed.sites.size() == 1);
}

TEST_CASE("The grader's architecture and runtime win over an old CUDA Makefile's", "[whole][gpu]") {
  if (testing::skips_without("nvcc")) return;
  const Result good = WholeProgram("cuda").graded({.timing = Timing::brief});
  CHECK(codes_of(good).empty());
  CHECK(good.observed.sites.size() == 6);
  const Speed speed = good.observed.speed.value_or(Speed{});
  CHECK(speed.submission.device_time.value_or(execution::DeviceTime{}).kernel_seconds > 0);

  const Result bad = WholeProgram("cuda")
                         .with("i < n) values", "i <= n) values")
                         .with("  check(cudaGetLastError());\n", "")
                         .graded();
  REQUIRE(std::ranges::count(codes_of(bad), "out-of-bounds") == 1);
  CHECK_THAT(testing::line_of(bad, bad.observed.findings.size() - 1), says("i <= n"));
}

}  // namespace gpulab::stages

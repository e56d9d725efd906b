// The build and correctness stages, on real programs in the real sandbox.
#include <fmt/format.h>

#include "report/json.hpp"
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {

using Codes = std::vector<std::string>;
using namespace testing;

TEST_CASE("A correct solution has no findings and loses only speed marks", "[stages]") {
  const Result result = testing::grade(reference(GENERATE("openmp", "opencl")));
  CHECK(codes_of(result).empty());
  CHECK(result.marks.score.value_or(0) - score_of(result, Stage::performance) == Approx(80));
  CHECK(result.observed.speed.value_or(Speed{}).rounds >= 3);
}

TEST_CASE("Each way of failing costs only its own cases, and is reported once", "[stages]") {
  const auto [statement, code, names_line] = GENERATE(table<const char*, const char*, bool>({
      {"*(volatile int*)nullptr = 1;", "crash", true},
      {"throw 1;", "crash", true},
      {"std::exit(0);", "crash", false},
      {"return 3;", "reported-failure", false},
      {"return 0;", "wrong-answer", false},
      {"for (volatile int i = 0; i == 0;) {}", "timeout", true},
      {"for (;;) pause();", "timeout", true},
      {"for (;;) std::puts(\"again\");", "output-limit", false},
      {"for (int i = 0; i < 200; ++i) if (fork() == 0) break; pause();", "process-limit", false},
  }));
  CAPTURE(statement);
  const Result result =
      grade_source(solution(fmt::format("if (n % 2 == 1) {{ {} }}\n{}", statement, do_the_work),
                            "#include <unistd.h>"),
                   Stage::correctness);

  REQUIRE(codes_of(result) == Codes{code});
  CHECK(score_of(result, Stage::correctness) == 30);
  CHECK(result.observed.findings[0].also == Codes{"n=7001"});
  CHECK(result.observed.findings[0].replay == "gpulab check --case n=5001");
  if (names_line) CHECK_THAT(line_of(result), says(statement));
}

TEST_CASE("Taking too much memory costs only its own cases", "[stages]") {
  course::Assignment assignment = small_course().assignment("double");
  assignment.limits.memory_mib = 64;
  assignment.limits.call_seconds[0] = 30;
  const std::string body =
      "while (n % 2 == 1) { volatile char* page = new char[4096]; *page = 1; }\n";
  const Result result = grade_under(assignment, {{"solution.cpp", solution(body + do_the_work)}},
                                    {.only = Stage::correctness});
  CHECK(codes_of(result) == Codes{"memory-limit"});
  CHECK(score_of(result, Stage::correctness) == 30);
}

TEST_CASE("A crash in an included file is named by that file", "[stages]") {
  const Result result = testing::grade(
      {{"solution.cpp", "#include \"all.hpp\"\n"}, {"all.hpp", solution("std::abort();")}},
      {.only = Stage::correctness});
  REQUIRE(codes_of(result) == Codes{"crash"});
  CHECK(line_of(result) == "std::abort();");
}

TEST_CASE("An answer passes within the tolerance, and NaN never does", "[stages]") {
  const auto [factor, marks] = GENERATE(
      table<const char*, double>({{"2.0000005", 50}, {"2.00001", 0}, {"__builtin_nan(\"\")", 0}}));
  const Result result =
      grade_source(solution(fmt::format(
                       "for (std::size_t i = 0; i < n; ++i) output[i] = {} * input[i];", factor)),
                   Stage::correctness);
  CHECK(score_of(result, Stage::correctness) == marks);
}

TEST_CASE("Overwriting the input does not change what is expected", "[stages]") {
  const Result result = grade_source(solution(
      "for (std::size_t i = 0; i < n; ++i) output[i] = const_cast<float*>(input)[i] = 0;"));
  CHECK(result.marks.score == 0);
}

TEST_CASE("Nothing that a program prints on secret input reaches the result", "[stages]") {
  const std::string body =
      "if (n > 0 && input[0] == 0) { std::printf(\"LEAK%s\", \"ED\"); std::exit(77); }\n";
  const Result result = grade_source(solution(body + do_the_work));

  REQUIRE(codes_of(result) == Codes{"crash"});
  CHECK_THAT(report::words(result.observed.findings[0].message),
             says("n=16384") && says("public input for that test case passes"));
  CHECK_THAT(report::to_json(result), !says("LEAKED") && !says("status 77"));
  CHECK(score_of(result, Stage::performance) == 0);
}

TEST_CASE("A secret failure is shown on the public seed when it repeats there", "[stages]") {
  const Result result =
      grade_source(solution(std::string(do_the_work) + "if (n == 7001) output[0] = input[0] + 40;"),
                   Stage::correctness);
  REQUIRE(codes_of(result) == Codes{"wrong-answer"});
  CHECK_THAT(report::words(result.observed.findings[0].message),
             says("On the test case n=7001, output[0] is 41.0"));
}

TEST_CASE("After a failed setup nothing else is called", "[stages]") {
  const Result result =
      grade_source(replace_all(solution("std::puts(\"called\");"), "setup() { return 0;",
                               "setup() { std::puts(\"no luck\"); return 1;"));
  REQUIRE(codes_of(result) == Codes{"reported-failure"});
  CHECK_THAT(report::words(result.observed.findings[0].message), says("In setup()"));
  CHECK(result.observed.findings[0].output == "no luck");
  CHECK(result.marks.score == 0);
}

TEST_CASE("Work left to another thread earns no speed marks", "[stages]") {
  const std::string body = fmt::format(
      "auto work = [=] {{ {} }};\nif (n < 100000) work(); else std::thread([=] {{ usleep(300000); "
      "work(); }}).detach();",
      do_the_work);
  const Result result = grade_source(solution(body, "#include <thread>\n#include <unistd.h>"));
  CHECK(codes_of(result) == Codes{"wrong-answer"});
  CHECK(result.marks.score == 80);
}

TEST_CASE("Sources build as students really save them", "[stages]") {
  const std::string saved =
      "\uFEFF// \xCF\xF0\xE8\xE2\xE5\xF2\r\n" +
      replace_all(solution("work(input, output, n);",
                           "#include \"части/work.h\"\nint main() { return 9; }"),
                  "\n", "\r\n");
  const Result result = testing::grade(
      {{"моя папка/-Solution (1).CPP", saved},
       {"моя папка/double.hpp", "#error the grader must use its own header"},
       {"моя папка/части/work.h", "void work(const float*, float*, std::size_t);"},
       {"моя папка/части/$work.cpp", fmt::format("#include \"double.hpp\"\nvoid work(const float* "
                                                 "input, float* output, std::size_t n) {{ {} }}",
                                                 do_the_work)}},
      {.only = Stage::correctness});
  CHECK(codes_of(result).empty());
  CHECK(score_of(result, Stage::correctness) == 50);
}

TEST_CASE("A compile error names its line and its usual cause", "[stages]") {
  const auto [line, hint] = GENERATE(table<const char*, const char*>({
      {"#include <windows.h>", "only on Windows"},
      {"#include \"stdafx.h\"", "Visual Studio"},
      {"#include \"lib\\util.h\"", "backslash"},
      {"int missing(); int x = missing();", "not defined"},
      {"int x = ;", "first error first"},
  }));
  const Result result = grade_source(solution(do_the_work, line));
  REQUIRE(codes_of(result) == Codes{"build-failed"});
  CHECK((result.marks.status == Status::not_built && result.marks.score == 0));
  CHECK(line_of(result) == line);
  CHECK_THAT(report::words(result.observed.findings[0].advice), says(hint));
  CHECK_THAT(result.observed.findings[0].output, says("solution.cpp:4") && !says("/tmp"));
}

TEST_CASE("Old CUDA gets a hint at what replaced it, with or without a GPU", "[stages]") {
  if (skips_without("nvcc")) return;
  const auto [line, hint] = GENERATE(table<const char*, const char*>({
      {"#include <cutil.h>", "old CUDA SDK"},
      {"#include <helper_cuda.h>", "NVIDIA's samples"},
      {"texture<float> old;", "texture object"},
      {"__global__ void k(int* x) { *x = __shfl_down(*x, 1); }", "__shfl_down_sync"},
  }));
  const Result result = testing::grade({{"solution.cu", solution(do_the_work, line)}});
  REQUIRE(codes_of(result) == Codes{"build-failed"});
  CHECK_THAT(report::words(result.observed.findings[0].advice), says(hint));
  CHECK(line_of(result) == line);
}

TEST_CASE("nvcc builds files of any name, and several of them", "[stages]") {
  if (skips_without("nvcc")) return;
  const Result result =
      testing::grade({{"Ana's $(exit 1), решение.CU",
                       solution(do_the_work, "__device__ int f(); __global__ void k() { f(); }")},
                      {"-more.cu", "__device__ int f() { return 1; }"}},
                     {.only = Stage::build});
  CHECK(codes_of(result).empty());
}

TEST_CASE("The nvcc on PATH may be a script that starts the real one", "[stages]") {
  if (skips_without("nvcc")) return;
  const TemporaryFolder folder;
  fs::permissions(folder.path(), fs::perms::others_exec, fs::perm_options::add);
  write_file(folder.path() / "wrapper/bin/nvcc",
             fmt::format("#!/bin/sh\nexec {} \"$@\"\n",
                         shell_quote(find_program("nvcc", {"/usr/local/cuda/bin"}).value_or(""))));
  const Shell ran = shell(fmt::format("chmod -R a+rx wrapper && PATH=$PWD/wrapper/bin:$PATH gpulab "
                                      "check {0}/reference/double/cuda --course {0} --only build",
                                      shell_quote(course_folder())),
                          folder.path());
  INFO(ran.output);
  CHECK(ran.status == 0);
}

TEST_CASE("The compiler cannot read the course's references", "[stages]") {
  const Result result = grade_source(fmt::format(
      "#include \"{}\"", (course_folder() / "reference/double/openmp/solution.cpp").string()));
  CHECK(result.marks.status == Status::not_built);
}

TEST_CASE("A kernel that does not compile is named by its own line", "[stages]") {
  FileSet files = reference("opencl");
  files["kernels.cl"] =
      "// A comment.\n__kernel void twice(__global float* values) { unknown = 1; }\n";
  const Result result = testing::grade(files);
  REQUIRE(codes_of(result) == Codes{"build-failed"});
  CHECK(result.marks.status == Status::not_built);
  CHECK_THAT(line_of(result), says("unknown = 1"));
}

// PoCL 3.1 loses the additions of this loop, unless the kernel is left unoptimised.
TEST_CASE("A correct kernel that the device miscompiles keeps its marks", "[stages][slow]") {
  const auto [from_size, factor, score] = GENERATE(table<int, int, double>({
      {0, 2, 50},
      {100000, 2, 50},  // Only the timed case reaches the loop.
      {0, 3, 0},
  }));
  CAPTURE(from_size, factor);
  FileSet files = reference("opencl");
  files["kernels.cl"] = fmt::format(R"(
      __kernel void twice(__global float* values, ulong n) {{
        __local long sums[64];
        __local float factor;
        const uint t = get_local_id(0);
        sums[t] = 1;
        for (uint distance = 1; distance < get_local_size(0); distance *= 2) {{
          barrier(CLK_LOCAL_MEM_FENCE);
          if (t % (2 * distance) == 0) sums[t] += sums[t + distance];
        }}
        if (t == 0) factor = {} * (n < {} ? 64 : sums[0]) / 64;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_global_id(0) < n) values[get_global_id(0)] *= factor;
      }})",
                                    factor, from_size);
  std::string& host = files.at("solution.cpp");
  host = replace_all(host, "one = 1;", "group = 64;\nconst std::size_t all = (n + 63) / 64 * 64;");
  host = replace_all(host, "&n, &one", "&all, &group");
  host = replace_all(host, "&values);", "&values);\nclSetKernelArg(kernel, 1, sizeof n, &n);");

  const Result result = testing::grade(files);
  CHECK(score_of(result, Stage::correctness) == score);
  CHECK(codes_of(result).empty() == (score > 0));
  CHECK(result.observed.speed.has_value() == (score > 0));
}

TEST_CASE("Files of two back ends go to a person", "[stages]") {
  const Result result = testing::grade({{"solution.cu", ""}, {"solution.cpp", ""}});
  CHECK(codes_of(result) == Codes{"ambiguous-backend"});
  CHECK((result.marks.status == Status::needs_review && !result.marks.score));
}

TEST_CASE("A failure that the reference shares is the grader's, and has no score", "[stages]") {
  course::Assignment assignment = small_course().assignment("double");
  assignment.limits.disk_mib = 0.001;

  CHECK(grade_under(assignment, reference("openmp")).marks.status == Status::grader_error);

  assignment = small_course().assignment("double");
  assignment.tolerances["relative"] = -1;
  const Result result = grade_under(assignment, reference("openmp"));
  CHECK((result.marks.status == Status::grader_error && !result.marks.score));
  CHECK_THAT(result.observed.grader_error.value_or(""), says("own solution fails too"));
}

}  // namespace gpulab::stages

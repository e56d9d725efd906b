// Grading CUDA on the simulator, and the safety stage's other engines.
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {
namespace {

using Codes = std::vector<std::string>;
using namespace testing;

constexpr const char* kernel_line = "if (i < n) values[i] *= Factor;";

Result simulate_edited(const std::string& from, const std::string& to, GradeOptions options = {}) {
  FileSet files = reference("cuda");
  REQUIRE(contains(files.at("solution.cu"), from));
  files["solution.cu"] = replace_all(files["solution.cu"], from, to);
  options.device = course::DeviceKind::simulator;
  return testing::grade(files, options);
}

}  // namespace

TEST_CASE("Correct CUDA earns its marks on the simulator, the speed's provisionally",
          "[simulated]") {
  if (skips_without("nvcc")) return;
  const Result result = simulate_edited(kernel_line, kernel_line);
  CHECK(codes_of(result).empty());
  CHECK(result.marks.score == 100);
  CHECK(result.marks.sections.back().provisional.has_value());
  CHECK_THAT(report::to_json(result),
             says(R"("kind": "simulator")") && says(R"("estimated": true)"));
}

TEST_CASE("The quick flags take nothing from C++20", "[simulated][slow]") {
  if (skips_without("nvcc")) return;
  const std::string step = GENERATE(
      // C++17 leaves this undefined.
      "volatile int minus = -1; if (minus << 3 != -8) return 1;",
      "if (std::is_constant_evaluated()) return 1;",
      "[[maybe_unused]] const auto on_device = [] __device__(int x) { return x; };",
      // Only the usual flags include these headers unasked.
      "if (std::vector<int>(2).size() != 2 || std::beta(1, 1) < 0.9) return 1;");
  const Result result = simulate_edited("  if (n == 0)", step + " if (n == 0)");
  CAPTURE(step);
  CHECK(codes_of(result).empty());
  CHECK(result.marks.score == 100);
}

TEST_CASE("The estimate follows a program to a larger problem", "[simulated][estimate][slow]") {
  if (skips_without("nvcc")) return;
  course::Assignment lab = small_course().assignment("double");
  for (course::TimedCase& one : lab.timed_cases) {
    if (one.device == course::DeviceKind::gpu) continue;
    one.timed.shape = course::Shape("n=2048");
    one.scale = one.growth = 128;
  }
  const auto estimate = [&](const std::string& from, const std::string& to) {
    FileSet files = reference("cuda");
    REQUIRE(contains(files.at("solution.cu"), from));
    files["solution.cu"] = replace_all(files["solution.cu"], from, to);
    return grade_under(lab, files,
                       {.device = course::DeviceKind::simulator, .only = Stage::performance});
  };

  // Here that is 2 blocks in place of 8, but on the GPU either grid is large.
  const Result wide = estimate("(n + 255) / 256, 256", "(n + 1023) / 1024, 1024");
  CHECK(wide.observed.speed.value_or(Speed{}).handout.ratio.median == Approx(1).epsilon(0.02));
  CHECK_THAT(report::words(wide.marks.speed_summary), says("expect anything from"));
  CHECK(wide.observed.notes.empty());

  const Result on_host = estimate(
      "float* values = nullptr;",
      "for (volatile std::size_t i = 0; i < 20000 * n;) i = i + 1;\nfloat* values = nullptr;");
  CHECK(score_of(on_host, Stage::performance) == 0);
  REQUIRE(on_host.observed.notes.size() == 1);
  CHECK_THAT(report::words(on_host.observed.notes[0]), says("much of it is host code"));
}

TEST_CASE("A race costs safety marks though the answer is right, and names both lines",
          "[simulated]") {
  if (skips_without("nvcc")) return;
  const Result result =
      simulate_edited(kernel_line, std::string(kernel_line) +
                                       "\n__shared__ float seen;\nif (threadIdx.x == 0) seen = "
                                       "1;\nif (seen == 3) values[0] = 0;");
  REQUIRE(codes_of(result) == Codes{"race"});
  CHECK(score_of(result, Stage::correctness) == 50);
  CHECK(score_of(result, Stage::safety) == 4);
  CHECK_THAT(report::to_json(result), says(R"("line": 18)") && says(R"("other_line": 17)"));
}

TEST_CASE("Memory that nothing wrote is a finding once it reaches the output", "[simulated]") {
  if (skips_without("nvcc")) return;
  const Result result = simulate_edited(
      "cudaMemcpy(values, input, 4 * n, cudaMemcpyHostToDevice) == 0);\n  CHECK((multiply<2><<<(n "
      "+ 255) / 256, 256>>>(values, n)",
      "cudaMemcpy(values, input, n / 256 * 1024, cudaMemcpyHostToDevice) == 0);\n  "
      "CHECK((multiply<2><<<n / 256, 256>>>(values, n)",
      {.only = Stage::safety});
  REQUIRE(codes_of(result) == Codes{"wrong-answer", "uninitialized"});
  CHECK_THAT(report::words(result.observed.findings[0].advice),
             says("Fix the uninitialized finding"));
  CHECK_THAT(line_of(result, 1), says("DeviceToHost"));
}

TEST_CASE("What the simulator lacks withholds only the sections that need it", "[simulated]") {
  if (skips_without("nvcc")) return;
  const auto [condition, correctness] =
      GENERATE(table<std::string, double>({{"n > 0", -1}, {"n > 100000", 50}}));
  const Result result = simulate_edited("float* values = nullptr;",
                                        "float* values = nullptr; int shared; if (" + condition +
                                            ") cudaIpcCloseMemHandle(&shared);");
  REQUIRE(codes_of(result) == Codes{"unsupported"});
  CHECK_THAT(line_of(result), says("cudaIpcCloseMemHandle"));
  CHECK((result.marks.status == Status::needs_review && !result.marks.score));
  CHECK(score_of(result, Stage::correctness) == correctness);
  CHECK(score_of(result, Stage::safety) == (correctness < 0 ? -1 : 10));
  CHECK(score_of(result, Stage::performance) == -1);
}

TEST_CASE("A refused launch explains a failed case, and costs nothing if the answer is right",
          "[simulated]") {
  if (skips_without("nvcc")) return;
  const Result wrong = simulate_edited("256>>>(values, n), cudaGetLastError() == 0",
                                       "2048>>>(values, n), true", {.only = Stage::safety});
  REQUIRE(codes_of(wrong) == Codes{"wrong-answer"});
  CHECK_THAT(report::words(wrong.observed.findings[0].message), says("2048") && says("1024"));

  const Result right =
      simulate_edited("cudaFree(values);",
                      "multiply<2><<<0, 256>>>(values, n); cudaGetLastError(); cudaFree(values);",
                      {.only = Stage::safety});
  CHECK(codes_of(right).empty());
  CHECK(score_of(right, Stage::safety) == 10);
}

TEST_CASE("A solution that launches a graph is graded like any other", "[simulated][slow]") {
  if (skips_without("nvcc")) return;
  FileSet files = reference("cuda");
  files["solution.cu"] = replace_all(
      files["solution.cu"],
      "CHECK((multiply<2><<<(n + 255) / 256, 256>>>(values, n), cudaGetLastError() == 0));",
      R"(cudaGraph_t graph;
cudaGraphExec_t ready;
CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal) == 0);
CHECK((multiply<2><<<(n + 255) / 256, 256, 0, cudaStreamPerThread>>>(values, n), cudaGetLastError() == 0));
CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph) == 0);
CHECK(cudaGraphInstantiate(&ready, graph) == 0);
CHECK(cudaGraphLaunch(ready, cudaStreamPerThread) == 0);
CHECK(cudaStreamSynchronize(cudaStreamPerThread) == 0);
cudaGraphExecDestroy(ready);
cudaGraphDestroy(graph);)");
  REQUIRE(contains(files["solution.cu"], "cudaGraphLaunch"));
  const Result result = testing::grade(files);
  CHECK(codes_of(result).empty());
  CHECK(result.marks.status == Status::graded);
  CHECK(score_of(result, Stage::error_handling) == 20);
  CHECK(score_of(result, Stage::safety) == 10);
}

TEST_CASE("A lab can link cuBLAS and choose its architecture, and cuBLAS's calls are made to fail",
          "[simulated][slow]") {
  if (skips_without("nvcc")) return;
  course::Assignment lab = small_course().assignment("double");
  for (course::ReferenceSet& set : lab.reference_sets) {
    if (set.backend != "cuda") continue;
    set.link_flags = "-lcublas";
    set.architecture = "80";
  }
  const auto [scaling, codes] = GENERATE(table<std::string, Codes>(
      {{"CHECK(cublasSscal(blas, n, &two, values, 1) == 0);", {}},
       {"cublasSscal(blas, n, &two, values, 1);", {"unchecked-launch"}}}));
  FileSet files = reference("cuda");
  std::string& source = files["solution.cu"];
  source = replace_all(
      source, "CHECK((multiply<2><<<(n + 255) / 256, 256>>>(values, n), cudaGetLastError() == 0));",
      scaling);
  source = replace_all(source, "int setup() { return 0; }", R"(#include <cublas_v2.h>
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error the lab asks for sm_80
#endif
cublasHandle_t blas;
const float two = 2;
int setup() { return cublasCreate(&blas) != 0 && std::fputs("no cuBLAS\n", stderr) >= 0; })");
  source = replace_all(source, "void teardown() {}", "void teardown() { cublasDestroy(blas); }");
  const Result result = grade_under(lab, files);
  CHECK(codes_of(result) == codes);
  CHECK(score_of(result, Stage::correctness) == 50);
  CHECK(score_of(result, Stage::safety) == 10);
}

TEST_CASE("An endless kernel is a time-out at its line", "[simulated]") {
  if (skips_without("nvcc")) return;
  const Result result = simulate_edited(
      kernel_line, std::string(kernel_line) + "\nwhile (i >= n) atomicAdd(values, 1);",
      {.only = Stage::correctness});
  REQUIRE(codes_of(result) == Codes{"timeout"});
  CHECK_THAT(line_of(result), says("while (i >= n)"));
  CHECK(score_of(result, Stage::correctness) == 30);
}

TEST_CASE("A submission that runs out of budget never has the case skipped", "[simulated]") {
  if (skips_without("nvcc")) return;
  // The naive reference needs about 1e4 instructions on this case, and the submission over 1e6.
  const auto [budget, code] =
      GENERATE(table<double, std::string>({{1e5, "too-slow-to-simulate"}, {2e6, "timeout"}}));
  course::Assignment assignment = small_course().assignment("double");
  assignment.limits.call_instructions[0] = assignment.limits.most_call_instructions[0] = budget;
  FileSet files = reference("cuda");
  files["solution.cu"] =
      replace_all(files["solution.cu"], kernel_line,
                  std::string(kernel_line) +
                      " for (int k = 0; n == 16384 && k < 9999; ++k) atomicAdd(values + i, 0);");
  const Result result = grade_under(assignment, files,
                                    {.device = course::DeviceKind::simulator,
                                     .secret_seeds = seeds_of(assignment),
                                     .only = Stage::correctness});
  CHECK(codes_of(result) == Codes{code});
  CHECK(result.observed.skipped.empty());
  CHECK(result.marks.firm_max_score == 50);
  CHECK(result.marks.firm_score ==
        (code == "too-slow-to-simulate" ? std::nullopt : std::optional(40.0)));
}

TEST_CASE("Host code that retries for ever is stopped at its own limit on the simulator",
          "[simulated]") {
  if (skips_without("nvcc")) return;
  const Result result =
      simulate_edited("CHECK(cudaMalloc(&values, 4 * n) == 0);",
                      "while (cudaMalloc(&values, 4 * n) == cudaErrorMemoryAllocation) {}",
                      {.only = Stage::error_handling});
  REQUIRE(codes_of(result) == Codes{"unchecked-allocation"});
  CHECK_THAT(report::words(result.observed.findings[0].message), says("after 1 s"));
}

TEST_CASE("The sanitizers find what host code gets away with", "[safety]") {
  const auto [line, code] = GENERATE(table<const char*, const char*>({
      {"volatile float past = input[n];", "out-of-bounds"},
      {"char* volatile x = new char[4]; volatile char past = x[4]; delete[] x;", "out-of-bounds"},
      {"char* volatile x = new char[4]; delete[] x; volatile char late = x[0];", "use-after-free"},
      {"volatile int most = 2147483647; most = most + 1;", "undefined-behavior"},
  }));
  const Result result = grade_source(solution(std::string(do_the_work) + line), Stage::safety);
  REQUIRE(codes_of(result) == Codes{code});
  CHECK(line_of(result) == line);
}

TEST_CASE("A buffer that the host writes in parts is not taken for unwritten", "[safety][slow]") {
  if (skips_without("oclgrind")) return;
  const std::string upload = GENERATE(
      R"({ const std::size_t origin[3] = {}, region[3] = {4, n, 1};
CHECK(clEnqueueWriteBufferRect(queue, values, CL_TRUE, origin, origin, region, 0, 0, 0, 0, input, 0, 0, 0) == 0); })",
      R"(CHECK(clEnqueueWriteBuffer(queue, values, CL_TRUE, 4, 4 * n - 4, input + 1, 0, 0, 0) == 0);
CHECK(clEnqueueFillBuffer(queue, values, input, 4, 0, 4, 0, 0, 0) == 0);)",
      R"({ void* mapped = clEnqueueMapBuffer(queue, values, CL_TRUE, CL_MAP_WRITE, 4, 4 * n - 4, 0, 0, 0, 0);
__builtin_memcpy(mapped, input + 1, 4 * n - 4);
clEnqueueUnmapMemObject(queue, values, mapped, 0, 0, 0);
CHECK(clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, 4, input, 0, 0, 0) == 0); })");
  FileSet files = reference("opencl");
  files["solution.cpp"] = replace_all(
      files["solution.cpp"],
      "CHECK(clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, 4 * n, input, 0, 0, 0) == 0);",
      upload);
  const Result result = testing::grade(files, {.only = Stage::safety});
  CHECK(codes_of(result).empty());
  CHECK(score_of(result, Stage::safety) == 10);
}

TEST_CASE("A run that stops is no evidence that a wrong answer comes from unwritten memory",
          "[safety][slow]") {
  if (skips_without("oclgrind")) return;
  // Oclgrind takes the buffer for unwritten, since it is written in parts. The program stops when
  // new buffers hold zeros.
  FileSet files = reference("opencl");
  files["kernels.cl"] =
      "__kernel void twice(__global float* values) { values[get_global_id(0)] *= 3; }";
  files["solution.cpp"] = replace_all(
      files["solution.cpp"],
      "CHECK(clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, 4 * n, input, 0, 0, 0) == 0);",
      R"(static unsigned fresh;
CHECK(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, 4, &fresh, 0, 0, 0) == 0);
CHECK(clEnqueueWriteBuffer(queue, values, CL_TRUE, 2, 4 * n - 2, (const char*)input + 2, 0, 0, 0) == 0);
CHECK(clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, 2, input, 0, 0, 0) == 0);)");
  files["solution.cpp"] = replace_all(files["solution.cpp"], "output, 0, 0, 0) == 0);",
                                      "output, 0, 0, 0) == 0);\nif (fresh == 0) __builtin_trap();");
  CHECK(codes_of(testing::grade(files, {.only = Stage::correctness})).at(0) == "wrong-answer");
  CHECK(!testing::grade(files, {.only = Stage::safety}).observed.has(FindingCode::uninitialized));
}

TEST_CASE("An OpenCL kernel may store padding and values that it never uses", "[safety][slow]") {
  if (skips_without("oclgrind")) return;
  FileSet files = reference("opencl");
  files["kernels.cl"] = R"(__kernel void twice(__global float* values) {
  const size_t i = get_global_id(0);
  __local volatile float3 tile[2];
  __local volatile float spare[2];
  tile[i % 2] = (float3)(values[i], 1, 2);
  spare[i % 2] = spare[1 - i % 2];
  values[i] = 2 * tile[i % 2].x;
})";
  const Result result = testing::grade(files, {.only = Stage::safety});
  CHECK(codes_of(result).empty());
  CHECK(score_of(result, Stage::safety) == 10);
}

TEST_CASE("Oclgrind finds what an OpenCL kernel gets away with", "[safety]") {
  if (skips_without("oclgrind")) return;
  const auto [line, code] = GENERATE(table<std::string, const char*>({
      {"if (values[get_global_id(0) + (get_global_id(0) + 1 == get_global_size(0))] == 1e30f) "
       "values[0] = 0;",
       "out-of-bounds"},
      {"if (values[0] == 1e30f) values[1] = 0;", "race"},
      {"__local float some[2]; some[0] = 1; if (some[get_global_id(0) % 2] == 1e30f) "
       "values[get_global_id(0)] "
       "= 0;",
       "uninitialized"},
  }));
  FileSet files = reference("opencl");
  files["kernels.cl"] =
      "__kernel void twice(__global float* values) { values[get_global_id(0)] *= 2;\n" + line +
      "\n}\n";
  const Result result = testing::grade(files, {.only = Stage::safety});
  REQUIRE(codes_of(result) == Codes{code});
  const Finding& finding = result.observed.findings[0];
  CHECK(std::max(finding.lines.at(0), finding.other.value_or(SourceLine{})) ==
        SourceLine{"kernels.cl", 2});
}

}  // namespace gpulab::stages

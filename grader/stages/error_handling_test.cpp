// Every style in which students handle errors, on every back end, with real injected faults.
#include <fmt/format.h>

#include <algorithm>

#include "report/terminal.hpp"
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {
namespace {

using namespace testing;

struct Style {
  const char* name;
  const char* check;
  Handling worst;
};

constexpr std::array styles{
    Style{"macro and exit", R"(if (!(ok)) { std::fputs("failed\n", stderr); std::exit(1); })",
          Handling::reported},
    Style{"stdout and return", R"(if (!(ok)) { std::printf("failed"); return -1; })",
          Handling::reported},
    Style{"goto", "if (!(ok)) goto fail", Handling::reported},
    Style{"message and abort", R"(if (!(ok)) { std::puts("failed"); std::abort(); })",
          Handling::reported},
    Style{"assert", "assert(ok)", Handling::reported},
    Style{"exception", R"(if (!(ok)) throw std::runtime_error("failed"))", Handling::reported},
    Style{"message and exit(0)", R"(if (!(ok)) { std::puts("failed"); std::exit(0); })",
          Handling::silent},
    Style{"abort alone", "if (!(ok)) std::abort()", Handling::silent},
    Style{"chatter, then a silent return", R"(if (std::puts("trying"), !(ok)) return 1)",
          Handling::silent},
    Style{"print and continue", R"(if (!(ok)) std::puts("failed"))", Handling::unchecked},
    Style{"retry for ever", "while (!(ok))", Handling::unchecked},
};

Result grade_with(const std::string& backend, const std::string& check) {
  FileSet files = reference(backend);
  std::string& source = files.at(backend == "cuda" ? "solution.cu" : "solution.cpp");
  source.insert(
      0, fmt::format(
             "#include <cassert>\n#include <cstdlib>\n#include <stdexcept>\n#define CHECK(ok) {}\n",
             check));
  return testing::grade(files, {.only = Stage::error_handling});
}

void check_each_style(const std::string& backend, std::size_t site_count) {
  const Style style = GENERATE(from_range(styles));
  CAPTURE(style.name);
  const Result result = grade_with(backend, style.check);
  CAPTURE(codes_of(result));

  REQUIRE(result.observed.sites.size() == site_count);
  CHECK(score_of(result, Stage::error_handling) == (style.worst == Handling::reported ? 20
                                                    : style.worst == Handling::silent ? 10
                                                                                      : 0));
  if (style.worst == Handling::reported) CHECK(codes_of(result).empty());
  if (style.worst == Handling::silent) {
    CHECK(codes_of(result) == std::vector<std::string>{"silent-failure"});
  }
  for (std::size_t i = 0; i < result.observed.findings.size(); ++i) {
    CHECK_THAT(line_of(result, i), says("CHECK("));
  }
}

// Leaves out the check around one call, and expects that call alone to be blamed.
void check_one_unchecked(const std::string& backend, const std::string& call,
                         const std::string& code) {
  const Result result = grade_with(
      backend, fmt::format(R"(if (!(ok) && !__builtin_strstr(#ok, "{}")) goto fail)", call));
  REQUIRE(codes_of(result) == std::vector{code});
  CHECK_THAT(line_of(result), says(call));
  CHECK(score_of(result, Stage::error_handling) == 15);
}

}  // namespace

TEST_CASE("Each style of handling a host allocation earns its marks", "[faults]") {
  check_each_style("openmp", 1);
}

TEST_CASE("Each style of handling OpenCL errors earns its marks", "[faults][slow]") {
  check_each_style("opencl", 10);
}

TEST_CASE("Each style of handling CUDA errors earns its marks", "[faults][gpu]") {
  if (!skips_without("nvcc")) check_each_style("cuda", 6);
}

TEST_CASE("One unchecked OpenCL call is blamed alone", "[faults]") {
  const auto [call, code] =
      GENERATE(table<const char*, const char*>({{"clCreateBuffer", "unchecked-allocation"},
                                                {"clEnqueueWriteBuffer", "unchecked-transfer"},
                                                {"clEnqueueNDRangeKernel", "unchecked-launch"}}));
  check_one_unchecked("opencl", call, code);
}

TEST_CASE("One unchecked CUDA call is blamed alone", "[faults][gpu]") {
  if (skips_without("nvcc")) return;
  const auto [call, code] = GENERATE(table<const char*, const char*>(
      {{"cudaMalloc", "unchecked-allocation"}, {"multiply", "unchecked-launch"}}));
  check_one_unchecked("cuda", call, code);
}

TEST_CASE("Every kind of CUDA memory, copy and launch is made to fail", "[faults][gpu]") {
  if (skips_without_gpu("cuda")) return;
  course::Assignment assignment = small_course().assignment("double");
  assignment.rubric.performance_marks = 0;
  assignment.reference_sets.back().link_flags = GENERATE("", "--default-stream per-thread");
  const Result result = grade_under(assignment, {{"solution.cu", program("cuda_tour.cu")}});
  INFO(report::to_terminal(result, {}));
  CHECK(score_of(result, Stage::correctness) == 50);
  CHECK(score_of(result, Stage::error_handling) == 20);
  CHECK(result.observed.withheld.empty());
  CHECK(result.observed.sites.size() ==
        19);  // No device, 5 allocations, 5 copies, 4 launches twice.
}

TEST_CASE("OpenCL's other ways to make a context and a queue, and events, work too", "[faults]") {
  FileSet files = reference("opencl");
  std::string& source = files.at("solution.cpp");
  for (const auto& [from, to] :
       {std::pair{"VERSION 120", "VERSION 300"},
        {"clCreateContext(nullptr, 1, &device,",
         "clCreateContextFromType(nullptr, CL_DEVICE_TYPE_GPU,"},
        {"clCreateCommandQueue(context, device, 0,",
         "clCreateCommandQueueWithProperties(context, device, nullptr,"},
        {"cl_mem values = nullptr;", "cl_mem values = nullptr; cl_event done = nullptr;"},
        {"&one, 0, 0, 0) == 0",
         "&one, 0, 0, &done) == 0 && clWaitForEvents(1, &done) == 0 && clReleaseEvent(done) == "
         "0"}}) {
    REQUIRE(contains(source, from));
    source = replace_all(source, from, to);
  }
  const Result result = testing::grade(files);
  CHECK(codes_of(result).empty());
  CHECK(result.observed.sites.size() == 10);
  CHECK(result.observed.speed.value_or(Speed{})
            .submission.device_time.value_or(execution::DeviceTime{})
            .kernel_seconds > 0);
}

TEST_CASE("Noticing late is fine, unless what failed was used", "[faults]") {
  const Result result =
      grade_with("opencl", R"(if (!(ok) && !__builtin_strstr(#ok, "clCreateContext")) goto fail)");
  CHECK(codes_of(result).empty());
  CHECK(score_of(result, Stage::error_handling) == 20);
}

TEST_CASE("Doing without the memory that failed earns full marks", "[faults]") {
  const std::string body = "void* volatile spare = std::malloc(1 << 20);\nstd::free(spare);\n";
  const Result result = grade_source(solution(body + do_the_work), Stage::error_handling);
  REQUIRE(result.observed.sites.size() == 1);
  CHECK(result.observed.sites[0].handling == Handling::recovered);
}

TEST_CASE("A helper's callers are separate sites, and recursion is not many", "[faults]") {
  const std::string helpers = R"(
float* get(std::size_t n) { return static_cast<float*>(std::malloc(4 * n + 20000)); }
bool deep(int depth) { float* volatile p = get(0); std::free(p); return p && (depth == 0 || (deep(depth - 1) && deep(depth - 1))); })";
  const std::string body = R"(if (!deep(8)) { std::puts("no memory"); return 1; }
float* volatile careless = get(n);
*(volatile float*)careless = 1;
std::free(careless);
)";
  const Result result = grade_source(solution(body + do_the_work, helpers), Stage::error_handling);

  REQUIRE(codes_of(result) == std::vector<std::string>{"unchecked-allocation"});
  const Lines& lines = result.observed.findings[0].lines;
  REQUIRE(lines.size() == 2);
  CHECK_THAT(lines_of(result.submission.files.at("solution.cpp"))
                 .at(static_cast<std::size_t>(lines[1].line - 1)),
             says("careless = get"));
  CHECK(result.observed.sites.size() == 2);
}

TEST_CASE("A site that only a later call reaches is failed too", "[faults]") {
  const std::string body =
      "static int calls = 0;\nif (n > 0 && ++calls == 2) { char* volatile p = (char*)std::malloc(1 "
      "<< 20); *(volatile char*)p = 1; std::free(p); }\n";
  CHECK(codes_of(grade_source(solution(body + do_the_work), Stage::error_handling)) ==
        std::vector<std::string>{"unchecked-allocation"});
}

}  // namespace gpulab::stages

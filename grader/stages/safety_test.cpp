// The safety and technique stages, on real programs in the real sandbox.
#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {
namespace {

using Codes = std::vector<std::string>;
using namespace testing;

Result grade_edited(const std::string& backend, const std::string& from, const std::string& to,
                    Stage only) {
  FileSet files = reference(backend);
  std::string& source = files.at(backend == "cuda" ? "solution.cu" : "solution.cpp");
  REQUIRE(contains(source, from));
  source = replace_all(source, from, to);
  return testing::grade(files, {.only = only});
}

}  // namespace

TEST_CASE("Memory that is never released is a leak, at the line that allocated it", "[safety]") {
  const auto [backend, release, instead, allocation] =
      GENERATE(table<const char*, const char*, const char*, const char*>({
          {"openmp", "std::free(doubled);", "", "std::malloc"},
          {"opencl", "clReleaseMemObject(values);", "", "clCreateBuffer"},
          {"opencl", "clReleaseMemObject(values);",
           "clRetainMemObject(values); clReleaseMemObject(values);", "clCreateBuffer"},
      }));
  const Result result = grade_edited(backend, release, instead, Stage::safety);
  REQUIRE(codes_of(result) == Codes{"leak"});
  CHECK_THAT(line_of(result), says(allocation));
  CHECK(score_of(result, Stage::safety) == 6);
}

TEST_CASE("Buffers kept between calls are no leak if a destructor frees them", "[safety]") {
  const std::string body = R"(static std::vector<float> kept;
kept.resize(n + 10000);
#pragma omp parallel
{ thread_local std::vector<float> scratch(100000); scratch[0] = kept[0]; }
)";
  CHECK(codes_of(grade_source(solution(body + do_the_work, "#include <vector>"), Stage::safety))
            .empty());
}

TEST_CASE("cudaDeviceReset releases everything, and without it CUDA memory leaks",
          "[safety][gpu]") {
  if (skips_without("nvcc")) return;
  const Result leaky = grade_edited("cuda", "cudaFree(values);", "", Stage::safety);
  REQUIRE(codes_of(leaky) == Codes{"leak"});
  CHECK_THAT(line_of(leaky), says("cudaMalloc"));
  CHECK(codes_of(grade_edited("cuda", "cudaFree(values);", "cudaDeviceReset();", Stage::safety))
            .empty());
}

TEST_CASE("Pinned memory that is never released is a leak", "[safety][slow]") {
  if (skips_without("nvcc")) return;
  const Result result =
      grade_edited("cuda", "cudaFree(values);",
                   "cudaFree(values);\nCHECK(cudaMallocHost(&values, 4 * n) == 0);", Stage::safety);
  REQUIRE(codes_of(result) == Codes{"leak"});
  CHECK_THAT(line_of(result), says("cudaMallocHost"));
}

TEST_CASE("An OpenMP race is found though the answer is right, and its cure is left alone",
          "[safety]") {
  const auto [loop, cure, advice] = GENERATE(table<std::string, std::string, const char*>(
      {{"shared += input[i];", "reduction(+ : shared)", "reduction(+:shared)"},
       {"{ shared = input[i]; output[i] = shared; }", "private(shared)", "private(shared)"}}));
  const auto graded = [&](const std::string& clause) {
    return grade_source(
        solution("static float shared;\n#pragma omp parallel for schedule(dynamic) " + clause +
                 "\nfor (std::size_t i = 0; i < n; ++i) " + loop + "\n" + do_the_work),
        Stage::safety);
  };
  const Result racy = graded("");
  REQUIRE(codes_of(racy) == Codes{"race"});
  CHECK_THAT(line_of(racy), says(loop));
  CHECK_THAT(report::words(racy.observed.findings[0].advice), says(advice));
  CHECK(score_of(racy, Stage::safety) == 4);
  CHECK(codes_of(graded(cure)).empty());
}

TEST_CASE("Critical sections with different names do not keep threads apart", "[safety]") {
  const Result result = grade_source(solution(std::string(do_the_work) + R"(static int count;
#pragma omp parallel sections
{
#pragma omp section
#pragma omp critical(first)
  ++count;
#pragma omp section
#pragma omp critical(second)
  --count;
})"),
                                     Stage::safety);
  CHECK(codes_of(result) == Codes{"race"});
}

TEST_CASE("OpenCL's rectangle, image and SVM calls report a kernel's failure as other copies do",
          "[error-handling][slow]") {
  const std::string read_back = GENERATE(
      R"({ const std::size_t origin[3] = {}, region[3] = {4 * n, 1, 1};
CHECK(clEnqueueReadBufferRect(queue, values, CL_TRUE, origin, origin, region, 0, 0, 0, 0, output, 0, 0, 0) == 0); })",
      R"({ const cl_image_format format{CL_R, CL_FLOAT};
const cl_image_desc row{CL_MEM_OBJECT_IMAGE1D_BUFFER, n, 0, 0, 0, 0, 0, 0, 0, {values}};
const std::size_t origin[3] = {}, region[3] = {n, 1, 1};
cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &row, nullptr, nullptr);
CHECK(image);
CHECK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, output, 0, 0, 0) == 0);
clReleaseMemObject(image); })",
      R"({ void* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 4, 0);
CHECK(shared);
CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 4, 0, 0, 0) == 0);
CHECK(clEnqueueSVMUnmap(queue, shared, 0, 0, 0) == 0);
CHECK(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, 4 * n, output, 0, 0, 0) == 0);
clSVMFree(context, shared); })");
  FileSet files = reference("opencl");
  std::string& source = files.at("solution.cpp");
  source =
      replace_all(source, "VERSION 120", "VERSION 200\n#define CL_USE_DEPRECATED_OPENCL_1_2_APIS");
  source = replace_all(
      source, "CHECK(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, 4 * n, output, 0, 0, 0) == 0);",
      read_back);
  const Result result = testing::grade(files, {.only = Stage::error_handling});
  CHECK(codes_of(result).empty());
  CHECK(score_of(result, Stage::error_handling) == 20);
}

TEST_CASE("A write just past the output is out of bounds", "[safety]") {
  CHECK(codes_of(grade_source(solution(std::string(do_the_work) + "output[n] = 0;"),
                              Stage::safety)) == Codes{"out-of-bounds"});
}

TEST_CASE("A teardown that crashes, or hides the leak report, is not a pass", "[safety]") {
  const std::string statement = GENERATE("*(volatile int*)nullptr = 1;", "std::_Exit(0);");
  const Result result = grade_source(
      replace_all(solution(do_the_work), "teardown() {}", "teardown() { " + statement + " }"),
      Stage::safety);
  CHECK(codes_of(result) == Codes{"crash"});
  CHECK(score_of(result, Stage::safety) == 4);
}

TEST_CASE("An answer that does not need the kernels earns nothing", "[technique]") {
  FileSet files = reference("opencl");
  files["solution.cpp"] = replace_all(files["solution.cpp"], "clReleaseMemObject(values);",
                                      std::string("clReleaseMemObject(values);") + do_the_work);
  const Result result = testing::grade(files);
  CHECK(codes_of(result) == Codes{"device-unused"});
  CHECK((result.marks.status == Status::graded && result.marks.score == 0));
}

TEST_CASE("One group done on the host goes to a person", "[technique]") {
  const Result result = grade_edited(
      "opencl", "if (n == 0) return 0;",
      std::string("if (n == 0 || n % 2 == 1) {") + do_the_work + "return 0; }", Stage::technique);
  CHECK(codes_of(result) == Codes{"device-underused"});
  CHECK(result.marks.status == Status::needs_review);
}

TEST_CASE("Checking the kernels' answer on the host is fine", "[technique]") {
  const std::string check =
      "clReleaseMemObject(values); if (output[n - 1] != 2 * input[n - 1]) std::abort();";
  CHECK(codes_of(grade_edited("opencl", "clReleaseMemObject(values);", check, Stage::technique))
            .empty());
}

TEST_CASE("A forbidden symbol sends a CPU solution to a person", "[technique]") {
  const std::string body =
      "std::qsort(output, n, 4, [](const void*, const void*) { return 0; });\n";
  const Result result = grade_source(solution(body + do_the_work), Stage::technique);
  REQUIRE(codes_of(result) == Codes{"forbidden-library"});
  CHECK_THAT(line_of(result), says("qsort"));
  CHECK_FALSE(result.marks.score);
}

}  // namespace gpulab::stages

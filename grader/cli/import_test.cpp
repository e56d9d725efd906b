// Bringing an existing course in: cases from files, a harness, libwb, HIP and technique rules.
#include <fmt/format.h>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using testing::says;

constexpr const char* imported_manifest = "mine/assignments/sum/assignment.xml";

// A course whose programs add up the numbers on stdin. The cases 1 and 10 become secret.
class DataCourse : public testing::CommandFixture {
 public:
  DataCourse() {
    for (const auto& [name, input, output] : {std::tuple{"0", "1\n2\n", "3\n"},
                                              {"1", "40\n7702\n", "7742\n"},
                                              {"2", "5\r\n6  \r\n7", "18 \r\n"},
                                              {"10", "9\n9000\n", "9009"}}) {
      write(fmt::format("data/{}/input.txt", name), input);
      write(fmt::format("data/{}/output.txt", name), output);
    }
    write("solution/sum.c", program(""));
  }

  static std::string program(const std::string& before_printing) {
    return R"(#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int sum = 0;
  char line[80], *end;
  while (fgets(line, sizeof line, stdin)) {
    sum += strtol(line, &end, 10);
    if (*end != '\n') return 3;
  }
  )" + before_printing +
           R"(
  printf("%d\n", sum);
})";
  }

  std::string import(const std::string& more = {}) const {  // NOLINT(modernize-use-nodiscard)
    return must("gpulab new sum --course mine --data data --solution solution " + more);
  }

  [[nodiscard]] std::string grade(const std::string& folder, const std::string& more = {}) const {
    return run(fmt::format("gpulab grade sum {} --course mine --json r.json {}", folder, more))
        .output;
  }
};

// The course's main leaks a buffer, and checks none of its calls.
constexpr const char* careless_main = R"(#include <cstdio>
#include "util/sum.h"
int main() {
  int values[32], n = 0, total = 0;
  while (std::scanf("%d", &values[n]) == 1) ++n;
  int* on_device = course_buffer();
  cudaMemcpy(on_device, values, n * sizeof(int), cudaMemcpyHostToDevice);
  if (add_up(on_device, n, &total) != 0) return 1;
  std::printf("%d\n", total);
})";

constexpr const char* careless_header = R"(#include <cuda_runtime.h>
int add_up(const int* values, int n, int* total);
inline int* course_buffer() {
  int* memory = nullptr;
  cudaMalloc(&memory, 128);
  return memory;
})";

constexpr const char* careful_part = R"(#include <cstdio>
#include "util/sum.h"
__global__ void add(const int* values, int* total) { atomicAdd(total, values[threadIdx.x]); }
int add_up(const int* values, int n, int* total) {
  int* sum = nullptr;
  const bool is_done = cudaMalloc(&sum, 4) == cudaSuccess && cudaMemset(sum, 0, 4) == cudaSuccess &&
      (add<<<1, n>>>(values, sum), cudaGetLastError() == cudaSuccess) &&
      cudaMemcpy(total, sum, 4, cudaMemcpyDeviceToHost) == cudaSuccess;
  cudaFree(sum);
  return is_done ? 0 : std::fputs("a call failed\n", stderr) + 9;
})";

constexpr const char* hip_program = R"(#include <hip/hip_runtime.h>
__global__ void add(int* values) {
  int own = values[hipThreadIdx_x];
  for (int distance = warpSize / 2; distance > 0; distance /= 2) own += __shfl_down(own, distance);
  if (threadIdx.x == 0) values[32] = own;
}
int main() {
  int values[33] = {}, n = 0, *on_device;
  while (scanf("%d", &values[n]) == 1) ++n;
  hipMalloc(&on_device, sizeof values);
  hipMemcpy(on_device, values, sizeof values, hipMemcpyHostToDevice);
  hipLaunchKernelGGL(add, dim3(1), dim3(32), 0, 0, on_device);
  hipMemcpy(values, on_device, sizeof values, hipMemcpyDeviceToHost);
  hipFree(on_device);
  printf("%d\n", values[32]);
})";

}  // namespace

TEST_CASE("new makes a working lab from a folder of data, however its text was saved",
          "[cli][import]") {
  const DataCourse course;
  CHECK_THAT(course.import(), says("./sum < input.txt") && says("Public cases: 0, 2") &&
                                  says("Secret cases: 1, 10"));
  CHECK(lines_of(course.read(imported_manifest)).size() <= 25);
  CHECK_THAT(course.must("gpulab verify --course mine"), says("reproduces those of 4 of 4 cases"));
  CHECK_THAT(
      course.must(
          "gpulab start sum lab --course mine --solution openmp/naive && make -s -C lab run"),
      says("\n3\n"));
  CHECK(course.must("ls lab/data") == "0\n2\n");

  course.write("mine/datasets/sum/10/output.txt", "9010\n");
  CHECK_THAT(course.run("gpulab verify --course mine").output,
             says(R"(on data=10, line 1 of stdout is "9009", but should be "9010")"));
  course.must("rm mine/datasets/sum/1/output.txt");
  const testing::Shell missing = course.run("gpulab grade sum solution --course mine");
  CHECK(missing.status == 2);
  CHECK_THAT(missing.output, says("datasets/sum/1/output.txt is missing"));
}

TEST_CASE("Nothing of a secret file case is shown, replayed or released", "[cli][import]") {
  const DataCourse course;
  course.import();
  course.write(
      "tell/sum.c",
      DataCourse::program(
          R"(if (sum > 99) { fprintf(stderr, "<%d>", sum); printf("<%d>", sum); return sum % 100; })"));
  const std::string shown = course.grade("tell", "--html r.html");
  CHECK(course.result()["score"] == 60);
  CHECK_THAT(shown, says("The secret test case data=1 failed") && !says("--case data=1"));
  CHECK_THAT(shown + course.read("r.json") + course.read("r.html"),
             !says("<7742") && !says("7742>") && !says("7742&") && !says("status 42"));

  for (const char* options :
       {"--case data=1", "--case data=1 --save saved", "--case data=0 --after data=10",
        "--case data=./1", "--case data=0/../1"}) {
    const testing::Shell refused =
        course.run(fmt::format("gpulab check tell --course mine {}", options));
    CAPTURE(options, refused.output);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.output, says("no public data called") && !says("7742"));
  }
  course.must(
      "gpulab package sum --for students --course mine --out out && mkdir release && tar -xf "
      "out/sum-students.tar.gz -C release --strip-components 1");
  CHECK(course.must("cd release && ls $(find . -path '*datasets/sum')") == "0\n2\n");
  CHECK_THAT(
      course.must("gpulab check solution --course $(dirname $(find release -name datasets))"),
      says("2 of 2"));

  // An expected file is not in the sandbox.
  course.write("peek/sum.c",
               "#include <stdlib.h>\nint main(void) { return system(\"cat output.txt */output.txt "
               "2>/dev/null; true\"); }");
  (void)course.grade("peek");
  CHECK(course.result()["score"] == 0);
}

TEST_CASE("new names what is wrong with the data, and writes nothing", "[cli][import]") {
  const auto [damage, message] = GENERATE(table<const char*, const char*>({
      {"rm data/2/output.txt", "data/2/output.txt is missing"},
      {"rm data/*/output.txt", "has no expected output"},
      {"rm -r data/*", "has no subfolders"},
      {"mv data/2 'data/a b' && cp -r data/1 data/a_b", "Two cases would be called a_b"},
      {"rm solution/sum.c", "--solution:"},
  }));
  const DataCourse course;
  course.must(damage);
  const testing::Shell refused =
      course.run("gpulab new sum --course mine --data data --solution solution");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.output, says(message));
  CHECK_FALSE(fs::exists(course.path() / "mine"));
}

TEST_CASE("A harness's own faults cost nothing, and the student's still count",
          "[cli][import][slow]") {
  if (testing::skips_without("nvcc")) return;
  const DataCourse course;
  course.must("rm solution/*");
  course.write("solution/main.cpp", careless_main);
  course.write("solution/util/sum.h", careless_header);
  course.write("solution/sum.cu", careful_part);
  course.must("cp -r solution starter && cp -r solution leaky && cp -r solution unchecked");
  course.write("starter/sum.cu", "int add_up(const int*, int, int*) { return 1; }");
  CHECK_THAT(course.import("--template starter"),
             says("replaces students' copies: main.cpp, util/sum.h"));
  course.edit(imported_manifest, "<safety ", R"(<error-handling marks="20"/><safety )");
  if (GENERATE(false, true))
    course.edit(imported_manifest, R"(folder="harness")", R"(folder="harness" library="true")");
  CHECK_THAT(course.must("gpulab verify --course mine"),
             says("leak at util/sum.h:5, called from main.cpp:6") &&
                 says("unchecked cudaMalloc at util/sum.h:5"));

  // This leak is on the same line of the harness, but the student's own code makes the call.
  course.edit("leaky/sum.cu", "cudaFree(sum);", "cudaFree(sum), course_buffer();");
  course.write("leaky/main.cpp", "#error A student's copy is not used.");
  CHECK_THAT(course.grade("leaky"), says("leak at util/sum.h:5") && says("sum.cu:9"));
  CHECK(course.result()["sections"]["safety"]["score"] == 0);

  // The template has this leak in the students' own file, and the reference has kept it.
  const std::string given =
      "static void prepare() { void* memory; if (cudaMalloc(&memory, 8)) abort(); }\n";
  const std::string uses_given =
      replace_all(careful_part, "  int* sum = nullptr;", "  int* sum = (prepare(), nullptr);");
  course.write("mine/templates/sum/cuda/sum.cu",
               given + "int add_up(const int*, int, int*) { return 1; }");
  course.write("mine/reference/sum/cuda/sum.cu", given + uses_given);
  course.write("solution/sum.cu", "// Mine.\n" + given + uses_given);
  CHECK_THAT(course.grade("solution"), says("Score: 120 / 120"));
  course.edit("solution/sum.cu", "cudaFree(sum);", "");
  CHECK_THAT(course.grade("solution"), says("leak at sum.cu:8") && !says("sum.cu:2"));

  course.edit("unchecked/sum.cu", "cudaMemset(sum, 0, 4) == cudaSuccess",
              "(cudaMemset(sum, 0, 4), cudaGetLastError(), true)");
  CHECK_THAT(course.grade("unchecked"),
             says("unchecked-transfer at sum.cu:6") && !says("main.cpp:7"));
  CHECK(course.result()["score"] == 115);
}

TEST_CASE("A HIP program is graded, and technique rules need no plug-in", "[cli][import][slow]") {
  if (testing::skips_without("nvcc")) return;
  const DataCourse course;
  course.must("rm solution/*");
  course.write("solution/sum.hip", hip_program);
  course.import();
  course.edit(imported_manifest, "<safety ", R"(<technique>
    <require code="no-shuffle" marks="1" uses="shuffle"/>
    <require code="no-shared" marks="2" uses="shared-memory" advice="See lecture 3."/>
    <require code="no-constant" marks="4" uses="constant-memory"/>
    <require code="no-tensor" marks="8" uses="tensor-cores"/>
    <require code="launches" marks="16" count="launches" at-most="1"/>
    <require code="atomics" marks="0.5" count="global-atomics" at-most="3"/>
    <require code="conflicts" marks="0.25" count="bank-conflicts" at-most="0"/>
    <require code="sectors" marks="32" count="sectors-per-request" at-most="4"/>
  </technique><safety )");
  CHECK_THAT(course.grade("solution"), says("do not use shared memory") && says("See lecture 3."));
  CHECK(course.result()["score"] == 100 - 2 - 4 - 8);

  course.write("other/Makefile",
               "sum: sum.o\n\t/opt/rocm/bin/hipcc --offload-arch=gfx90a -o sum sum.o\nsum.o: "
               "sum.cpp\n\thipcc -O2 -c sum.cpp\n");
  course.write("other/sum.cpp", hip_program);
  course.edit("other/sum.cpp", "__global__ void add(int* values) {", R"(#include <mma.h>
__constant__ int factors[1] = {1};
__global__ void multiply(float* out) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(a, 0), fill_fragment(b, 0), fill_fragment(c, 0);
  mma_sync(c, a, b, c);
  if (c.x[0] != 0) *out = 1;
}
__global__ void add(int* values) {
  __shared__ int column[32][32];
  column[threadIdx.x][0] = values[threadIdx.x] * factors[0];
  __syncthreads();
  atomicAdd(&values[32], column[31 - threadIdx.x][0]);
}
__global__ void unused(int* values) {)");
  course.edit("other/sum.cpp", "  hipFree", "  multiply<<<1, 32>>>(nullptr);\n  hipFree");
  CHECK_THAT(course.grade("other"), says("launches 2 kernels") && says("32 atomic updates") &&
                                        says("conflicts at sum.cpp"));
  CHECK(course.result()["score"] == 100 - 1 - 16 - 0.5 - 0.25);
}

TEST_CASE("A libwb assignment builds unchanged, and can be timed by its kernels",
          "[cli][import][slow]") {
  if (testing::skips_without("nvcc")) return;
  const DataCourse course;
  course.must("rm -r solution/* data/*");
  for (const char* name : {"0", "1"}) {
    course.write(fmt::format("data/{}/input0.raw", name),
                 fmt::format("2 2\r\n1.5 {}\r\n3 4.25 \r\n", name));
    course.write(fmt::format("data/{}/output.raw", name),
                 fmt::format("2 2\n2.50 {}.00\n4.00 5.25", std::stoi(name) + 1));
  }
  course.write("solution/template.cu", R"(#include <wb.h>
__global__ void add_one(float* values) { values[threadIdx.x] += 1; }
int main(int argc, char** argv) {
  wbArg_t args = wbArg_read(argc, argv);
  int rows, columns;
  wbTime_start(Generic, "Importing");
  float* values = (float*)wbImport(wbArg_getInputFile(args, 0), &rows, &columns);
  wbTime_stop(Generic, "Importing");
  wbLog(TRACE, "The size is ", rows, " x ", columns);
  float* on_device;
  cudaMalloc(&on_device, 16);
  cudaMemcpy(on_device, values, 16, cudaMemcpyHostToDevice);
  add_one<<<1, rows * columns>>>(on_device);
  cudaMemcpy(values, on_device, 16, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  wbSolution(args, values, rows, columns);
  free(values);
})");
  CHECK_THAT(course.import(), says("./sum -i input0.raw -o output.raw -t matrix"));
  course.edit(
      imported_manifest, "<safety ",
      R"(<performance marks="10" clock="kernels"><timed device="gpu" shape="data=0"/></performance><safety )");
  CHECK_THAT(course.must("gpulab verify --course mine --device simulator"), says("0 failed"));
  CHECK_THAT(course.grade("solution", "--device simulator"), says("in its kernels"));
  const nlohmann::json own = course.result()["timing"]["programs"][0];
  CHECK(own["seconds"]["median"] == own["kernel_seconds"]);
  CHECK_THAT(
      course.must("gpulab start sum lab --course mine --solution cuda/naive && make -C lab && "
                  "make -C lab run ARGS='-i data/0/input0.raw -e data/0/output.raw -t matrix'"),
      says("The solution is correct"));
}

}  // namespace gpulab::cli

// `gpulab run`, as a user runs it.
#include <nlohmann/json.hpp>

#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using namespace testing;

constexpr const char* doubler = R"(#include <cstdio>
#include <cstdlib>
#include "../common/twice.cuh"
#define CHECK(call) if ((call) != cudaSuccess) { std::fputs("CUDA failed\n", stderr); return 1; }
int main(int argc, char** argv) {
  int values[4] = {};
  std::FILE* in = std::fopen("data/in.txt", "r");
  if (std::fscanf(in, "%d", &values[0]) + std::scanf("%d", &values[1]) != 2) return 9;
  int* copy;
  CHECK(cudaMalloc(&copy, sizeof values));
  CHECK(cudaMemcpy(copy, values, sizeof values, cudaMemcpyHostToDevice));
  twice<<<1, std::atoi(argv[1])>>>(copy);
  CHECK(cudaGetLastError());
  cudaMemcpy(values, copy, sizeof values, cudaMemcpyDeviceToHost);
  cudaFree(copy);
  std::printf("%d %d\n", values[0], values[1]);
  for (const char* name : {"out.txt", (const char*)argv[2]}) std::fprintf(std::fopen(name, "a"), "%d", values[0]);
  return argc > 3 ? 7 : 0;
}
)";

class Workbench {
 public:
  Workbench() {
    write("my lab/double it.cu", doubler);
    write("my lab/data/in.txt", "21");
    write("my lab/typed.txt", "50");
    write("common/twice.cuh",
          "#include <initializer_list>\n__global__ void twice(int* values) { values[threadIdx.x] "
          "*= 2; }\n");
  }

  void write(const std::string& name, const std::string& content) const {
    write_file(folder_.path() / name, content);
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return read_file(folder_.path() / name);
  }
  [[nodiscard]] Shell run(const std::string& arguments) const {
    return shell("gpulab run --json ../r.json " + arguments + " <typed.txt >../stdout",
                 folder_.path() / "my lab");
  }
  [[nodiscard]] nlohmann::json result() const { return nlohmann::json::parse(read("r.json")); }

 private:
  TemporaryFolder folder_;
};

}  // namespace

TEST_CASE("A program gets its arguments, input and files, and keeps its output", "[run]") {
  if (skips_without("nvcc")) return;
  const Workbench bench;
  const Shell ran = bench.run("'double it.cu' -- 4 ../elsewhere.txt");
  INFO(ran.output);
  CHECK(ran.status == 0);
  CHECK(bench.read("stdout") == "42 100\n");
  CHECK(bench.read("my lab/out.txt") == "42");  // Once, though the program ran twice.
  CHECK(bench.read("elsewhere.txt") == "42");
  CHECK_THAT(ran.output, says("Found no problem"));
  const nlohmann::json result = bench.result();
  CHECK((result["format"] == 1 && result["device"]["kind"] == "simulator" &&
         result["findings"].empty()));
  CHECK(result["counters"]["kernels"][0]["lines"][0]["file"] == "common/twice.cuh");
}

TEST_CASE("A finding, or a status other than 0, makes the status 1", "[run]") {
  if (skips_without("nvcc")) return;
  const Workbench bench;
  CHECK(bench.run("'double it.cu' --quick -- 5 x").status == 1);
  const nlohmann::json finding = bench.result()["findings"].at(0);
  CHECK((finding["code"] == "out-of-bounds" && finding["file"] == "common/twice.cuh" &&
         finding["line"] == 2));
  CHECK((finding["kernel"] == "twice" && finding["thread"] == std::vector{4, 0, 0}));
  CHECK_THAT(finding["allocation"].get<std::string>(), says("allocated at my lab/double it.cu:10"));

  const Shell failed = bench.run("'double it.cu' --quick -- 4 x fail");
  CHECK(failed.status == 1);
  CHECK_THAT(failed.output, says("exited with status 7"));
  CHECK(bench.result()["findings"].empty());
}

TEST_CASE("With --faults, only the failures that go unnoticed are blamed", "[run]") {
  if (skips_without("nvcc")) return;
  const Workbench bench;
  CHECK(bench.run("'double it.cu' --quick --faults -- 4 x").status == 1);
  const nlohmann::json result = bench.result();
  REQUIRE(result["findings"].size() == 2);
  CHECK((result["findings"][1]["code"] == "unchecked-transfer" &&
         result["findings"][1]["line"] == 14));
  // Nor does anything notice the kernel's fault, which shows in that copy.
  CHECK(
      (result["findings"][0]["code"] == "unchecked-launch" && result["findings"][0]["line"] == 12));
  CHECK(result["faults"].size() == 6);
  CHECK(bench.read("stdout") == "42 100\n");
}

TEST_CASE("Host code is checked too, and a library that is not simulated is named", "[run]") {
  if (skips_without("nvcc")) return;
  const auto [source, code, words] = GENERATE(table<const char*, const char*, const char*>({
      {"int main(int n, char**) {\n  volatile int* x = new int[4]; x[n + 3] = 1; }",
       "out-of-bounds", "0 bytes"},
      {"#include <cusparse.h>\nint main() { cusparseHandle_t h; cusparseCreate(&h); }",
       "unsupported", "cusparseCreate"},
      {"int main() {\n  return nothing; }", "build-failed", "does not compile"},
  }));
  if (contains(source, "cusparse") && !fs::exists("/usr/local/cuda/include/cusparse.h")) return;
  const Workbench bench;
  bench.write("my lab/p.cu", source);
  const Shell ran = bench.run("p.cu");
  INFO(ran.output);
  CHECK(ran.status == 1);
  const nlohmann::json finding = bench.result()["findings"].at(0);
  CHECK((finding["code"] == code && finding["file"] == "p.cu" && finding["line"] == 2));
  CHECK_THAT(finding["message"].get<std::string>(), says(words));
}

TEST_CASE("A folder is built with its Makefile, with its CMakeLists.txt, or from its sources",
          "[run][slow]") {
  if (skips_without("nvcc")) return;
  const auto [build_file, text] = GENERATE(table<std::string, const char*>(
      {{"Makefile", "app: src/main.cu\n\tnvcc -arch=sm_52 -DTHREADS=5 -Iinclude $< -o $@\n"},
       {"CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.25)\nproject(app CXX CUDA)\nadd_executable(app "
        "src/main.cu)\n"
        "target_include_directories(app PRIVATE include)\ntarget_compile_definitions(app PRIVATE "
        "THREADS=5)\n"},
       {"include/threads.h", "#define THREADS 5\n"}}));
  const CommandFixture fixture;
  fixture.write("project/" + build_file, text);
  fixture.write("project/include/fill.cuh",
                "#ifndef THREADS\n#include \"threads.h\"\n#endif\n__global__ void fill(int* v) { "
                "v[threadIdx.x] = 1; }\n");
  fixture.write("project/src/main.cu",
                "#include \"fill.cuh\"\nint main() { int* v; cudaMalloc(&v, 16); fill<<<1, "
                "THREADS>>>(v); cudaFree(v); }\n");
  const Shell ran = fixture.run("gpulab run project --json r.json");
  INFO(ran.output);
  CHECK(ran.status == 1);
  const nlohmann::json finding = fixture.result()["findings"].at(0);
  CHECK((finding["code"] == "out-of-bounds" && finding["file"] == "include/fill.cuh" &&
         finding["line"] == 4));
}

TEST_CASE("Advice on a failed build speaks of the user's files, and of what CUDA 13 removed",
          "[run][slow]") {
  if (skips_without("nvcc")) return;
  const auto [source, advice] = GENERATE(table<const char*, const char*>(
      {{"#include \"answer.h\"\nint main() {}", "Add --include include"},
       {"int answer();\nint main() { return answer(); }", "answer.cpp defines it"},
       {"#include <thrust/functional.h>\nstruct F : thrust::unary_function<int, int> {};",
        "Remove that base class"},
       {"#include <thrust/tuple.h>\nint f(thrust::tuple<int> t) { return t.get<0>(); }",
        "Write thrust::get<0>(t)"}}));
  const CommandFixture fixture;
  fixture.write("project/include/answer.h", "int answer();\n");
  fixture.write("project/answer.cpp", "int answer() { return 0; }\n");
  fixture.write("project/main.cu", source);
  const Shell ran = fixture.run("cd project && gpulab run main.cu --quick --json ../r.json");
  INFO(ran.output);
  CHECK_THAT(fixture.result()["findings"].at(0).dump(), says(advice));
}

TEST_CASE("The table keeps kernels' names whole, and --arch sets the architecture", "[run]") {
  if (skips_without("nvcc")) return;
  const CommandFixture fixture;
  fixture.write("p.cu", R"(static_assert(__CUDA_ARCH_LIST__ == 860);
template <class T> __global__ void reduction_with_shared_memory() {}
int main() { reduction_with_shared_memory<int><<<1, 1>>>(); reduction_with_shared_memory<float><<<1, 1>>>(); })");
  CHECK_THAT(
      fixture.must("gpulab run p.cu --quick --arch 8.6"),
      says("reduction_with_shared_memory<int>") && says("reduction_with_shared_memory<float>"));
}

TEST_CASE("A C program's OpenMP race is found on one core as on many", "[run]") {
  const CommandFixture fixture;
  fixture.write("sum.c", R"(int main(void) {
  int sum = 0;
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 8; ++i)
    sum += i;
  return sum < 0;
})");
  const std::string launcher = GENERATE("", "taskset -c 0 ");
  CHECK(fixture.run(launcher + "gpulab run sum.c --json r.json").status == 1);
  const nlohmann::json finding = fixture.result()["findings"].at(0);
  CHECK((finding["code"] == "race" && finding["line"] == 5));
  CHECK_THAT(finding["message"].get<std::string>(), says("`sum`"));
}

TEST_CASE("A race is found in a program that never ends", "[run]") {
  const CommandFixture fixture;
  fixture.write("spin.c", R"(volatile int count;
int main(void) {
#pragma omp parallel
  ++count;
  for (;;) {}
})");
  CHECK(fixture.run("gpulab run spin.c --time-limit 1 --json r.json").status == 1);
  CHECK_THAT(fixture.read("r.json"), says("\"race\"") && says("\"timeout\""));
}

TEST_CASE("Races between OpenMP tasks are found, and tasks that are ordered are left alone",
          "[run]") {
  const CommandFixture fixture;
  fixture.write("tasks.cpp", R"(#include <omp.h>
long x, y, z, parts[64], out[40];
long fib(int n) {
  if (n < 2) return n;
  long a, b;
#pragma omp task shared(a) final(n < 6)
  a = fib(n - 1);
#pragma omp task shared(b) if (n > 9)
  b = fib(n - 2);
#pragma omp taskwait
  return a + b;
}
int main() {
  long sum = 0, scratch, last = 0;
#pragma omp parallel
#pragma omp master
  {
#pragma omp task depend(out : x)
    x = 1;
#pragma omp task RIGHT(depend(in : x)) depend(out : y)
    y = x;
#pragma omp task
    z = 1;
#pragma omp taskwait depend(in : y)
#pragma omp RIGHT(taskwait) WRONG(taskyield)
    sum = y + z;
#pragma omp taskloop grainsize(3) lastprivate(last) RIGHT(private(scratch))
    for (int i = 39; i >= 0; i -= 2) out[i] = scratch = last = i;
#pragma omp taskgroup
    for (int i = 0; i < 8; ++i) {
#pragma omp task
#pragma omp task
      parts[omp_get_thread_num()] += i;
    }
    for (int i = 0; i < 40; ++i) sum += parts[i] + out[i];
    sum += fib(15);
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp task in_reduction(+ : sum)
    sum += last;
  }
  return RIGHT(sum != 2 + 28 + 400 + 610 + 1) WRONG(0);
})");
  const std::string run = "gpulab run tasks.cpp --json r.json --flags=";
  CHECK_THAT(fixture.must(run + "'-DRIGHT(x)=x -DWRONG(x)='"), !says("stopped early"));
  const std::string launcher = GENERATE("", "taskset -c 0 ");
  CHECK(fixture.run(launcher + run + "'-DRIGHT(x)= -DWRONG(x)=x'").status == 1);
  std::set<int> lines;
  const nlohmann::json result = fixture.result();
  for (const nlohmann::json& finding : result["findings"]) lines.insert(finding["line"].get<int>());
  CHECK(lines == std::set{19, 23, 28});
}

TEST_CASE("Bad usage of run is refused, with its cause", "[run]") {
  const auto [arguments, words] = GENERATE(table<const char*, const char*>({
      {"", "Usage: gpulab run"},
      {"missing.cu", "no file \"missing.cu\""},
      {"'double it.cu' 4", "go after --"},
      {"'double it.cu' --budget none", "whole number"},
      {"'double it.cu' --include nowhere", "no folder"},
      {"'double it.cu' --arch volta", "--arch"},
  }));
  const Shell ran = Workbench().run(arguments);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.output, says(words));
}

TEST_CASE("run never replaces a file that the program did not see whole", "[cli][run]") {
  if (skips_without("nvcc")) return;
  const CommandFixture fixture;
  fixture.write("log.cu", R"(#include <cstdio>
#include <string>
int main() {
  for (std::string name : {std::string("results/timings.csv"), std::string("huge") + ".log"})
    std::fputs("new\n", std::fopen(name.c_str(), "a"));
})");
  fixture.write("results/timings.csv", "old\n");
  fixture.must("touch $(seq 2100) && truncate -s 65M huge.log");
  CHECK_THAT(fixture.must("gpulab run log.cu --quick"), says("huge.log is left as it is"));
  CHECK(fixture.read("results/timings.csv") == "old\nnew\n");
  CHECK(fs::file_size(fixture.path() / "huge.log") == 65U << 20U);
  CHECK(fixture.read("huge.log.new") == "new\n");
}

}  // namespace gpulab::cli

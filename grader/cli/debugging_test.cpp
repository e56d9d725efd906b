// What a student has for debugging: saved cases, `make run`, and a folder that an editor reads.
#include <fmt/format.h>

#include "plugin/text.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::cli {
namespace {

using testing::says;

// Saves a case, runs the command that `check` then prints, and returns that command's output.
std::string run_saved_case(const testing::CommandFixture& fixture, const std::string& shape) {
  const std::string printed =
      fixture.run("cd work && gpulab check --save case --case " + shape).output;
  INFO(printed);
  const std::size_t start = printed.find("make run ARGS=");
  REQUIRE(start != std::string::npos);
  fixture.must(
      fmt::format("cd work && MAKEFLAGS=-s {} >../out.txt", lines_of(printed.substr(start)).at(0)));
  return fixture.read("out.txt");
}

}  // namespace

TEST_CASE("A saved case runs through the lab's main.cpp, and shows the wrong answer", "[save]") {
  const testing::CommandFixture fixture;
  fixture.must(
      "rm -r work && gpulab start bitonic work --solution mistakes/openmp_pads_with_zeros");
  const std::string printed = run_saved_case(fixture, "n=13,keys=extremes");
  CHECK(printed == fixture.read("work/case/yours.txt"));
  CHECK(fixture.read("work/case/yours.txt") != fixture.read("work/case/expected.txt"));
  fixture.must("sort -n work/case/input.txt | cmp - work/case/expected.txt");

  fixture.write("work/notes/input.txt", "mine");
  CHECK_THAT(fixture.run("cd work && gpulab check --case n=8 --save notes").output,
             says("already has files of yours"));
  CHECK(fixture.read("work/notes/input.txt") == "mine");
  CHECK_THAT(fixture.run("cd work && gpulab check --save case").output, says("--case"));
}

TEST_CASE("In every lab, a right solution prints the expected output of a saved case",
          "[save][slow]") {
  const auto [lab, shape] = GENERATE(table<std::string, std::string>({
      {"bitonic", "n=16,steps=4"},
      {"kalman", "n=3"},
      {"kdtree", "n=13,leaf=3"},
      {"matmul", "m=3,n=5,k=7"},
      {"matmul", "m=3,n=5,k=0"},
      {"pi", "seed=1,blocks=6,threads=4,points=5"},
      {"spmv", "rows=8,products=2"},
      {"strips", "n=20"},
      {"trap", "n=3,steps=2,strength=12,offset=3/2,softening=1/8"},
      {"near", "n=5,m=3"},
  }));
  CAPTURE(lab, shape);
  const testing::CommandFixture fixture;
  const std::string course = lab == "near" ? " --course mine" : "";
  if (lab == "near") fixture.must("gpulab new near" + course);
  // The template of strips is a right solution already.
  fixture.must(fmt::format("rm -r work && gpulab start {} work{}{}", lab,
                           lab == "strips" ? "" : " --solution openmp/naive", course));
  const std::string printed = run_saved_case(fixture, shape);
  CHECK_FALSE(printed.empty());
  const std::string expected =
      fixture.read(lab == "strips" ? "work/case/expected-stdout" : "work/case/expected.txt");
  CHECK(plugin::compare_text("the output", printed, expected, 1e-5, 2e-3).value_or("").empty());
}

TEST_CASE("Make passes arguments to a CUDA program, with or without a GPU", "[save]") {
  if (testing::skips_without("nvcc")) return;
  const testing::CommandFixture fixture;
  fixture.must(
      "rm -r work && gpulab start bitonic work --solution cuda/naive && cp work/solution.cu "
      "work/old.cu");
  fixture.must(
      "cd work && make run ARGS='data/eight.txt out.txt' && sort -n data/eight.txt | cmp - "
      "out.txt");
}

TEST_CASE("A spare copy of the program does not break make or CMake", "[save][slow]") {
  const testing::CommandFixture fixture;
  fixture.must(
      "rm -r work && gpulab start bitonic work --solution openmp/naive && cd work && "
      "cp solution.cpp 'solution (1).cpp' && cp solution.cpp old.cpp && cp main.cpp main2.cpp");
  CHECK_THAT(fixture.must("cd work && make run"), says("8 keys in"));
  fixture.must(fmt::format("cd work && {0} -B build && {0} --build build", testing::cmake()));
  // With the original gone, the only copy is the program.
  CHECK_THAT(fixture.must("cd work && rm solution* && make clean && make run"), says("8 keys in"));
}

TEST_CASE("A lab with one back end starts without --backend", "[cli]") {
  const testing::CommandFixture fixture;
  CHECK_THAT(fixture.must("gpulab start strips one && cd one && cp strips.cpp old.cpp && make"),
             says("strips.cpp"));
  CHECK_THAT(fixture.run("gpulab start bitonic several").output, says("--backend cuda"));
}

TEST_CASE("Clangd finds a student's error, and no others", "[cli][slow]") {
  if (testing::skips_without("clangd-19")) return;
  const auto [solution, file] = GENERATE(table<std::string, std::string>({
      {"kdtree . --solution cuda/naive", "solution.cu"},
      {"bitonic . --solution cuda/tuned", "kernels.cuh"},
      {"bitonic . --backend cuda", "main.cpp"},
      {"bitonic . --backend opencl", "solution.cpp"},
      {"bitonic . --backend mpi", "solution.cpp"},
      {"spmv . --solution openmp/handout", "solution.cpp"},
      {"spmv . --solution openacc/handout", "solution.cpp"},
  }));
  if (contains(solution, "cuda/") && testing::skips_without("nvcc")) return;
  const TemporaryFolder folder;
  const std::string output =
      testing::shell(
          fmt::format("gpulab start {0} >/dev/null && echo 'int mine = undeclared;' >>{1} && "
                      "clangd-19 --check={1} --check-locations=false 2>&1 | grep '^E.* Line '",
                      solution, file),
          folder.path())
          .output;
  CAPTURE(solution, output);
  CHECK(lines_of(output).size() == 1);
  CHECK_THAT(output, says("'undeclared'"));
}

}  // namespace gpulab::cli

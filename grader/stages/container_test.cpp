// Container mode closes /tmp and /dev/shm, where libraries like to put things of their own.
#include "stages/stages.hpp"
#include "support/landlock.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {
namespace {

// The findings of bitonic's naive reference, if its setup() is this.
std::vector<std::string> codes_in_container(const std::string& backend, const std::string& setup) {
  const course::Course course = testing::built_in_course();
  const course::Assignment lab = course.assignment("bitonic");
  FileSet files = read_folder(lab.reference_set(backend)->find("naive")->folder);
  std::string& source = files.at("solution.cpp");
  source = "#include <cstdio>\n" + replace_all(source, "int setup() { return 0; }", "") +
           "int setup() {" + setup + "}\n";
  return testing::codes_of(
      testing::grade_under(lab, files, {.timing = Timing::none}, sandbox::container_isolation()));
}

}  // namespace

TEST_CASE("In container mode a solution can have a temporary file", "[container]") {
  if (testing::skips(landlock_version() < 3, "Landlock")) return;
  const auto codes = codes_in_container("openmp", R"(std::FILE* file = std::tmpfile();
if (file == nullptr || std::fputc('x', file) != 'x') return 1;
std::rewind(file);
return std::fgetc(file) == 'x' ? std::fclose(file) : 1;)");
  CAPTURE(codes);
  CHECK(codes.empty());
}

TEST_CASE("In container mode MPI's ranks can share a window", "[container][slow]") {
  if (testing::skips(landlock_version() < 3, "Landlock") || testing::skips_without("mpicxx"))
    return;
  const auto codes = codes_in_container("mpi", R"(MPI_Win window;
int* keys = nullptr;
MPI_Win_allocate_shared(4096, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &keys, &window);
return MPI_Win_free(&window);)");
  CAPTURE(codes);
  CHECK(codes.empty());
}

}  // namespace gpulab::stages

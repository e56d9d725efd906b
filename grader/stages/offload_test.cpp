// OpenMP target and OpenACC, on a GPU if the machine can offload to one, and else on the host.
#include <fmt/format.h>

#include "stages/stages.hpp"
#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::stages {
namespace {

using Codes = std::vector<std::string>;

// A matrix product whose loops stand under `directive`.
struct Offloaded {
  std::string header;
  std::string routine;
  std::string setup;
  std::string teardown;
  std::string before;
  std::string directive;
  std::string after;
  std::string terms = "k";

  [[nodiscard]] Result graded() const {
    const std::string source =
        fmt::format(R"(#include <{}>
#include "matmul.hpp"
#define MUST(condition) if (!(condition)) return __LINE__
{}
inline int row_of(int i, int n) {{ return i / n; }}
int setup() {{
{}
  return 0;
}}
void teardown() {{ {} }}
int matmul(const float* a, const float* b, float* c, unsigned m, unsigned n, unsigned k) {{
  if (m == 0 || n == 0) return 0;
  float* sums = c;
{}
#pragma {}
  for (unsigned i = 0; i < m * n; ++i) {{
    float sum = 0;
    for (unsigned p = 0; p < {}; ++p) sum += a[row_of(i, n) * k + p] * b[p * n + i % n];
    sums[i] = sum;
  }}
{}
  return 0;
}}
)",
                    header, routine, setup, teardown, before, directive, terms, after);
    const course::Course course = testing::built_in_course();
    const course::Assignment lab = course.assignment("matmul");
    return testing::grade_under(lab, {{"solution.cpp", source}}, {.timing = Timing::none});
  }
};

Offloaded with_openacc() {
  return {.header = "openacc.h",
          .routine = "#pragma acc routine seq",
          .setup = R"(MUST(acc_get_num_devices(acc_device_nvidia) > 0);
acc_init(acc_device_nvidia);
acc_set_device_type(acc_device_nvidia);
acc_set_device_num(0, acc_device_nvidia);
MUST(acc_get_device_type() == acc_device_nvidia && acc_get_device_num(acc_device_nvidia) == 0);
MUST(acc_get_property_string(0, acc_device_nvidia, acc_property_name) != nullptr);
acc_get_property(0, acc_device_nvidia, acc_property_memory);
int on_device = 0;
#pragma acc parallel num_gangs(1) copyout(on_device)
on_device = acc_on_device(acc_device_not_host);
MUST(on_device && acc_on_device(acc_device_host));)",
          .teardown = "acc_shutdown(acc_device_nvidia);",
          .directive = "acc parallel loop copyin(a[0:m * k], b[0:k * n]) copyout(sums[0:m * n])"};
}

Offloaded with_target() {
  return {.header = "omp.h",
          .setup = R"(MUST(omp_get_num_devices() > 0);
MUST(omp_get_default_device() != omp_get_initial_device() && omp_is_initial_device());
int on_host = 1, number = -1;
#pragma omp target map(from: on_host, number)
{ on_host = omp_is_initial_device(); number = omp_get_device_num(); }
MUST(!on_host && number == omp_get_default_device());)",
          .directive = "omp target teams distribute parallel for map(to: a[0:m * k], b[0:k * n])"};
}

}  // namespace

TEST_CASE("An OpenACC solution may demand a GPU, start it and shut it down", "[offload]") {
  const Result result = with_openacc().graded();
  CAPTURE(testing::codes_of(result));
  CHECK(testing::codes_of(result).empty());
  CHECK(result.marks.score == 75);
}

TEST_CASE("An OpenMP target solution may demand a GPU, and manage its memory", "[offload]") {
  Offloaded solution = with_target();
  solution.before = "MUST(sums = static_cast<float*>(omp_target_alloc(4 * m * n, 0)));";
  solution.directive += " is_device_ptr(sums)";
  solution.after = R"(const int host = omp_get_initial_device();
const std::size_t others[] = {m - 1, n}, start[] = {1, 0}, whole[] = {m, n};
MUST(omp_target_is_present(c, host) && omp_target_memcpy(c, sums, 4 * n, 0, 0, host, 0) == 0);
MUST(omp_target_memcpy_rect(c, sums, 4, 2, others, start, start, whole, whole, host, 0) == 0);
#if __GNUC__ >= 13
float* again = new float[m * n]{};
MUST(omp_target_memcpy_async(again, sums, 4 * n, 0, 0, host, 0, 0, nullptr) == 0);
MUST(omp_target_memcpy_rect_async(again, sums, 4, 2, others, start, start, whole, whole, host, 0,
                                  0, nullptr) == 0);
#pragma omp taskwait
MUST(__builtin_memcmp(again, c, 4 * m * n) == 0);
delete[] again;
#endif
omp_target_free(sums, 0);)";
  const Result result = solution.graded();
  CAPTURE(testing::codes_of(result));
  CHECK(testing::codes_of(result).empty());
  CHECK(result.marks.score == 75);
}

TEST_CASE("A stray access is found in a program with an OpenACC routine", "[offload][slow]") {
  Offloaded solution = with_openacc();
  solution.terms = "k + 1";
  CHECK(std::ranges::count(testing::codes_of(solution.graded()), "out-of-bounds") == 1);
}

TEST_CASE("A region that is sent to the host is no work of the device's", "[offload][slow]") {
  const auto [make, before, clauses] = GENERATE(table<Offloaded (*)(), std::string, std::string>({
      {with_openacc, "", " if(m > 1U << 20)"},
      {with_target, "", " map(from: sums[0:m * n]) if(m > 1U << 20)"},
      {with_target, "", " map(from: sums[0:m * n]) device(omp_get_initial_device())"},
      {with_target, "omp_set_default_device(omp_get_initial_device());", ""},
  }));
  Offloaded solution = make();
  solution.before = before;
  solution.directive += clauses;
  CAPTURE(before, solution.directive);
  CHECK(testing::codes_of(solution.graded()) == Codes{"device-unused"});
}

}  // namespace gpulab::stages

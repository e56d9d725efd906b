// The checker, on answers that are worked out here, the students' program, and the picture.
#include "plugin/assignment.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace products {
namespace {

using gpulab::testing::says;

std::vector<float> product_for(const gpulab::plugin::Problem& problem) {
  const auto size = [&](const char* name) -> std::size_t {
    return problem.inputs.at(name).as<std::uint32_t>()[0];
  };
  const float* a = problem.inputs.at("a").as<float>().data();
  const float* b = problem.inputs.at("b").as<float>().data();
  const std::size_t n = size("n");
  const std::size_t k = size("k");
  std::vector<float> c(size("m") * n);
  for (std::size_t at = 0; at < c.size(); ++at) {
    const float* row = a + (at / n * k);
    const float* column = b + (at % n);
    float sum = 0;
    for (std::size_t p = 0; p < k; ++p) sum += row[p] * column[p * n];
    c[at] = sum;
  }
  return c;
}

}  // namespace

TEST_CASE("One wrong element fails, even where the product is not worked out again", "[matmul]") {
  const auto problem = gpulab::testing::problem_of(gpulab_make_problem, "matmul",
                                                   GENERATE("m=300,n=9,k=50", "m=420,n=400,k=401"));
  const auto verdict = [&](const std::vector<float>& c) {
    return problem->check({{"c", gpulab::plugin::Array::of(c)}}).value_or("right");
  };
  std::vector<float> c = product_for(*problem);
  CHECK(verdict(c) == "right");
  c[c.size() - 2] += GENERATE(0.01F, NAN, INFINITY);
  CHECK_THAT(verdict(c), says("in row 299 and column 7 ") || says("in row 419 and column 398 "));
}

TEST_CASE("No seed lets a single element pass without its last term", "[matmul]") {
  int passed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    const auto problem =
        gpulab::testing::problem_of(gpulab_make_problem, "matmul", "m=1,n=1,k=301", seed);
    std::vector<float> c = product_for(*problem);
    c[0] -= problem->inputs.at("a").as<float>().back() * problem->inputs.at("b").as<float>().back();
    if (!problem->check({{"c", gpulab::plugin::Array::of(c)}})) ++passed;
  }
  CHECK(passed == 0);
}

TEST_CASE("A started folder, once solved, multiplies the matrices in its data", "[matmul][slow]") {
  const gpulab::testing::StudentFolder folder("matmul", "openmp/handout");
  CHECK(folder.run("make && ./matmul data/a.txt data/b.txt c.txt && cmp c.txt data/c.txt").status ==
        0);
  CHECK_THAT(folder.run("./matmul data/b.txt data/a.txt").output,
             says("A has 4 columns, but B has 2 rows"));
}

TEST_CASE("The picture shows the columns that a missed partial tile leaves unset",
          "[matmul][slow]") {
  if (gpulab::testing::skips_without("chromium")) return;
  const gpulab::testing::StudentFolder folder("matmul", "mistakes/openmp_whole_panels");
  CHECK_THAT(folder.in_browser(R"(
    const unset = $('#kind-2').getBBox();
    const at = new DOMPoint(130.5, 2.5).matrixTransform($('#matrix').getScreenCTM());
    $('#matrix').dispatchEvent(new PointerEvent('pointermove', {clientX: at.x, clientY: at.y}));
    return [$('#about').textContent, unset.x, unset.width, unset.height, $('#pointed').textContent];
  )"),
             says("9,600 right ■ 0 wrong ■ 825 never set ,128,11,75,C[2][130] is unset, not "));
  const std::string about = "return $('#about').textContent";
  CHECK(folder.in_browser(about, "--case m=3,n=0,k=2") == "C has no elements.");
  CHECK_THAT(folder.in_browser(about, "--case m=513,n=16,k=2"), says("too large to draw"));
}

}  // namespace products

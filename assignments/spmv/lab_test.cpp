// The matrices, the checker, the reader of Matrix Market files, and the picture.
#include <numeric>
#include <sstream>

#include "checker.hpp"
#include "matrix_market.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace sparse {
namespace {

using gpulab::testing::says;

// "ROW COLUMN VALUE" for each entry, counted from 0, or why the text is refused.
std::string entries_in(const std::string& text) try {
  const gpulab::TemporaryFolder folder;
  gpulab::write_file(folder.path() / "a.mtx", text);
  const lab::SparseMatrix matrix = lab::read_matrix_market(folder.path() / "a.mtx");
  std::ostringstream listed;
  for (std::size_t i = 0; i + 1 < matrix.row_start.size(); ++i) {
    for (std::size_t e = matrix.row_start[i]; e < matrix.row_start[i + 1]; ++e) {
      listed << i << ' ' << matrix.column[e] << ' ' << matrix.value[e] << ';';
    }
  }
  return listed.str();
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace

TEST_CASE("Matrix Market files are read: general, symmetric and pattern", "[spmv]") {
  const std::string start = "%%MatrixMarket matrix coordinate ";
  CHECK(entries_in("\uFEFF" + start +
                   "REAL General\r\n% c\r\n\r\n3 2 3\r\n3 1 1e-60\r\n1 2 .5\r\n1\t2\t2") ==
        "0 1 2.5;2 0 0;");
  CHECK(entries_in(start + "integer symmetric\n2 2 2\n1 1 7\n2 1 -3\n") == "0 0 7;0 1 -3;1 0 -3;");
  CHECK(entries_in(start + "real skew-symmetric\n2 2 1\n2 1 3\n") == "0 1 -3;1 0 3;");
  CHECK(entries_in(start + "pattern general\n2 3 1\n2 3\n") == "1 2 1;");
  CHECK_THAT(entries_in(start + "complex general\n"), says("\"complex\" matrices are not read"));
  CHECK_THAT(entries_in(start + "real general\n2 2 1\n0 1 3\n"), says("a.mtx:3: this is outside"));
  CHECK_THAT(entries_in(start + "real general\n2 2 4000000000\n1 1 3\n"),
             says("but the file has 1"));
  CHECK_THAT(entries_in(start + "real general\n4000000000 2 0\n"), says("at most 2^28"));
  CHECK_THAT(entries_in("2 2 0\n"), says("must start like"));
}

TEST_CASE("A skewed matrix has a few very long rows, and its columns rise", "[spmv]") {
  const auto problem =
      gpulab::testing::problem_of(gpulab_make_problem, "spmv", "rows=8192,block=4096,kind=skewed");
  const auto starts = problem->inputs.at("row_start").as<std::uint32_t>();
  const auto columns = problem->inputs.at("column").as<std::uint32_t>();
  std::vector<std::uint32_t> lengths;
  bool is_sound = true;
  for (std::size_t i = 0; i < 8192; ++i) {
    const auto row = columns.subspan(starts[i], lengths.emplace_back(starts[i + 1] - starts[i]));
    is_sound &= std::ranges::adjacent_find(row, std::greater_equal{}) == row.end() &&
                row.front() / 4096 == i / 4096 && row.back() / 4096 == i / 4096;
  }
  std::ranges::sort(lengths);
  CHECK(is_sound);
  CHECK(lengths.back() > 100 * lengths[4096]);
}

TEST_CASE("Products of a matrix worked by hand pass, and one product too few is named", "[spmv]") {
  gpulab::plugin::Random random(gpulab::plugin::Seed{1});
  ProductProblem problem({2, 2, {0, 1, 2}, {1, 0}, {2, -3}}, 2, random, 1e-4);
  const auto x = problem.inputs.at("x").as<float>();
  const auto answer = [](float a, float b) {
    return Arrays{{"y", gpulab::plugin::Array::of(std::vector{a, b})}};
  };
  CHECK_FALSE(problem.check(answer(-6 * x[0], -6 * x[1])));
  CHECK(problem.check(answer(-6 * x[0], NAN)));
  CHECK_THAT(problem.diagnose(answer(2 * x[1], -3 * x[0]), {}).message,
             says("after product 1 of 2"));
}

TEST_CASE("No seed lets a single row pass without its last entry", "[spmv]") {
  int passed = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const auto problem = gpulab::testing::problem_of(gpulab_make_problem, "spmv",
                                                     "rows=1,columns=3001,per_row=3001", seed);
    const auto value = problem->inputs.at("value").as<float>();
    const auto x = problem->inputs.at("x").as<float>();
    const float y = std::inner_product(value.begin(), value.end() - 1, x.begin(), 0.0F);
    if (!problem->check({{"y", gpulab::plugin::Array::of(std::vector{y})}})) ++passed;
  }
  CHECK(passed == 0);
}

TEST_CASE("A started folder, once solved, multiplies by the matrices in its data", "[spmv][slow]") {
  const gpulab::testing::StudentFolder folder("spmv", "openmp/handout");
  CHECK(folder
            .run("make && for m in general symmetric pattern; do ./spmv data/$m.mtx y && cmp y "
                 "data/$m.y.txt || exit; done")
            .status == 0);
}

TEST_CASE("The picture tells the rows that are right from the others, by length", "[spmv][slow]") {
  if (gpulab::testing::skips_without("chromium")) return;
  const gpulab::testing::StudentFolder folder("spmv", "mistakes/openmp_skips_empty_rows");
  CHECK_THAT(folder.in_browser("return [all('circle').length, $('#about').textContent]",
                               "--case rows=301,kind=gappy"),
             says("301,") && says("right, of length 1 to ") && says(" never set, of length 0") &&
                 !says("wrong"));
  const std::string about = "return $('#about').textContent";
  CHECK(folder.in_browser(about, "--case rows=64,block=4,per_row=3,products=2") ==
        "● 64 right, of length 3");
  CHECK(folder.in_browser(about, "--case rows=0") == "The matrix has no rows.");
  CHECK_THAT(folder.in_browser(about, "--case rows=20001"), says("too many rows"));
}

}  // namespace sparse

// Multiplies a vector by the matrix in a Matrix Market file, with your spmv:
//
//   ./spmv [MATRIX [OUTPUT [PRODUCTS [VECTOR]]]]
//
// VECTOR is a file with one number on each line. Without it, the vector is 1, 2, 3, ... With no
// OUTPUT, or "-", it prints. The grader does not use this file.
#include <chrono>
#include <sstream>

#include "matrix_market.hpp"

namespace {

void run(const lab::Words& arguments) {
  const lab::SparseMatrix matrix =
      lab::read_matrix_market(arguments.empty() ? "data/general.mtx" : arguments[0]);
  const CsrMatrix a = matrix.view();
  const auto products =
      arguments.size() > 2 ? lab::to_number<std::uint32_t>(arguments[2], "PRODUCTS") : 1;
  if (arguments.size() > 4 || products == 0 || (products > 1 && a.rows != a.columns)) {
    throw std::runtime_error(
        "usage: spmv [MATRIX [OUTPUT [PRODUCTS [VECTOR]]]], with one product or, for a square "
        "matrix, more");
  }
  std::vector<float> x(a.columns);
  std::iota(x.begin(), x.end(), 1.0F);
  if (arguments.size() > 3) {
    x.clear();
    for (const lab::Row& row : lab::read_rows(arguments[3], {"x"})) x.push_back(row.at<float>(0));
    if (x.size() != a.columns)
      throw std::runtime_error(arguments[3] + " must have a number for each column of the matrix");
  }
  std::vector<float> y(a.rows);

  if (setup() != 0) throw std::runtime_error("setup() failed");
  const auto start = std::chrono::steady_clock::now();
  const int status = spmv(a, x.data(), y.data(), products);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  teardown();
  if (status != 0) throw std::runtime_error("spmv() failed");

  std::ostringstream text;
  for (const float value : y) text << value << '\n';
  lab::write_text(arguments.size() > 1 ? arguments[1] : "-", text.str());
  std::cerr << matrix.value.size() << " entries in " << taken.count() << " ms\n";
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

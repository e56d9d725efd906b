// Multiplies two text files of numbers, each a row of its matrix on a line, with your matmul:
//
//   ./matmul [A B [OUTPUT]]
//
// A matrix with no elements is written as one line, such as "empty 0 5" for 0 rows and 5 columns.
// With no OUTPUT, or "-", it prints. The grader does not use this file.
#include <sstream>

#include "lab_files.hpp"
#include "matmul.hpp"

namespace {

struct Matrix {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::vector<float> values;
};

Matrix read_matrix(const std::string& path) {
  Matrix matrix;
  std::size_t number = 0;
  for (const std::string& line : lab::lines_in(path)) {
    const lab::Row row{path + ":" + std::to_string(++number), lab::cells_of(line)};
    if (matrix.rows == 0 && row.cells.size() == 3 && row.cells[0] == "empty") {
      matrix = {row.at<std::uint32_t>(1), row.at<std::uint32_t>(2), {}};
      if (std::min(matrix.rows, matrix.columns) == 0 &&
          std::max(matrix.rows, matrix.columns) <= 131072)
        return matrix;
      throw std::runtime_error(row.place + ": one size must be 0, and the other at most 131,072");
    }
    const bool is_title =
        matrix.rows == 0 && std::ranges::none_of(row.cells, lab::starts_like_a_number);
    if (row.cells.empty() || row.cells[0].starts_with('#') || is_title) continue;
    if (matrix.rows++ == 0) matrix.columns = static_cast<std::uint32_t>(row.cells.size());
    if (row.cells.size() != matrix.columns) {
      throw std::runtime_error(row.place +
                               ": this row is not as long as the first; with decimal commas, part "
                               "the numbers by semicolons");
    }
    for (std::size_t i = 0; i < row.cells.size(); ++i) matrix.values.push_back(row.at<float>(i));
  }
  if (matrix.rows == 0) throw std::runtime_error(path + " has no numbers");
  if (std::max(matrix.rows, matrix.columns) > 131072)
    throw std::runtime_error(path + " has over 131,072 rows or columns");
  return matrix;
}

void run(const lab::Words& arguments) {
  if (arguments.size() == 1 || arguments.size() > 3)
    throw std::runtime_error("usage: matmul [A B [OUTPUT]]");
  const Matrix a = read_matrix(arguments.empty() ? "data/a.txt" : arguments[0]);
  const Matrix b = read_matrix(arguments.empty() ? "data/b.txt" : arguments[1]);
  if (a.columns != b.rows) {
    throw std::runtime_error("A has " + std::to_string(a.columns) + " columns, but B has " +
                             std::to_string(b.rows) + " rows");
  }

  if (setup() != 0) throw std::runtime_error("setup() failed");
  std::vector<float> c(std::size_t{a.rows} * b.columns);
  const int status =
      matmul(a.values.data(), b.values.data(), c.data(), a.rows, b.columns, a.columns);
  teardown();
  if (status != 0) throw std::runtime_error("matmul() failed");

  std::ostringstream text;
  for (std::size_t i = 0; i < c.size(); ++i)
    text << c[i] << ((i + 1) % b.columns == 0 ? '\n' : ' ');
  lab::write_text(arguments.size() > 2 ? arguments[2] : "-", text.str());
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

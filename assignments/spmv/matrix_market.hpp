// Reads a sparse matrix from a Matrix Market file. The grader does not use this file.
//
//   %%MatrixMarket matrix coordinate real|integer|pattern general|symmetric|skew-symmetric
//   % comments
//   ROWS COLUMNS ENTRIES
//   ROW COLUMN VALUE        counted from 1; a pattern has no values, and each is taken to be 1
//
// A symmetric file lists one triangle. Entries may come in any order, and those in one place add
// up.
#pragma once

#include <tuple>

#include "lab_files.hpp"
#include "spmv.hpp"

namespace lab {

struct SparseMatrix {
  std::uint32_t columns = 0;
  std::vector<std::uint32_t> row_start;
  std::vector<std::uint32_t> column;
  std::vector<float> value;

  [[nodiscard]] CsrMatrix view() const {
    return {static_cast<std::uint32_t>(row_start.size() - 1), columns, row_start.data(),
            column.data(), value.data()};
  }
};

struct MarketBanner {
  bool has_values = true;
  float mirror = 0;  // What an entry is multiplied by across the diagonal; 0 if it is not mirrored.
};

inline MarketBanner read_banner(const Row& row) {
  const Words& words = row.cells;
  if (words.size() != 5 || !words[0].ends_with("%matrixmarket") || words[1] != "matrix") {
    throw std::runtime_error(
        row.place + ": the file must start like \"%%MatrixMarket matrix coordinate real general\"");
  }
  const auto require = [&](const std::string& word, const Words& known, const char* wanted) {
    if (std::ranges::count(known, word) > 0) return;
    throw std::runtime_error(row.place + ": \"" + word.substr(0, 40) +
                             "\" matrices are not read, only " + wanted + " ones");
  };
  require(words[2], {"coordinate"}, "coordinate");
  require(words[3], {"real", "double", "integer", "pattern"}, "real, integer and pattern");
  require(words[4], {"general", "symmetric", "skew-symmetric"},
          "general, symmetric and skew-symmetric");
  return {words[3] != "pattern", words[4] == "general"     ? 0.0F
                                 : words[4] == "symmetric" ? 1.0F
                                                           : -1.0F};
}

using MarketEntry = std::tuple<std::uint32_t, std::uint32_t, float>;

inline SparseMatrix to_rows(std::uint32_t rows, std::uint32_t columns,
                            std::vector<MarketEntry> entries) {
  std::ranges::sort(entries);
  SparseMatrix matrix{columns, std::vector<std::uint32_t>(rows + 1), {}, {}};
  for (const auto& [i, j, value] : entries) {
    if (matrix.row_start[i + 1] > 0 && matrix.column.back() == j) {
      matrix.value.back() += value;
      continue;
    }
    ++matrix.row_start[i + 1];
    matrix.column.push_back(j);
    matrix.value.push_back(value);
  }
  std::partial_sum(matrix.row_start.begin(), matrix.row_start.end(), matrix.row_start.begin());
  return matrix;
}

// The banner, and the rows after it that are neither empty nor comments.
inline std::vector<Row> market_rows(const std::string& path) {
  std::vector<Row> rows;
  std::size_t number = 0;
  for (const std::string& line : lines_in(path)) {
    Row row{path + ":" + std::to_string(++number), cells_of(line)};
    if (!row.cells.empty() && (rows.empty() || !row.cells[0].starts_with('%')))
      rows.push_back(std::move(row));
  }
  if (rows.empty()) throw std::runtime_error(path + " is empty");
  return rows;
}

inline SparseMatrix read_matrix_market(const std::string& path) {
  const std::vector<Row> lines = market_rows(path);
  const MarketBanner banner = read_banner(lines[0]);
  if (lines.size() < 2 || lines[1].cells.size() != 3)
    throw std::runtime_error(path + ": the banner must be followed by ROWS COLUMNS ENTRIES");
  const auto rows = lines[1].at<std::uint32_t>(0);
  const auto columns = lines[1].at<std::uint32_t>(1);
  if (std::max(rows, columns) > 1U << 28U || (banner.mirror != 0 && rows != columns)) {
    throw std::runtime_error(
        lines[1].place +
        ": a matrix has at most 2^28 rows and columns, and a symmetric one is square");
  }
  if (lines[1].at<std::size_t>(2) != lines.size() - 2) {
    throw std::runtime_error(lines[1].place + ": it promises " + lines[1].cells[2] +
                             " entries, but the file has " + std::to_string(lines.size() - 2));
  }

  std::vector<MarketEntry> entries;
  for (auto line = lines.begin() + 2; line != lines.end(); ++line) {
    if (line->cells.size() != (banner.has_values ? 3 : 2)) {
      throw std::runtime_error(line->place + (banner.has_values
                                                  ? ": write ROW COLUMN VALUE, with a decimal point"
                                                  : ": write ROW COLUMN"));
    }
    const std::uint32_t i = line->at<std::uint32_t>(0) - 1;
    const std::uint32_t j = line->at<std::uint32_t>(1) - 1;
    if (i >= rows || j >= columns)
      throw std::runtime_error(line->place +
                               ": this is outside the matrix; rows and columns count from 1");
    const auto value = banner.has_values ? static_cast<float>(line->at<double>(2)) : 1.0F;
    if (!std::isfinite(value))
      throw std::runtime_error(line->place + ": this value is too large for a float");
    entries.emplace_back(i, j, value);
    if (banner.mirror != 0 && i != j) entries.emplace_back(j, i, banner.mirror * value);
  }
  SparseMatrix matrix = to_rows(rows, columns, std::move(entries));
  if (!std::ranges::all_of(matrix.value, [](float sum) { return std::isfinite(sum); }))
    throw std::runtime_error(path + ": entries in one place add up to more than a float holds");
  return matrix;
}

}  // namespace lab

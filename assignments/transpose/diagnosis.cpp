// Recognises the usual mistakes from a wrong answer.
#include "plugin/answer.hpp"

using gpulab::plugin::Answer;
using gpulab::plugin::Diagnosis;

Diagnosis diagnose_transpose(const Answer& answer) {
  const auto in = answer.input<float>("in");
  const auto out = answer.actual<float>();
  const std::size_t rows = answer.scalar<std::uint32_t>("rows");
  const std::size_t columns = answer.scalar<std::uint32_t>("columns");
  const std::size_t first = answer.wrong().front();
  const std::string place = "The first wrong element is in row " + std::to_string(first / rows) +
                            " and column " + std::to_string(first % rows) + " of the output.";
  if (answer.are_wrong_unwritten<float>()) {
    return {"partial tiles", place + " All the wrong elements are unwritten.",
            "Round the grid up in both directions, and test the bounds of the read and of the "
            "write separately: they are different elements."};
  }
  if (std::ranges::equal(in, out)) {
    return {"a copy", "The output is a plain copy of the input.",
            "The element in row r and column c goes to out[c * rows + r]."};
  }
  if (answer.all_wrong(
          [&](std::size_t i) { return out[i] == in[(i % columns * rows) + (i / columns)]; })) {
    return {"sizes swapped",
            "That would be right if the input had " + std::to_string(columns) + " rows of " +
                std::to_string(rows) + ".",
            "A row of the input has `columns` elements, and a row of the output has `rows`."};
  }
  for (const std::size_t side : {8U, 16U, 32U, 64U}) {
    const auto is_unturned = [&](std::size_t i) {
      const std::size_t y = i / rows;
      const std::size_t x = i % rows;
      const std::size_t from =
          (((x / side * side) + (y % side)) * columns) + (y / side * side) + (x % side);
      return from < in.size() && out[i] == in[from];
    };
    if (!answer.all_wrong(is_unturned)) continue;
    return {"tiles not turned",
            "The tiles of " + std::to_string(side) + " by " + std::to_string(side) +
                " are in the right places, but each is not transposed.",
            "Store the tile as tile[y][x], and read it as tile[x][y]."};
  }
  return {};
}

// How the matrices of D = A x B + C are spread over a warp's registers, and the product itself.
//
// The layout is the one that the PTX manual gives for `mma`. A matrix is cut into tiles of 8 rows,
// or for B of 8 columns. Four neighbouring lanes share a row, and each holds a few neighbouring
// elements of it. The manual leaves the layout for `wmma` open, and the same one is used.
#pragma once

#include "simulator/machine/code.hpp"

namespace gpulab::translate {

enum class MatrixElement : machine::U8 { f16, bf16, tf32, f32, f64, s8, u8, s32 };
enum class MatrixRole : machine::U8 { a, b, accumulator };

struct MatrixSizes {
  machine::U8 m = 0;
  machine::U8 n = 0;
  machine::U8 k = 0;
};

// What one lane holds of a matrix. B is described as its transpose, so its rows lie along N.
struct Fragment {
  struct Position {
    unsigned row;
    unsigned column;
  };

  MatrixSizes sizes;
  MatrixRole role;
  MatrixElement element;

  [[nodiscard]] unsigned element_bytes() const;
  [[nodiscard]] unsigned rows() const { return role == MatrixRole::b ? sizes.n : sizes.m; }
  [[nodiscard]] unsigned columns() const {
    return role == MatrixRole::accumulator ? sizes.n : sizes.k;
  }
  [[nodiscard]] unsigned elements() const { return rows() * columns() / machine::warp_size; }
  [[nodiscard]] unsigned elements_per_register() const {
    return element_bytes() < 4 ? 4 / element_bytes() : 1;
  }
  [[nodiscard]] unsigned registers() const { return elements() / elements_per_register(); }
  // How many neighbouring elements a lane holds in each tile.
  [[nodiscard]] unsigned run() const {
    return role == MatrixRole::accumulator ? 2 : elements_per_register();
  }
  // Of lane 0's element. Lane i holds the one that is i / 4 rows and i % 4 runs further on.
  [[nodiscard]] Position position(unsigned index) const;
};

// It is the `immediate` of multiply_fragments().
struct MatrixProduct {
  MatrixSizes sizes;
  MatrixElement a{};
  MatrixElement b{};
  MatrixElement c{};
  MatrixElement d{};
  bool saturates{};
};

// Takes the registers of A, B and C from the machine's staged operands, and leaves those of D
// there.
void multiply_fragments(const machine::Instruction& instruction, machine::Context& context);

}  // namespace gpulab::translate

#include "simulator/translate/fragments.hpp"

#include <algorithm>

#include "simulator/machine/halves.hpp"
#include "simulator/machine/machine.hpp"

namespace gpulab::translate {
namespace {

using namespace machine;  // NOLINT(google-build-using-namespace): this is the machine's front end.

using WarpMatrix = std::array<std::array<double, 32>, 32>;

double value_of(U64 bits, MatrixElement element) {
  switch (element) {
    case MatrixElement::f16:
    case MatrixElement::bf16:
      return from_half(static_cast<U32>(bits), element == MatrixElement::bf16);
    case MatrixElement::tf32:
      return from_word<float>(static_cast<U32>(bits) & ~0x1FFFU);
    case MatrixElement::f32:
      return from_word<float>(static_cast<U32>(bits));
    case MatrixElement::f64:
      return from_word<double>(bits);
    case MatrixElement::s8:
      return static_cast<S8>(bits);
    case MatrixElement::u8:
      return static_cast<U8>(bits);
    default:
      return static_cast<S32>(bits);
  }
}

U64 bits_of(double value, MatrixElement element, bool saturates) {
  if (element == MatrixElement::f16) return to_half(value, false);
  if (element == MatrixElement::f32) return to_word(static_cast<float>(value));
  if (element == MatrixElement::f64) return to_word(value);
  const auto whole = static_cast<S64>(value);
  return static_cast<U32>(saturates ? std::clamp<S64>(whole, INT32_MIN, INT32_MAX) : whole);
}

// Calls visit(the register's bits, the element's shift in them, its row, its column).
template <typename Visit>
void for_each_element(const Fragment& fragment, Row<U64>* registers, const Visit& visit) {
  const unsigned packed = fragment.elements_per_register();
  const unsigned run = fragment.run();
  for (unsigned index = 0; index < fragment.elements(); ++index) {
    const auto [row, column] = fragment.position(index);
    const unsigned shift = index % packed * 8 * fragment.element_bytes();
    Row<U64>& bits = registers[index / packed];
    for (unsigned lane = 0; lane < warp_size; ++lane)
      visit(bits[lane], shift, row + (lane / 4), column + (lane % 4 * run));
  }
}

// Returns the registers that follow the fragment's.
Row<U64>* unpack(const Fragment& fragment, Row<U64>* registers, WarpMatrix& matrix) {
  const bool is_transposed = fragment.role == MatrixRole::b;
  for_each_element(fragment, registers,
                   [&](U64 bits, unsigned shift, unsigned row, unsigned column) {
                     (is_transposed ? matrix[column][row] : matrix[row][column]) =
                         value_of(bits >> shift, fragment.element);
                   });
  return registers + fragment.registers();
}

}  // namespace

unsigned Fragment::element_bytes() const {
  constexpr std::array bytes{2U, 2U, 4U, 4U, 8U, 1U, 1U, 4U};
  return bytes.at(static_cast<std::size_t>(element));
}

// B's tiles are numbered along its rows first, and the others' down their columns.
Fragment::Position Fragment::position(unsigned index) const {
  const unsigned tile = index / run();
  const unsigned width = 4 * run();
  const unsigned across = columns() / width;
  const unsigned down = rows() / 8;
  if (role == MatrixRole::b) return {tile / across * 8, (tile % across * width) + (index % run())};
  return {tile % down * 8, (tile / down * width) + (index % run())};
}

// The sums are kept as doubles and rounded once. A GPU's last bits may differ.
void multiply_fragments(const Instruction& instruction, Context& context) {
  const auto product = std::bit_cast<MatrixProduct>(instruction.immediate);
  const MatrixSizes sizes = product.sizes;
  Row<U64>* const registers = context.machine.staged_operands().data();
  WarpMatrix a;
  WarpMatrix b;
  WarpMatrix sums;
  Row<U64>* next = unpack({sizes, MatrixRole::a, product.a}, registers, a);
  next = unpack({sizes, MatrixRole::b, product.b}, next, b);
  unpack({sizes, MatrixRole::accumulator, product.c}, next, sums);
  for (unsigned row = 0; row < sizes.m; ++row) {
    for (unsigned k = 0; k < sizes.k; ++k) {
      for (unsigned column = 0; column < sizes.n; ++column) {
        sums[row][column] = std::fma(a[row][k], b[k][column], sums[row][column]);
      }
    }
  }
  for_each_element({sizes, MatrixRole::accumulator, product.d}, registers,
                   [&](U64& bits, unsigned shift, unsigned row, unsigned column) {
                     bits = (shift != 0 ? bits : 0) |
                            (bits_of(sums[row][column], product.d, product.saturates) << shift);
                   });
}

}  // namespace gpulab::translate

#include "simulator/translate/issue_cost.hpp"

#include <algorithm>

#include "protocol/profile.hpp"

namespace gpulab::translate {
namespace {

constexpr U32 whole_cost = protocol::Path::ticks_per_instruction;
// The cost of an operation that ptxas often merges with its neighbour: logic, shifts, additions and
// address arithmetic.
constexpr U32 merged = whole_cost * 3 / 4;

bool is_among(const Opcode& opcode, Words names) {
  return std::ranges::count(names, opcode.name()) > 0;
}

std::optional<U64> last_number_of(const ptx::Statement& statement) {
  if (statement.operands.size() < 3 || statement.operands[2].kind != ptx::Operand::Kind::integer) {
    return std::nullopt;
  }
  return statement.operands[2].value;
}

IssueCost cost_of_conversion(const Opcode& opcode) {
  const Type to = opcode.type(0);
  const Type from = opcode.type(1);
  if (!to.is_real() && !from.is_real()) return {};
  const bool is_plain = to.is_real() && !to.is_wide() && !from.is_wide() && to != from;
  return {whole_cost, 0, is_plain ? 0U : 1U};
}

// A GPU computes an exact root or quotient by refining an approximate one. The branch for the hard
// cases stops other work from overlapping with it.
IssueCost cost_of_real(const Opcode& opcode) {
  const bool is_double = opcode.type().is_wide();
  if (!is_among(opcode, {"div", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"})) {
    if (is_among(opcode, {"neg", "abs"})) return {};
    return {whole_cost, is_double ? 1U : 0U, 0};
  }
  if (is_double) return {26 * whole_cost, 8, 1};
  if (opcode.has("approx")) return {(opcode.has("ftz") ? 1 : 4) * whole_cost, 0, 1};
  return {20 * whole_cost, 0, 1};
}

IssueCost cost_of_product(const Opcode& opcode, std::optional<U64> factor) {
  constexpr U64 largest_stride = 1U << 16U;
  if (factor && *factor <= largest_stride) return {merged};
  return {(opcode.has("lo") && !opcode.type().is_wide() ? 1 : 4) * whole_cost};
}

IssueCost cost_of_integer(const Opcode& opcode, const ptx::Statement& statement) {
  const std::optional<U64> number = last_number_of(statement);
  if (is_among(opcode, {"mul", "mad"})) return cost_of_product(opcode, number);
  if (is_among(opcode, {"div", "rem"})) {
    // A divisor seldom changes within a loop, so its reciprocal is usually computed only once.
    return {(number ? 5 : 8) * (opcode.type().is_wide() ? 3 : 1) * whole_cost};
  }
  if (is_among(opcode, {"popc", "clz", "bfind", "brev"})) return {whole_cost, 0, 1};
  // Taking the high half of a 64-bit value costs nothing, because that half is a register already.
  if (opcode.name() == "shr" && opcode.type().is_wide() && number == 32) return {};
  if (is_among(opcode, {"min", "max", "selp", "setp"})) return {2 * whole_cost};  // Half rate.
  return {merged};
}

}  // namespace

IssueCost issue_cost_of(const Opcode& opcode, const ptx::Statement& statement) {
  if (is_among(opcode, {"mov", "cvta"}) || opcode.has("param")) return {};
  if (opcode.type_count() == 0 || is_among(opcode, {"ld", "st", "atom", "red", "shfl"})) {
    return {whole_cost};
  }
  if (opcode.name() == "cvt" && opcode.type_count() == 2) return cost_of_conversion(opcode);
  if (opcode.type().is_real() && opcode.name() != "selp") return cost_of_real(opcode);
  return cost_of_integer(opcode, statement);
}

}  // namespace gpulab::translate

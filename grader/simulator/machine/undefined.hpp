// Follows undefined bits through registers.
//
// An instruction that only moves bits is run twice more, with the undefined ones all clear and all
// set: the bits of its result that differ are undefined. So a byte picked out of a word of padding
// is clean. Any other instruction uses its sources. In the student's own code observers hear of
// that, and the result counts as defined, so that one cause is told once. In a library it spoils
// the result.
#pragma once

#include "simulator/machine/observer.hpp"

namespace gpulab::machine {

// For a handler that has one result, and finds a source undefined in an active lane.
void run_with_undefined(const Instruction& instruction, Context& context);

[[nodiscard]] U64 undefined_bits(const Frame& frame, const Operand& operand, unsigned lane);
void mark_undefined(Frame& frame, const Operand& operand, unsigned lane, U64 bits, Origin origin);

void report_undefined(const Context& context, const Instruction& instruction, DefectKind use,
                      Mask lanes, Origin origin);

// The source, after telling observers if it is undefined.
inline const Register& used(const Context& context, const Instruction& instruction,
                            const Operand& operand, DefectKind use) {
  const Register& source = context.source(operand);
  if ((source.undefined & context.active) != 0) [[unlikely]] {
    report_undefined(context, instruction, use, source.undefined & context.active, source.origin);
  }
  return source;
}

}  // namespace gpulab::machine

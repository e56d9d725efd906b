// Tracks undefined bits through registers.
//
// An instruction that only moves bits is run twice more: once with the undefined bits all 0, and
// once with them all 1. The result bits that differ are undefined. So a defined byte that is
// extracted from a partly undefined word stays defined.
//
// Any other instruction uses its sources. In the student's own code, that use is reported to the
// observers, and the result counts as defined, so that one cause is reported once. In a library,
// the use is not reported and the result is undefined. The same goes for a value that was shuffled
// from a lane that had exited, because a correct reduction computes such values and drops them.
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

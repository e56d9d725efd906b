// The translation rules: for each family of instructions, a table from an opcode's name to the
// function that translates it. The helpers that several families use are here too. To add an
// instruction, add a rule to its family's table.
#pragma once

#include "simulator/machine/halves.hpp"
#include "simulator/translate/builder.hpp"

namespace gpulab::translate {

Rules integer_rules();
Rules real_rules();  // Some have an integer rule's name; the type decides.
Rules bit_rules();
Rules comparison_rules();
Rules conversion_rules();
Rules memory_rules();
Rules control_rules();
Rules warp_rules();
Rules matrix_rules();
Rules texture_rules();
Rules async_copy_rules();

// Takes .shared, .local and so on.
Window take_window(const Builder& code, Opcode& opcode);
// A new instruction in which only the address is filled in.
Instruction located(Builder& code, const ptx::Operand& address, Window window);
// Adds a load, a store or an atomic, whose elements have this size.
void emit_access(Builder& code, MemoryRole role, unsigned element_bytes, Instruction access);
void emit_fence(Builder& code, Scope scope);

// %tid.x and the like. Nothing for another name.
std::optional<Operand> special_register(Builder& code, std::string_view name);

// Takes an atomic's .add, .min and so on.
Update take_update(Opcode& opcode, Window window);

// Takes .rn, .rz, .rm or .rp. The result is for <cfenv>.
int take_rounding(Opcode& opcode);
Operand compute_rounded(Builder& code, int rounding, Operation operation, Operands sources);
// Makes a subnormal value zero.
Operand flushed(Builder& code, Operand value);
// Clamps to [0, 1].
Operand saturated(Builder& code, Operand value);
Operand selected(Builder& code, Operand condition, Operand yes, Operand no);
Operand packed(Builder& code, Operand low, Operand high);  // Two values of 16 bits.

// Halves are computed as doubles, which hold every sum and product of them exactly enough.
Operand widened(Builder& code, Operand value, Type type, unsigned half, bool flush);
Operand narrowed(Builder& code, Operand value, Type type, int rounding, bool flush);

}  // namespace gpulab::translate

#include "simulator/translate/translate.hpp"

#include "simulator/translate/flow.hpp"
#include "simulator/translate/issue_cost.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

Rule rule_for(const Opcode& opcode) {
  static const Rules for_reals = real_rules();
  static const Rules others = [] {
    Rules all = integer_rules();
    for (Rules family :
         {bit_rules(), comparison_rules(), conversion_rules(), memory_rules(), control_rules(),
          warp_rules(), matrix_rules(), texture_rules(), async_copy_rules()}) {
      all.merge(family);
    }
    return all;
  }();
  const Rules& rules =
      for_reals.contains(opcode.name()) && opcode.type().is_real() ? for_reals : others;
  const auto found = rules.find(opcode.name());
  if (found == rules.end()) opcode.reject();
  return found->second;
}

void translate_statement(Builder& code, const ptx::Statement& statement) {
  Opcode opcode(statement.opcode);
  // A guard on anything but a branch becomes a branch around it.
  std::optional<U32> after;
  try {
    if (statement.guard && opcode.name() != "bra") {
      const Operand guard = code.source(*statement.guard, predicate);
      after = code.new_basic_block();
      BasicBlock& basic_block = code.end_basic_block(Exit::branch, Counted::no);
      basic_block.last.sources[0] = guard;
      basic_block.next.push_back(*after);
    }
    code.charge(issue_cost_of(opcode, statement));
    rule_for(opcode)(code, opcode);
    opcode.require_all_modifiers_taken();
  } catch (const Unsupported& lack) {
    code.abandon();
    code.end_basic_block(Exit::unsupported).lacking = lack.what();
  }
  if (after) code.continue_in(*after);
}

}  // namespace

Function translate(Program& program, const Definition& definition, Role role) {
  Builder code(program, definition, role);
  for (std::size_t i = 0; i < code.body().statements.size(); ++i) {
    code.begin(i);
    translate_statement(code, code.body().statements[i]);
  }
  std::vector<bool> widths;
  Function function = code.finish(widths);
  sort_basic_blocks(function.basic_blocks);
  find_value_uses(function, widths.size());
  allocate_registers(function, widths);
  for (BasicBlock& basic_block : function.basic_blocks) {
    basic_block.id = program.next_basic_block_id();
    basic_block.cost = basic_block.last.cost;
    for (const Instruction& step : basic_block.steps) basic_block.cost += step.cost;
  }
  return function;
}

}  // namespace gpulab::translate

// Branches, calls, and a block's barriers.
#include "simulator/machine/device_library.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

void branch(Builder& code, Opcode& opcode) {
  opcode.take("uni");
  opcode.require_all_modifiers_taken();
  const U32 target = code.basic_block_of_label(code.operand(0).name);
  std::optional<ptx::Operand> guard = code.guard();
  if (!guard) {
    code.end_basic_block(Exit::jump).next = {target};
    return;
  }
  const bool negated = std::exchange(guard->negated, false);
  const Operand condition = code.source(*guard, predicate);
  BasicBlock& basic_block = code.end_basic_block(Exit::branch);
  basic_block.last.sources[0] = condition;
  basic_block.next.insert(negated ? basic_block.next.end() : basic_block.next.begin(), target);
}

void branch_by_table(Builder& code, Opcode& opcode) {
  opcode.ignore({"idx", "uni"});
  opcode.require_all_modifiers_taken();
  const ptx::Variable* table = code.declaration(code.operand(1).name);
  if (table == nullptr) opcode.reject();
  std::vector<U32> targets;
  targets.reserve(table->targets.size());
  for (const std::string_view label : table->targets)
    targets.push_back(code.basic_block_of_label(label));
  const Operand index = code.source(0, u32);
  BasicBlock& basic_block = code.end_basic_block(Exit::table);
  basic_block.last.sources[0] = index;
  basic_block.next = std::move(targets);
}

std::vector<CallSlot> call_slots_of(Builder& code, const Opcode& opcode, std::size_t index) {
  std::vector<CallSlot> call_slots;
  if (index >= code.operand_count()) return call_slots;
  for (const ptx::Operand& part : code.operand(index).parts) {
    const ptx::Variable* variable = code.declaration(part.name);
    if (variable == nullptr) opcode.reject();
    call_slots.push_back(variable->storage == ptx::Storage::reg ? CallSlot{code.target(part)}
                                                                : code.call_slot(*variable));
  }
  return call_slots;
}

void call_function(Builder& code, Opcode& opcode) {
  opcode.take("uni");
  opcode.require_all_modifiers_taken();
  const std::size_t at = code.operand(0).kind == ptx::Operand::Kind::list ? 1 : 0;
  std::vector<CallSlot> returned =
      at == 1 ? call_slots_of(code, opcode, 0) : std::vector<CallSlot>{};
  std::vector<CallSlot> arguments = call_slots_of(code, opcode, at + 1);

  if (const Handler library_function = library_function_named(code.operand(at).name)) {
    const Operand result = returned.empty() ? code.temporary(true) : returned[0].scalar;
    Instruction& step = code.emit(library_function);
    for (std::size_t i = 0; i < std::min(arguments.size(), step.sources.size()); ++i) {
      step.sources.at(i) = arguments[i].scalar;
    }
    step.results[0] = result;
    return;
  }
  const Operand callee = code.source(at, u64);
  BasicBlock& basic_block = code.end_basic_block(Exit::call);
  basic_block.last.sources[0] = callee;
  basic_block.arguments = std::move(arguments);
  basic_block.returned = std::move(returned);
}

template <Exit Kind>
void stop(Builder& code, Opcode& opcode) {
  opcode.take("uni");
  opcode.require_all_modifiers_taken();
  code.end_basic_block(Kind);
}

enum class BarrierReduction : U8 { count, all, any };

void read_barrier_reduction(const Instruction& instruction, Context& context) {
  const auto& barriers = context.block.barriers;
  const Barrier& barrier = barriers.at(
      context.value(instruction.sources[0], first_lane(context.active)) % barriers.size());
  const auto tally = static_cast<BarrierReduction>(instruction.immediate);
  const U32 value = tally == BarrierReduction::count
                        ? barrier.votes
                        : to_word(tally == BarrierReduction::all ? barrier.votes == barrier.threads
                                                                 : barrier.votes != 0);
  context.result(instruction.results[0]).fill(value, context.active);
}

void synchronise(Builder& code, Opcode& opcode) {
  opcode.take("cta");
  if (opcode.take("warp")) {
    opcode.require_one_of({"sync"});
    opcode.require_all_modifiers_taken();
    const Operand members = code.source(0, u32);
    code.end_basic_block(Exit::collective).last.sources[0] = members;
    return;
  }
  enum : U8 { sync, arrive, reduce };
  const std::size_t kind = opcode.require_one_of({"sync", "arrive", "red"});
  const bool aligned = opcode.take("aligned") || opcode.name() == "bar";
  const std::size_t first = kind == reduce ? 1 : 0;
  const bool has_count = code.operand_count() > 1 + (2 * first);
  Instruction last{.sources = {code.source(first, u32),
                               has_count ? code.source(first + 1, u32) : code.constant(0)}};
  if (kind == reduce) {
    last.handler = read_barrier_reduction;
    last.immediate = opcode.require_one_of({"popc", "and", "or"});
    last.sources[2] = code.source(code.operand_count() - 1, predicate);
    last.results[0] = code.target(code.operand(0));
  }
  opcode.require_all_modifiers_taken();
  BasicBlock& basic_block = code.end_basic_block(Exit::barrier);
  fill_in(basic_block.last, last);
  // A barrier with a thread count may be reached from different lines, on purpose.
  basic_block.arrival = kind == arrive          ? Arrival::without_waiting
                        : aligned && !has_count ? Arrival::aligned
                                                : Arrival::unaligned;
}

}  // namespace

Rules control_rules() {
  return {{"bra", branch},
          {"brx", branch_by_table},
          {"call", call_function},
          {"ret", stop<Exit::leave>},
          {"exit", stop<Exit::end>},
          {"trap", stop<Exit::trap>},
          {"brkpt", stop<Exit::trap>},
          {"bar", synchronise},
          {"barrier", synchronise}};
}

}  // namespace gpulab::translate

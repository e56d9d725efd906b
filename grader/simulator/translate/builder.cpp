#include "simulator/translate/builder.hpp"

#include <algorithm>

#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

using ptx::Storage;

U32 take_room(U32& end, const ptx::Variable& variable) {
  const auto alignment = static_cast<U32>(variable.alignment);
  const U32 start = (end + alignment - 1) / alignment * alignment;
  end = start + static_cast<U32>(variable.size_bytes());
  return start;
}

void local_address(const Instruction& instruction, Context& context) {
  context.result(instruction.results[0])
      .fill(context.frame->local_base + instruction.immediate, context.active);
}

U64 number_as(const ptx::Operand& number, Type type) {
  using Kind = ptx::Operand::Kind;
  if (type == predicate) return number.value != 0 ? ~U64{0} : 0;
  if (number.kind == Kind::real && type == f32) {
    return std::bit_cast<U32>(static_cast<float>(std::bit_cast<double>(number.value)));
  }
  if (number.kind == Kind::single && type == f64) {
    return std::bit_cast<U64>(
        static_cast<double>(std::bit_cast<float>(static_cast<U32>(number.value))));
  }
  return number.value;
}

template <typename From, typename To>
Operation extension(Type type) {
  const auto as = []<typename T>(T) {
    return lanewise([](From value) {
      return static_cast<To>(static_cast<T>(value));
    });  // NOLINT(bugprone-signed-char-misuse)
  };
  if (type.bits == 8) return type.is_signed() ? as(S8{}) : as(U8{});
  if (type.bits == 16) return type.is_signed() ? as(S16{}) : as(U16{});
  if (type.bits == 32) return type.is_signed() ? as(S32{}) : as(U32{});
  return as(U64{});
}

}  // namespace

Builder::Builder(Program& program, const Definition& definition, Role role)
    : program_(&program),
      definition_(definition),
      role_(role),
      body_(ptx::parse_body(*definition.function)),
      function_{.name = readable_name(definition.function->name),
                .is_debug = definition.module->is_debug,
                .most_threads = static_cast<U32>(definition.function->most_threads)} {
  for (const ptx::Position& position : body_.positions) {
    const auto file = definition.module->files.find(position.file);
    places_.push_back(program.sources().place(
        file != definition.module->files.end() ? file->second : "", position.line,
        position.inlined_at ? places_[*position.inlined_at] : Place{}));
  }
  new_basic_block();
  lay_out_frame();
  find_labels();
}

// A function's own variables come last in its frame. An index past their end then leaves the frame,
// and is caught.
void Builder::lay_out_frame() {
  const auto declared = [&](const ptx::Variable& variable) { return body_.find(variable.name, 0); };
  U32 parameters_end = 0;
  for (const ptx::Variable& parameter : definition_.function->parameters) {
    if (role_ == Role::kernel) offsets_[declared(parameter)] = take_room(parameters_end, parameter);
  }
  std::vector<U32> ends;  // By scope. Calls in different scopes share their room.
  for (const ptx::Body::Scope& scope : body_.scopes) {
    U32 end = ends.empty() ? 0 : ends[scope.parent];
    for (const auto& [name, variable] : scope.names) {
      if (variable.storage == Storage::param && variable.is_array &&
          !offsets_.contains(&variable)) {
        offsets_[&variable] = take_room(end, variable);
      }
    }
    ends.push_back(end);
  }
  function_.local_bytes = std::ranges::max(ends);
  for (const ptx::Body::Scope& scope : body_.scopes) {
    for (const auto& [name, variable] : scope.names) {
      if (variable.storage == Storage::local) {
        offsets_[&variable] = take_room(function_.local_bytes, variable);
      }
    }
  }
  for (const ptx::Variable& parameter : definition_.function->parameters) {
    function_.parameters.push_back(call_slot(*declared(parameter)));
  }
  for (const ptx::Variable& result : definition_.function->results) {
    function_.results.push_back(call_slot(*declared(result)));
  }
}

// Finds the labels that a branch leads to. A debug build has many others.
void Builder::find_labels() {
  for (const ptx::Statement& statement : body_.statements) {
    if (!statement.opcode.starts_with("br") || statement.operands.empty()) continue;
    const ptx::Variable* label = body_.find(statement.operands.back().name, statement.scope);
    if (label == nullptr || label->storage != Storage::label) continue;
    for (const std::string_view name :
         label->targets.empty() ? std::vector{label->name} : label->targets) {
      const ptx::Variable* target = body_.find(name, statement.scope);
      if (target != nullptr && !labelled_basic_blocks_.contains(target->statement)) {
        labelled_basic_blocks_[target->statement] = new_basic_block();
      }
    }
  }
}

void Builder::begin(std::size_t statement) {
  if (const auto label = labelled_basic_blocks_.find(statement);
      label != labelled_basic_blocks_.end()) {
    continue_in(label->second);
  }
  if (statement == body_.statements.size()) return;
  statement_ = &body_.statements[statement];
  place_ = statement_->position ? places_[*statement_->position] : Place{};
  first_step_ = run().steps.size();
  counted_ = false;
}

void Builder::abandon() { run().steps.resize(std::min(first_step_, run().steps.size())); }

Function Builder::finish(std::vector<bool>& widths) {
  begin(body_.statements.size());
  run().last.place = place_;
  widths = std::move(widths_);
  return std::move(function_);
}

const ptx::Operand& Builder::operand(std::size_t index) const {
  if (index >= operand_count()) Opcode(statement_->opcode).reject();
  return statement_->operands[index];
}

const ptx::Variable* Builder::declaration(std::string_view name) const {
  return body_.find(name, statement_->scope);
}

bool Builder::is_defined_function(std::string_view name) const {
  return Program::function_named(*definition_.image, definition_.module, name) != nullptr;
}

Operand Builder::temporary(bool wide) {
  widths_.push_back(wide);
  return {nullptr, static_cast<U32>(widths_.size() - 1), wide};
}

Operand Builder::register_of(const ptx::Variable& variable, std::string_view name) {
  if (!variable.type) throw Unsupported("the kind of register that " + std::string(name) + " is");
  const auto [found, is_new] = registers_.try_emplace({&variable, name});
  if (is_new) found->second = temporary(variable.type->is_wide());
  return found->second;
}

Operand Builder::carry_flag() {
  static const ptx::Variable flag{.type = u32};
  return register_of(flag, {});
}

CallSlot Builder::call_slot(const ptx::Variable& variable) {
  const auto found = offsets_.find(&variable);
  if (found == offsets_.end()) return {register_of(variable, variable.name)};
  return {{}, found->second, static_cast<U32>(variable.size_bytes())};
}

Operand Builder::address_of(const ptx::Operand& operand, bool wide) {
  const ptx::Variable* variable = declaration(operand.name);
  if (const auto found = offsets_.find(variable); found != offsets_.end()) {
    if (is_kernel_parameter(*variable)) {
      return constant(program_->parameters().base + found->second + operand.value, wide);
    }
    const Operand address = compute({local_address, true}, {});
    last_step().immediate = found->second + operand.value;
    return address;
  }
  if (variable != nullptr && variable->storage == Storage::param) {
    throw Unsupported("the address of a parameter");
  }
  const U64 address = variable != nullptr ? program_->address_of(definition_, *variable)
                                          : program_->address_of(*definition_.image,
                                                                 definition_.module, operand.name);
  if (address < Memory::window_bytes) {
    function_.shared_variables.push_back(static_cast<U32>(address >> Memory::shared_stride_bits));
  } else if (variable == nullptr && is_defined_function(operand.name)) {
    if (statement_->opcode.starts_with("call")) function_.callees.push_back(address);
  } else if (!wide) {
    throw Unsupported("32-bit addresses of global or constant memory");
  }
  return constant(address + operand.value, wide);
}

bool Builder::is_kernel_parameter(const ptx::Variable& variable) const {
  return role_ == Role::kernel && std::ranges::count(definition_.function->parameters,
                                                     variable.name, &ptx::Variable::name) > 0;
}

Operand Builder::source(const ptx::Operand& operand, Type type) {
  const bool wide = type.is_wide();
  if (operand.kind == ptx::Operand::Kind::list) Opcode(statement_->opcode).reject();
  if (operand.name.empty()) return constant(number_as(operand, type), wide);

  const ptx::Variable* variable = declaration(operand.name);
  std::optional<Operand> value;
  if (variable == nullptr) value = special_register(*this, operand.name);
  if (variable != nullptr && variable->storage == Storage::reg) {
    value = register_of(*variable, operand.name);
  }
  if (!value) value = address_of(operand, wide);
  if (operand.negated) value = carry(lanewise([](U32 truth) { return ~truth; }), {*value});
  return value->wide == wide ? *value : resize(*value, u32, wide);
}

Operand Builder::extended(std::size_t index, Type type) {
  return resize(source(index, type), type, type.is_wide());
}

Operand Builder::target(const ptx::Operand& operand, bool wide_if_unnamed) {
  if (operand.name == "_") return temporary(wide_if_unnamed);
  const ptx::Variable* variable = declaration(operand.name);
  if (variable == nullptr || variable->storage != Storage::reg) Opcode(statement_->opcode).reject();
  return register_of(*variable, operand.name);
}

Instruction& Builder::emit(Handler handler) {
  fresh_ = no_slot;
  return run().steps.emplace_back(
      Instruction{.handler = handler,
                  .place = place_,
                  .cost = static_cast<U8>(!std::exchange(counted_, true))});
}

Operand Builder::compute(Operation operation, Operands sources) {
  Instruction& step = emit(operation.handler);
  std::ranges::copy(sources, step.sources.begin());
  step.results[0] = temporary(operation.wide);
  fresh_ = step.results[0].slot;
  return step.results[0];
}

Operand Builder::carry(Operation operation, Operands sources) {
  const Operand result = compute(operation, sources);
  last_step().carries = true;
  return result;
}

Operand Builder::resize(Operand value, Type type, bool wide) {
  if (value.wide == wide && type.bits >= (wide ? 64 : 32)) return value;
  return carry(value.wide ? (wide ? extension<U64, U64>(type) : extension<U64, U32>(type))
                          : (wide ? extension<U32, U64>(type) : extension<U32, U32>(type)),
               {value});
}

void Builder::assign(const Operand& target, Operand value) {
  if (value.wide != target.wide) value = resize(value, u32, target.wide);
  if (!value.is_register() || value.slot != fresh_) {
    carry(value.wide ? extension<U64, U64>(u64) : extension<U32, U32>(u32), {value});
  }
  last_step().results[0] = target;
  fresh_ = no_slot;
}

BasicBlock& Builder::end_basic_block(Exit exit, Counted counted) {
  const U32 ended = present_;
  const bool counts = counted == Counted::yes && !std::exchange(counted_, true);
  present_ = new_basic_block();
  first_step_ = 0;
  fresh_ = no_slot;
  BasicBlock& basic_block = basic_block_at(ended);
  basic_block.exit = exit;
  basic_block.last = {.place = place_, .cost = static_cast<U8>(counts)};
  if (exit < Exit::leave || exit == Exit::barrier || exit == Exit::collective) {
    basic_block.next = {present_};
  }
  return basic_block;
}

U32 Builder::basic_block_of_label(std::string_view label) {
  const ptx::Variable* variable = declaration(label);
  if (variable == nullptr || !labelled_basic_blocks_.contains(variable->statement)) {
    Opcode(statement_->opcode).reject();
  }
  return labelled_basic_blocks_.at(variable->statement);
}

U32 Builder::new_basic_block() {
  function_.basic_blocks.emplace_back();
  return static_cast<U32>(function_.basic_blocks.size() - 1);
}

void Builder::continue_in(U32 index) {
  run().exit = Exit::jump;
  run().last.place = place_;
  run().next = {index};
  present_ = index;
  fresh_ = no_slot;
}

}  // namespace gpulab::translate

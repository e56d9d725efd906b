// Loads, stores, atomics, fences, and addresses of one space in another.
#include <algorithm>

#include "simulator/machine/access.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

using ptx::Storage;

Scope take_scope(Opcode& opcode) {
  if (opcode.take("cta")) return Scope::block;
  opcode.ignore({"gpu", "gl"});
  return opcode.take("sys") ? Scope::system : Scope::device;
}

struct Qualifiers {
  Order order = Order::plain;
  Scope scope = Scope::device;
  bool acquires = false;

  [[nodiscard]] Instruction applied_to(Instruction access) const {
    access.order = order;
    access.scope = scope;
    access.acquires = acquires;
    return access;
  }
};

// A release is a fence followed by the access. An acquire needs no code, because the simulator has
// no caches.
Qualifiers take_qualifiers(Builder& code, Opcode& opcode) {
  Qualifiers taken{.scope = take_scope(opcode),
                   .acquires = opcode.has("acquire") || opcode.has("acq_rel")};
  opcode.ignore({"weak", "nc", "ca", "cs", "lu", "wb", "L1::", "L2::"});
  if (opcode.has("release") || opcode.has("acq_rel")) emit_fence(code, taken.scope);
  // Older libraries signal with accesses that bypass the L1 cache, so those count as relaxed.
  if (opcode.take_one_of({"release", "acq_rel", "relaxed", "acquire", "cg", "cv", "wt"})) {
    taken.order = Order::relaxed;
  } else if (opcode.take("volatile")) {
    taken.order = Order::volatile_access;
  }
  return taken;
}

std::vector<ptx::Operand> elements_of(Opcode& opcode, const ptx::Operand& operand) {
  opcode.ignore({"v2", "v4"});
  if (operand.parts.size() > 4) opcode.reject();
  return operand.parts.empty() ? std::vector{operand} : operand.parts;
}

// The .param variable that an address names, if it does.
const ptx::Variable* parameter_at(const Builder& code, const ptx::Operand& address) {
  const ptx::Variable* variable = code.declaration(address.name);
  return variable != nullptr && variable->storage == Storage::param ? variable : nullptr;
}

bool load_parameter(Builder& code, Type type, const std::vector<ptx::Operand>& elements) {
  const ptx::Variable* variable = parameter_at(code, code.operand(1));
  if (variable == nullptr) return false;
  const CallSlot call_slot = code.call_slot(*variable);
  U64 offset = code.operand(1).value;
  const bool is_inside = offset <= call_slot.size_bytes &&
                         offset + (elements.size() * type.size_bytes()) <= call_slot.size_bytes;
  if (!call_slot.scalar.exists() && !(code.is_kernel_parameter(*variable) && is_inside))
    return false;
  code.count_nothing();
  for (const ptx::Operand& element : elements) {
    Operand value = call_slot.scalar;
    if (!value.exists()) {
      value = code.compute({parameter_handler(type.size_bytes()), type.is_wide()}, {});
      code.last_step().immediate = call_slot.offset + offset;
    } else if (offset != 0) {
      value = code.carry(
          lanewise([](U64 a, U64 shift) { return a >> (shift & 63U); }),
          {code.resize(value, value.wide ? u64 : u32, true), code.constant(8 * offset, true)});
    }
    const Operand target = code.target(element, type.is_wide());
    code.assign(target, code.resize(value, type, target.wide));
    offset += type.size_bytes();
  }
  return true;
}

void load(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const Window window = take_window(code, opcode);
  const Qualifiers qualifiers = take_qualifiers(code, opcode);
  const std::vector<ptx::Operand> elements = elements_of(opcode, code.operand(0));
  if (load_parameter(code, type, elements)) return;

  Instruction access = qualifiers.applied_to(located(code, code.operand(1), window));
  access.elements = static_cast<U8>(elements.size());
  std::vector<Operand> targets;
  for (const ptx::Operand& element : elements) {
    const Operand& target = targets.emplace_back(code.target(element, type.is_wide()));
    const bool fits = target.wide == type.is_wide() && (!type.is_signed() || type.bits >= 32);
    access.results.at(targets.size() - 1) = fits ? target : code.temporary(type.is_wide());
  }
  emit_access(code, MemoryRole::load, type.size_bytes(), access);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Operand& loaded = access.results.at(i);
    if (loaded.slot != targets[i].slot) {
      code.assign(targets[i], code.resize(loaded, type, targets[i].wide));
    }
  }
}

void store(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const Window window = take_window(code, opcode);
  const Qualifiers qualifiers = take_qualifiers(code, opcode);
  const std::vector<ptx::Operand> elements = elements_of(opcode, code.operand(1));
  const ptx::Variable* variable = parameter_at(code, code.operand(0));
  if (const Operand scalar = variable != nullptr ? code.call_slot(*variable).scalar : Operand{};
      scalar.exists()) {
    if (elements.size() != 1 || code.operand(0).value != 0) opcode.reject();
    code.assign(scalar, code.source(elements[0], type));
    return;
  }
  Instruction access = qualifiers.applied_to(located(code, code.operand(0), window));
  access.elements = static_cast<U8>(elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    access.sources.at(i + 1) = code.source(elements[i], type);
  }
  emit_access(code, MemoryRole::store, type.size_bytes(), access);
}

void atomic(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const std::size_t address = opcode.name() == "atom" ? 1 : 0;
  const Window window = take_window(code, opcode);
  const Qualifiers qualifiers = take_qualifiers(code, opcode);
  Instruction access = qualifiers.applied_to(located(code, code.operand(address), window));
  access.order = Order::relaxed;
  const auto is_among = [&](Words names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return opcode.has(name); });
  };
  if (is_among({"min", "max", "and", "or"})) access.atomic_kind = AtomicKind::idempotent;
  if (is_among({"exch", "cas"})) access.atomic_kind = AtomicKind::swaps;
  access.on_reals = type.is_real();
  access.carries = opcode.has("exch");
  access.sources[1] = code.extended(address + 1, type);
  access.sources[2] = opcode.has("cas") ? code.source(address + 2, type) : code.constant(0);
  access.results[0] =
      address == 1 ? code.target(code.operand(0), type.is_wide()) : code.temporary(type.is_wide());
  access.update = take_update(opcode, access.window);
  emit_access(code, MemoryRole::atomic, type.size_bytes(), access);
}

void fence(Builder& code, Opcode& opcode) {
  opcode.ignore({"sc", "acq_rel", "acquire", "release"});
  emit_fence(code, take_scope(opcode));
}

U64 start_of(Window window, const Memory& memory) {
  return window == Window::shared  ? memory.shared_window()
         : window == Window::local ? memory.local_window()
                                   : 0;
}

void convert_address(Builder& code, Opcode& opcode) {
  if (!opcode.type().is_wide()) opcode.reject();
  const U64 start = start_of(take_window(code, opcode), code.program().memory());
  const U64 change = opcode.take("to") ? 0 - start : start;
  if (change == 0) code.count_nothing();
  const Operand address = code.source(1, u64);
  code.assign(change == 0 ? address
                          : code.carry(lanewise([](U64 a, U64 b) { return a + b; }),
                                       {address, code.constant(change, true)}));
  if (change != 0) code.last_step().role = MemoryRole::on_chip_address;
}

void test_space(Builder& code, Opcode& opcode) {
  enum : U8 { shared, shared_too, local, global };
  const std::size_t space = opcode.require_one_of({"shared", "shared::cta", "local", "global"});
  const U64 first = code.program().memory().shared_window();
  const U64 start = first + (space == local    ? Memory::window_bytes
                             : space == global ? 2 * Memory::window_bytes
                                               : 0);
  const U64 size = space == global ? 0 - (2 * Memory::window_bytes) : Memory::window_bytes;
  code.assign(
      code.compute(lanewise([](U64 a, U64 from, U64 length) { return a - from < length; }),
                   {code.source(1, u64), code.constant(start, true), code.constant(size, true)}));
}

void hint(Builder& /*code*/, Opcode& opcode) {
  opcode.ignore({"global", "local", "L1", "L2", "L2::"});
}

}  // namespace

// The simulator uses generic addresses for global memory, constant memory and a kernel's
// parameters.
Window take_window(const Builder& code, Opcode& opcode) {
  if (opcode.take_one_of({"shared", "shared::cta"})) return Window::shared;
  if (opcode.take_one_of({"param", "param::entry", "param::func"})) {
    return code.is_kernel() ? Window::generic : Window::local;
  }
  opcode.ignore({"global", "const"});
  return opcode.take("local") ? Window::local : Window::generic;
}

Instruction located(Builder& code, const ptx::Operand& address, Window window) {
  if (address.kind != ptx::Operand::Kind::address) throw Unsupported("this form of an address");
  const ptx::Variable* variable = code.declaration(address.name);
  const bool is_register = variable != nullptr && variable->storage == Storage::reg;
  if (variable != nullptr && variable->storage == Storage::param &&
      !code.is_kernel_parameter(*variable)) {
    window = Window::local;
  }
  const Operand base =
      is_register ? code.target(address)
                  : code.source({.kind = ptx::Operand::Kind::name, .name = address.name}, u64);
  // A variable's name stands for its own space, even in a generic access.
  if (!is_register && !address.name.empty() && window == Window::generic) {
    if (base.is_register()) window = Window::local;
    if (!base.is_register() && base.constant->wide[0] < Memory::window_bytes) {
      window = Window::shared;
    }
  }
  return {.sources = {base}, .window = window, .immediate = address.value};
}

void emit_access(Builder& code, MemoryRole role, unsigned element_bytes, Instruction access) {
  access.role = role;
  access.handler = role == MemoryRole::load    ? load_handler(element_bytes, access.elements)
                   : role == MemoryRole::store ? store_handler(element_bytes, access.elements)
                                               : atomic_handler(element_bytes);
  fill_in(code.emit(access.handler), access);
}

void emit_fence(Builder& code, Scope scope) {
  code.emit([](const Instruction& instruction, Context& context) {
        context.machine.notify(&Observer::on_fence, context, instruction.scope);
      })
      .scope = std::min(scope, Scope::device);
}

Rules memory_rules() {
  return {{"ld", load},
          {"ldu", load},
          {"st", store},
          {"atom", atomic},
          {"red", atomic},
          {"membar", fence},
          {"fence", fence},
          {"cvta", convert_address},
          {"isspacep", test_space},
          {"prefetch", hint},
          {"prefetchu", hint},
          {"nanosleep", hint},
          {"pmevent", hint}};
}

}  // namespace gpulab::translate

#include "simulator/machine/program.hpp"

#include <cxxabi.h>

#include <cstring>
#include <set>

#include "simulator/ptx/lexer.hpp"

namespace gpulab::machine {
namespace {

constexpr U64 largest_parameters_bytes = 32768;
constexpr U64 routine_stride = 16;

// Finds the module's own definition, or else one that another module makes visible. The host can
// see every definition.
template <typename Item>
std::pair<const ptx::Module*, const Item*> look_up(
    const Image& image, const ptx::Module* from, std::string_view name,
    std::unordered_map<std::string_view, Item> ptx::Module::* table) {
  std::pair<const ptx::Module*, const Item*> best{};
  for (const ptx::Module& module : image.modules) {
    const auto found = (module.*table).find(name);
    if (found == (module.*table).end()) continue;
    const Item& item = found->second;
    if constexpr (requires { item.is_extern; }) {
      if (item.is_extern && (item.storage != ptx::Storage::shared || &module != from)) continue;
    }
    if (&module == from && !item.is_visible) return {&module, &item};
    if ((item.is_visible || from == nullptr) && best.second == nullptr) best = {&module, &item};
  }
  return best;
}

// Leaves out what stands in these brackets, unless it is itself a template argument.
std::string without_brackets(std::string_view text, char opening, char closing) {
  std::string kept;
  int depth = 0;
  int template_depth = 0;
  for (const char c : text) {
    const bool counts = opening == '<' || template_depth == 0 || depth > 0;
    if (counts && c == opening) ++depth;
    if (depth == 0) {
      kept += c;
      template_depth += c == '<' ? 1 : c == '>' ? -1 : 0;
    }
    if (counts && c == closing) --depth;
  }
  return kept;
}

// "tile" of "kernel(float*)::tile".
std::string variable_name(std::string_view symbol) {
  const std::string name = without_brackets(readable_name(symbol), '<', '>');
  const std::size_t colons = name.rfind("::");
  return colons == std::string::npos ? name : name.substr(colons + 2);
}

U64 bits_of(const ptx::Operand& number, ptx::Type type) {
  if (number.kind != ptx::Operand::Kind::real || type.is_wide()) return number.value;
  return std::bit_cast<U32>(static_cast<float>(std::bit_cast<double>(number.value)));
}

}  // namespace

std::string readable_name(std::string_view symbol) {
  // With -rdc, a name that is private to its file gets a prefix.
  if (symbol.starts_with("__nv_static_") && symbol.find("__Z") != std::string_view::npos) {
    symbol.remove_prefix(symbol.rfind("__Z") + 1);
  }
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!plain) return name;

  // A library's template arguments can run to thousands of characters.
  constexpr std::size_t longest_name = 100;
  name = without_brackets(plain.get(), '(', ')');
  if (name.size() > longest_name) name = without_brackets(name, '<', '>');

  name.erase(0, name.starts_with("void ") ? 5 : 0);
  return name.erase(0, name.starts_with("::") ? 2 : 0);
}

Program::Program(Memory& memory, Translate translate)
    : memory_(&memory),
      translate_(std::move(translate)),
      parameters_(&memory.allocate({Space::constant, parameters_name, largest_parameters_bytes})) {
  memory.prepare(*parameters_, false);
}

const ptx::Function* Program::function_named(const Image& image, const ptx::Module* from,
                                             std::string_view name) {
  return look_up(image, from, name, &ptx::Module::functions).second;
}

U64 Program::address_of(const Image& image, const ptx::Module* from, std::string_view name) {
  if (const auto [module, variable] = look_up(image, from, name, &ptx::Module::variables);
      variable != nullptr) {
    return place(image, *module, *variable);
  }
  const auto [module, function] = look_up(image, from, name, &ptx::Module::functions);
  if (function == nullptr) throw ptx::Unsupported(readable_name(name) + " in device code");
  const auto [found, is_new] = routine_addresses_.try_emplace(
      function, memory_->code_window() + (routines_.size() * routine_stride));
  if (is_new) routines_.push_back({{&image, module, function}});
  return found->second;
}

U64 Program::address_of(const Definition& user, const ptx::Variable& variable) {
  const auto key = std::pair(user.function, variable.name);
  return place(*user.image, *user.module,
               inner_variables_.try_emplace(key, variable).first->second);
}

U64 Program::place(const Image& image, const ptx::Module& module, const ptx::Variable& variable) {
  if (const auto found = variables_.find(&variable); found != variables_.end()) {
    return found->second.address;
  }
  if (!variable.type) throw ptx::Unsupported("texture and surface references");
  Buffer about{Space::shared, variable_name(variable.name), variable.size_bytes()};
  if (variable.storage == ptx::Storage::shared) {
    if (variable.is_extern) {
      shared_variables_[dynamic_shared].name = about.name;
      return U64{dynamic_shared} << Memory::shared_stride_bits;
    }
    const U64 address = U64{shared_variables_.size()} << Memory::shared_stride_bits;
    if (address >= Memory::window_bytes / 2) throw ptx::Unsupported("this many shared variables");
    shared_variables_.push_back(std::move(about));
    return (variables_[&variable] = {&image, &module, address}).address;
  }

  about.space = variable.storage == ptx::Storage::constant ? Space::constant
                : variable.is_managed                      ? Space::managed
                                                           : Space::global;
  if (variable.count == 0) {
    about.size_bytes =
        ptx::parse_initialiser(variable.initialiser).size() * variable.type->size_bytes();
  }
  Region& region = memory_->allocate(std::move(about));
  memory_->prepare(region, false);
  // The variable is recorded first, because its initialiser may refer to it.
  initialise(variable, variables_[&variable] = {&image, &module, region.base});
  return region.base;
}

void Program::initialise(const ptx::Variable& variable, const Placed& placed) {
  Region* region = memory_->find(placed.address);
  if (region == nullptr || !variable.type) return;
  std::memset(region->bytes, 0, region->size_bytes);
  region->define(0, region->size_bytes);
  const U64 size = variable.type->size_bytes();
  U64 offset = 0;
  for (const ptx::Initial& initial : ptx::parse_initialiser(variable.initialiser)) {
    U64 value = bits_of(initial.operand, *variable.type);
    if (!initial.operand.name.empty()) {
      value += address_of(*placed.image, placed.module, initial.operand.name);
    }
    value >>= 8 * initial.byte.value_or(0);
    if (offset + size <= region->size_bytes) std::memcpy(region->bytes + offset, &value, size);
    offset += size;
  }
}

void Program::reset_variables() {
  for (const auto& [variable, placed] : variables_) {
    if (variable->storage != ptx::Storage::shared) initialise(*variable, placed);
  }
}

const Function* Program::function_at(U64 address, Role role) {
  const U64 offset = address - memory_->code_window();
  if (offset % routine_stride != 0 || offset / routine_stride >= routines_.size()) return nullptr;
  Routine& routine = routines_[offset / routine_stride];
  if (!routine.translated) {
    routine.translated = std::make_unique<Function>(translate_(*this, routine.definition, role));
  }
  return routine.translated.get();
}

bool Program::is_translated(U64 address) const {
  const U64 index = (address - memory_->code_window()) / routine_stride;
  return index < routines_.size() && routines_[index].translated;
}

U64 Program::static_shared_bytes(const Function& kernel) {
  std::set<const Function*> seen{&kernel};
  std::set<U32> variables;
  for (std::vector<const Function*> left{&kernel}; !left.empty();) {
    const Function& function = *left.back();
    left.pop_back();
    variables.insert(function.shared_variables.begin(), function.shared_variables.end());
    for (const U64 address : function.callees) {
      const Function* callee = function_at(address);
      if (seen.insert(callee).second) left.push_back(callee);
    }
  }
  U64 sum = 0;
  for (const U32 index : variables) sum += shared_variables_[index].size_bytes;
  return sum;
}

const Buffer* Program::shared_variable(U64 index) const {
  return index != 0 && index < shared_variables_.size() ? &shared_variables_[index] : nullptr;
}

const Register* Program::constant(U64 bits, bool wide) {
  const auto [found, is_new] = constants_.try_emplace({bits, wide});
  if (is_new && wide) found->second.wide.fill(bits);
  if (is_new && !wide) found->second.narrow.fill(static_cast<U32>(bits));
  return &found->second;
}

}  // namespace gpulab::machine

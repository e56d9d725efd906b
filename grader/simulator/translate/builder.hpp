// What a translation rule works with: the statement's opcode and operands, and the code built so
// far.
//
// A rule computes a value into a temporary register, and then assigns it to the target. The builder
// usually merges those two into one instruction.
#pragma once

#include <initializer_list>

#include "simulator/machine/lanewise.hpp"
#include "simulator/machine/program.hpp"
#include "simulator/ptx/lexer.hpp"

namespace gpulab::translate {

using namespace machine;  // NOLINT(google-build-using-namespace): this is the machine's front end.
using ptx::Type;
using ptx::Unsupported;

constexpr Type u32{Type::Kind::natural, 32};
constexpr Type u64{Type::Kind::natural, 64};
constexpr Type f32{Type::Kind::real, 32};
constexpr Type f64{Type::Kind::real, 64};
constexpr Type predicate{Type::Kind::predicate, 32};

using Operands = std::initializer_list<Operand>;
using Words = std::initializer_list<std::string_view>;

// An opcode, taken apart: "ld.global.v2.f32".
class Opcode {
 public:
  explicit Opcode(std::string_view text);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] Type type(std::size_t index = 0) const;
  [[nodiscard]] std::size_t type_count() const { return types_.size(); }

  [[nodiscard]] bool has(std::string_view modifier) const;
  // A rule must take every modifier. If one is left over, the statement is unsupported.
  bool take(std::string_view modifier);
  std::optional<std::size_t> take_one_of(Words modifiers);
  std::size_t require_one_of(Words modifiers);
  void ignore(Words prefixes);
  // Throws if a modifier is left over. A rule calls this before it ends a basic block, because
  // ending a block cannot be undone.
  void require_all_modifiers_taken() const {
    if (!modifiers_.empty()) reject();
  }

  [[noreturn]] void reject() const;

 private:
  std::string_view text_;
  std::string_view name_;
  std::vector<std::string_view> modifiers_;
  std::vector<Type> types_;
};

enum class Counted : bool { no, yes };

class Builder {
 public:
  Builder(Program& program, const Definition& definition, Role role);

  [[nodiscard]] Program& program() const { return *program_; }

  [[nodiscard]] const ptx::Body& body() const { return body_; }
  [[nodiscard]] bool is_kernel() const { return role_ == Role::kernel; }

  // Starts a statement. If a branch leads to the statement, this starts a basic block too.
  void begin(std::size_t statement);
  // Removes the instructions that the statement has added to the current basic block.
  void abandon();
  Function finish(std::vector<bool>& widths);

  [[nodiscard]] const std::optional<ptx::Operand>& guard() const { return statement_->guard; }
  [[nodiscard]] std::size_t operand_count() const { return statement_->operands.size(); }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  // The declaration of a name inside the function. Null if the name is declared outside it.
  [[nodiscard]] const ptx::Variable* declaration(std::string_view name) const;
  [[nodiscard]] bool is_defined_function(std::string_view name) const;

  [[nodiscard]] bool is_kernel_parameter(const ptx::Variable& variable) const;

  Operand constant(U64 bits, bool wide = false) {
    return {program_->constant(bits, wide), no_slot, wide};
  }
  Operand temporary(bool wide);
  // Reads an operand, as a register of the width that `type` needs.
  Operand source(const ptx::Operand& operand, Type type);
  Operand source(std::size_t index, Type type) { return source(operand(index), type); }
  // Like source(), but extends an 8- or 16-bit integer to 32 bits.
  Operand extended(std::size_t index, Type type);
  // The register to write, with its declared width. "_" is a register that nothing reads.
  Operand target(const ptx::Operand& operand, bool wide_if_unnamed = false);
  Operand carry_flag();
  // A .param variable of this function or of a call. A kernel's is an offset into its parameters.
  CallSlot call_slot(const ptx::Variable& variable);

  // For a statement that ptxas turns into no instruction.
  void count_nothing() { counted_ = true; }
  void charge(const IssueCost& issue_cost) {
    run().issue_cost.ticks += issue_cost.ticks;
    run().issue_cost.doubles += issue_cost.doubles;
    run().issue_cost.specials += issue_cost.specials;
  }
  Instruction& emit(Handler handler);
  Operand compute(Operation operation, Operands sources);
  // Like compute(), for an operation that only moves bits. Undefined bits pass through it without a
  // report.
  Operand carry(Operation operation, Operands sources);
  // The value as a `type`, extended or cut to a register of this width.
  Operand resize(Operand value, Type type, bool wide);
  void assign(const Operand& target, Operand value);
  void assign(Operand value) { assign(target(operand(0)), value); }
  Instruction& last_step() { return run().steps.back(); }

  // Ends the current basic block. It falls through to the next block, unless the caller changes
  // `next`.
  BasicBlock& end_basic_block(Exit exit, Counted counted = Counted::yes);
  U32 basic_block_of_label(std::string_view label);
  U32 new_basic_block();
  void continue_in(U32 index);

 private:
  BasicBlock& run() { return function_.basic_blocks[present_]; }
  BasicBlock& basic_block_at(U32 index) { return function_.basic_blocks.at(index); }
  void lay_out_frame();
  void find_labels();
  Operand register_of(const ptx::Variable& variable, std::string_view name);
  Operand address_of(const ptx::Operand& operand, bool wide);

  Program* program_;
  Definition definition_;
  Role role_;
  ptx::Body body_;
  Function function_;
  std::vector<Place> places_;  // By position.
  std::vector<bool> widths_;   // By register.
  std::map<std::pair<const ptx::Variable*, std::string_view>, Operand> registers_;
  std::map<const ptx::Variable*, U32> offsets_;
  std::map<std::size_t, U32> labelled_basic_blocks_;  // By statement.

  U32 present_ = 0;
  const ptx::Statement* statement_ = nullptr;
  Place place_;
  std::size_t first_step_ = 0;
  U32 fresh_ = no_slot;  // The temporary that the last step has written.
  bool counted_ = false;
};

// Copies `filling` into an instruction that the builder has added, but keeps that instruction's
// source place and cost.
inline void fill_in(Instruction& added, Instruction filling) {
  filling.place = added.place;
  filling.cost = added.cost;
  added = filling;
}

using Rule = void (*)(Builder&, Opcode&);
using Rules = std::map<std::string_view, Rule>;

// Calls make(T{}) with the C++ type in which a 32- or 64-bit register holds this integer type.
template <typename Make>
auto for_integer(Type type, const Make& make) {
  if (type.is_wide()) return type.is_signed() ? make(S64{}) : make(U64{});
  return type.is_signed() ? make(S32{}) : make(U32{});
}

// Like for_integer(), for an operation in which the sign does not matter.
template <typename Make>
auto for_bits(Type type, const Make& make) {
  return type.is_wide() ? make(U64{}) : make(U32{});
}

template <typename Make>
auto for_real(Type type, const Make& make) {
  return type.is_wide() ? make(double{}) : make(float{});
}

}  // namespace gpulab::translate

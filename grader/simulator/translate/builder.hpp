// What the translation of one statement works with: its words, its operands, and the code so far.
//
// Values are computed into fresh registers and then assigned, which usually costs nothing.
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
  // A modifier must be taken, or the statement counts as not understood.
  bool take(std::string_view modifier);
  std::optional<std::size_t> take_one_of(Words modifiers);
  std::size_t require_one_of(Words modifiers);
  void ignore(Words prefixes);
  // A rule that ends a run calls this first, since that cannot be taken back.
  void check_spent() const {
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

  // Starts a statement, and with it a run if a branch leads there.
  void begin(std::size_t statement);
  // Takes back what the statement has added to the present run.
  void abandon();
  Function finish(std::vector<bool>& widths);

  [[nodiscard]] const std::optional<ptx::Operand>& guard() const { return statement_->guard; }
  [[nodiscard]] std::size_t operand_count() const { return statement_->operands.size(); }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  // What a name means inside the function; null if it comes from outside.
  [[nodiscard]] const ptx::Variable* declaration(std::string_view name) const;
  [[nodiscard]] bool is_defined_function(std::string_view name) const;

  [[nodiscard]] bool is_kernel_parameter(const ptx::Variable& variable) const;

  Operand constant(U64 bits, bool wide = false) {
    return {program_->constant(bits, wide), no_slot, wide};
  }
  Operand temporary(bool wide);
  // As wide as the type asks.
  Operand source(const ptx::Operand& operand, Type type);
  Operand source(std::size_t index, Type type) { return source(operand(index), type); }
  // The same, with a short integer extended to 32 bits.
  Operand extended(std::size_t index, Type type);
  // As wide as it was declared. "_" is a register that nothing reads.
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
  // The same, for an operation through which undefined bits may pass.
  Operand carry(Operation operation, Operands sources);
  // The value as a `type`, extended or cut to a register of this width.
  Operand resize(Operand value, Type type, bool wide);
  void assign(const Operand& target, Operand value);
  void assign(Operand value) { assign(target(operand(0)), value); }
  Instruction& last_step() { return run().steps.back(); }

  // Ends the present run, which goes on to the next unless `next` is changed.
  BasicBlock& end_run(Exit exit, Counted counted = Counted::yes);
  U32 run_of_label(std::string_view label);
  U32 new_run();
  void continue_in(U32 index);

 private:
  BasicBlock& run() { return function_.basic_blocks[present_]; }
  BasicBlock& run_at(U32 index) { return function_.basic_blocks.at(index); }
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
  std::map<std::size_t, U32> labelled_runs_;  // By statement.

  U32 present_ = 0;
  const ptx::Statement* statement_ = nullptr;
  Place place_;
  std::size_t first_step_ = 0;
  U32 fresh_ = no_slot;  // The temporary that the last step has written.
  bool counted_ = false;
};

// Gives an instruction that the builder has added all that `filling` holds but its place and cost.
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

// The same, for an operation to which the sign does not matter.
template <typename Make>
auto for_bits(Type type, const Make& make) {
  return type.is_wide() ? make(U64{}) : make(U32{});
}

template <typename Make>
auto for_real(Type type, const Make& make) {
  return type.is_wide() ? make(double{}) : make(float{});
}

}  // namespace gpulab::translate

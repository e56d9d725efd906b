// Comparisons, and the instructions that select a value by a comparison.
#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

enum class Test : U8 { equal, less, at_most, not_equal, ordered };

struct Relation {
  Test test;
  bool swapped = false;
  bool inverted = false;
};

Relation take_relation(Opcode& opcode, bool is_real) {
  using enum Test;
  const std::array<Relation, 18> relations{
      {{equal},
       is_real ? Relation{not_equal} : Relation{equal, false, true},
       {less},
       {at_most},
       {less, true},
       {at_most, true},
       {less},
       {at_most},
       {less, true},
       {at_most, true},
       // Each of these is true if an operand is a NaN. So each is the negation of an ordered
       // comparison.
       {not_equal, false, true},
       {equal, false, true},
       {at_most, true, true},
       {less, true, true},
       {at_most, false, true},
       {less, false, true},
       {ordered},
       {ordered, false, true}}};
  return relations.at(
      opcode.require_one_of({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ",
                             "neu", "ltu", "leu", "gtu", "geu", "num", "nan"}));
}

template <typename T, bool Inverted>
Operation test_operation(Test test) {
  if constexpr (std::is_floating_point_v<T>) {
    if (test == Test::not_equal) {
      return lanewise(
          [](T a, T b) { return (a != b && !__builtin_isunordered(a, b)) != Inverted; });
    }
    if (test == Test::ordered) {
      return lanewise([](T a, T b) { return __builtin_isunordered(a, b) == Inverted; });
    }
  }
  if (test == Test::equal) return lanewise([](T a, T b) { return (a == b) != Inverted; });
  if (test == Test::less) return lanewise([](T a, T b) { return (a < b) != Inverted; });
  return lanewise([](T a, T b) { return (a <= b) != Inverted; });
}

// The comparison of setp or set, whose operands are in the same places.
class Comparison {
 public:
  Comparison(Builder& code, Opcode& opcode, Type type)
      : code_(&code),
        type_(type),
        flush_(opcode.take("ftz")),
        relation_(take_relation(opcode, type.is_real())),
        combiner_(opcode.take_one_of({"and", "or", "xor"})) {}

  Operand of(unsigned half, bool opposite = false) {
    const bool inverted = relation_.inverted != opposite;
    const auto make = [&]<typename T>(T) {
      return inverted ? test_operation<T, true>(relation_.test)
                      : test_operation<T, false>(relation_.test);
    };
    const Operand truth = code_->compute(
        type_.is_real() ? for_real(type_.is_half() ? f64 : type_, make) : for_integer(type_, make),
        {side(relation_.swapped ? 2 : 1, half), side(relation_.swapped ? 1 : 2, half)});
    if (!combiner_) return truth;
    const std::array combiners{lanewise([](U32 a, U32 b) { return a & b; }),
                               lanewise([](U32 a, U32 b) { return a | b; }),
                               lanewise([](U32 a, U32 b) { return a ^ b; })};
    return code_->carry(combiners.at(*combiner_), {truth, code_->source(3, predicate)});
  }

 private:
  Operand side(std::size_t index, unsigned half) {
    if (type_.is_half()) return widened(*code_, code_->source(index, u32), type_, half, flush_);
    const Operand value = code_->extended(index, type_);
    return flush_ && type_ == f32 ? flushed(*code_, value) : value;
  }

  Builder* code_;
  Type type_;
  bool flush_;
  Relation relation_;
  std::optional<std::size_t> combiner_;
};

void set_predicate(Builder& code, Opcode& opcode) {
  Comparison comparison(code, opcode, opcode.type());
  const Operand first = comparison.of(0);
  const std::vector<ptx::Operand>& both = code.operand(0).parts;
  if (both.empty()) {
    code.assign(first);
    return;
  }
  code.assign(code.target(both.back()),
              opcode.type().pair ? comparison.of(1) : comparison.of(0, true));
  code.assign(code.target(both.front()), first);
}

void set_value(Builder& code, Opcode& opcode) {
  const Type type = opcode.type(0);
  Comparison comparison(code, opcode, opcode.type(1));
  const U32 yes = !type.is_real()  ? ~U32{0}
                  : type.is_half() ? to_half(1, type.kind == Type::Kind::bfloat)
                                   : std::bit_cast<U32>(1.0F);
  const auto value = [&](unsigned half) {
    return selected(code, comparison.of(half), code.constant(yes), code.constant(0));
  };
  const Operand low = value(0);
  code.assign(opcode.type(1).pair ? packed(code, low, value(1)) : low);
}

void select(Builder& code, Opcode& opcode) {
  code.assign(selected(code, code.source(3, predicate), code.source(1, opcode.type()),
                       code.source(2, opcode.type())));
}

void select_by_sign(Builder& code, Opcode& opcode) {
  Operand value = code.source(3, opcode.type(1));
  if (opcode.take("ftz")) value = flushed(code, value);
  const Operand truth =
      code.compute(opcode.type(1).is_real() ? lanewise([](float a) { return a >= 0; })
                                            : lanewise([](S32 a) { return a >= 0; }),
                   {value});
  code.assign(selected(code, truth, code.source(1, opcode.type()), code.source(2, opcode.type())));
}

}  // namespace

Operand selected(Builder& code, Operand condition, Operand yes, Operand no) {
  return code.carry(for_bits(yes.wide ? u64 : u32,
                             []<typename T>(T) {
                               return lanewise([](S32 truth, T a, T b) {
                                 const auto mask = static_cast<T>(truth);
                                 return (a & mask) | (b & ~mask);
                               });
                             }),
                    {condition, yes, no});
}

Rules comparison_rules() {
  return {{"setp", set_predicate}, {"set", set_value}, {"selp", select}, {"slct", select_by_sign}};
}

}  // namespace gpulab::translate

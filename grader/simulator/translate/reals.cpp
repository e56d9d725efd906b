// Floating-point arithmetic.
//
// Results that PTX rounds correctly are rounded correctly here. Results that PTX only approximates
// are computed as accurately as the host can. They are within the documented error, but their last
// bits may differ from a GPU's.
#include <cfenv>
#include <cmath>
#include <limits>

#include "simulator/translate/rules.hpp"

namespace gpulab::translate {
namespace {

void in_rounding_mode(const Instruction& instruction, Context& context) {
  std::fesetround(static_cast<int>(instruction.immediate));
  instruction.inner(instruction, context);
  std::fesetround(FE_TONEAREST);
}

template <typename T>
constexpr Word<T> sign_bit = Word<T>{1} << ((8 * sizeof(T)) - 1);

// min and max ignore a NaN, and take -0 to be less than +0.
template <typename T, bool Greater>
T extreme(T a, T b) {
  const auto first = std::bit_cast<Word<T>>(a);
  const auto second = std::bit_cast<Word<T>>(b);
  const T if_equal = std::bit_cast<T>(Greater ? first & second : first | second);
  const T if_not = (Greater ? a > b : a < b) || std::isnan(b) ? a : b;
  return a == b ? if_equal : if_not;
}

template <typename T>
Operation extreme_operation(Opcode& opcode) {
  const bool greater = opcode.name() == "max";
  if (!opcode.take("NaN")) {
    return greater ? lanewise([](T a, T b) { return extreme<T, true>(a, b); })
                   : lanewise([](T a, T b) { return extreme<T, false>(a, b); });
  }
  return greater ? lane_by_lane([](T a, T b) {
    return std::isunordered(a, b) ? a + b : extreme<T, true>(a, b);
  })
                 : lane_by_lane([](T a, T b) {
                     return std::isunordered(a, b) ? a + b : extreme<T, false>(a, b);
                   });
}

template <typename T>
std::optional<Operation> function_named(std::string_view name) {
  using Bits = Word<T>;
  if (name == "neg") return lanewise([](Bits a) { return a ^ sign_bit<T>; });
  if (name == "abs") return lanewise([](Bits a) { return a & ~sign_bit<T>; });
  if (name == "rcp") return lanewise([](T a) { return 1 / a; });
  if (name == "sqrt") return lanewise([](T a) { return std::sqrt(a); });
  if (name == "rsqrt") return lanewise([](T a) { return 1 / std::sqrt(a); });
  if (name == "sin") return lane_by_lane([](T a) { return std::sin(a); });
  if (name == "cos") return lane_by_lane([](T a) { return std::cos(a); });
  if (name == "lg2") return lane_by_lane([](T a) { return std::log2(a); });
  if (name == "ex2") return lane_by_lane([](T a) { return std::exp2(a); });
  if (name == "tanh") return lane_by_lane([](T a) { return std::tanh(a); });
  return std::nullopt;
}

struct Formula {
  Operation operation;
  std::size_t source_count = 0;
};

template <typename T>
Formula formula_for(Opcode& opcode) {
  using Bits = Word<T>;
  const std::string_view name = opcode.name();
  if (const auto function = function_named<T>(name)) return {*function, 1};
  if (name == "add") return {lanewise([](T a, T b) { return a + b; }), 2};
  if (name == "sub") return {lanewise([](T a, T b) { return a - b; }), 2};
  if (name == "mul") return {lanewise([](T a, T b) { return a * b; }), 2};
  if (name == "min" || name == "max") return {extreme_operation<T>(opcode), 2};
  if (name == "copysign") {
    return {
        lanewise([](Bits sign, Bits size) { return (sign & sign_bit<T>) | (size & ~sign_bit<T>); }),
        2};
  }
  // This multiplies by a reciprocal, which is zero for the largest divisors.
  if (name == "div" && opcode.has("approx")) {
    return {lanewise([](T a, T b) {
              return std::abs(b) > T{0x1p126} ? a * std::copysign(T{0}, b) : a / b;
            }),
            2};
  }
  if (name == "div") return {lanewise([](T a, T b) { return a / b; }), 2};
  return {lanewise([](T a, T b, T c) { return std::fma(a, b, c); }), 3};
}

Operand evaluate(Builder& code, const Formula& formula, int rounding,
                 const std::function<Operand(std::size_t)>& source) {
  if (code.operand_count() != formula.source_count + 1) {
    throw Unsupported("min or max of three values");
  }
  std::array<Operand, 3> sources{};
  for (std::size_t i = 0; i < formula.source_count; ++i) sources.at(i) = source(i + 1);
  return compute_rounded(code, rounding, formula.operation, {sources[0], sources[1], sources[2]});
}

void half_arithmetic(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  const bool flush = opcode.take("ftz");
  const bool saturate = opcode.take("sat");
  const bool relu = opcode.take("relu");
  const Formula formula = formula_for<double>(opcode);
  opcode.ignore({"rn", "approx"});
  const auto half_of_result = [&](unsigned half) {
    Operand value = evaluate(code, formula, FE_TONEAREST, [&](std::size_t index) {
      return widened(code, code.source(index, u32), type, half, flush);
    });
    if (saturate) value = saturated(code, value);
    if (relu) {
      value = code.compute(lane_by_lane([](double a) { return a <= 0 ? 0 : a; }), {value});
    }
    return narrowed(code, value, type, FE_TONEAREST, flush);
  };
  const Operand low = half_of_result(0);
  code.assign(type.pair ? packed(code, low, half_of_result(1)) : low);
}

void arithmetic(Builder& code, Opcode& opcode) {
  const Type type = opcode.type();
  if (type.is_half()) {
    half_arithmetic(code, opcode);
    return;
  }
  const bool flush = opcode.take("ftz");
  const Formula formula = for_real(type, [&]<typename T>(T) { return formula_for<T>(opcode); });
  // The approximate forms for doubles read and write only the upper 32 bits.
  const bool rough = opcode.take("approx") && flush && type.is_wide();
  opcode.take("full");
  const auto trimmed = [&](Operand value) {
    if (flush) value = flushed(code, value);
    return rough ? code.compute(lanewise([](U64 a) { return a >> 32U << 32U; }), {value}) : value;
  };
  const Operand value =
      trimmed(evaluate(code, formula, take_rounding(opcode),
                       [&](std::size_t index) { return trimmed(code.source(index, type)); }));
  code.assign(opcode.take("sat") ? saturated(code, value) : value);
}

void test_property(Builder& code, Opcode& opcode) {
  // Sets of these kinds of value. PTX counts zero as normal.
  enum : U8 { nan = 1, infinite = 2, subnormal = 4, normal = 8 };
  constexpr std::array<U32, 6> sets{
      subnormal | normal, infinite, infinite | subnormal | normal, nan, normal, subnormal};
  const U32 set = sets.at(
      opcode.require_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}));
  const Operation operation = for_real(opcode.type(), []<typename T>(T) {
    return lane_by_lane([](T a, U32 wanted) {
      const bool tiny = std::fpclassify(a) == FP_SUBNORMAL;
      return (wanted & (std::isnan(a)   ? nan
                        : std::isinf(a) ? infinite
                        : tiny          ? subnormal
                                        : normal)) != 0;
    });
  });
  code.assign(code.compute(operation, {code.source(1, opcode.type()), code.constant(set)}));
}

}  // namespace

int take_rounding(Opcode& opcode) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  return modes.at(opcode.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0));
}

Operand compute_rounded(Builder& code, int rounding, Operation operation, Operands sources) {
  if (rounding == FE_TONEAREST) return code.compute(operation, sources);
  const Operand result = code.compute({in_rounding_mode, operation.wide}, sources);
  code.last_step().inner = operation.handler;
  code.last_step().immediate = static_cast<U64>(rounding);
  return result;
}

Operand flushed(Builder& code, Operand value) {
  return code.compute(for_real(value.wide ? f64 : f32,
                               []<typename T>(T) {
                                 return lanewise([](Word<T> a) {
                                   constexpr auto exponent =
                                       std::bit_cast<Word<T>>(std::numeric_limits<T>::infinity());
                                   return (a & exponent) == 0 ? a & sign_bit<T> : a;
                                 });
                               }),
                      {value});
}

Operand saturated(Builder& code, Operand value) {
  return code.compute(
      for_real(value.wide ? f64 : f32,
               []<typename T>(T) {
                 return lanewise([](T a) -> T { return a > 1 ? 1 : a > 0 ? a : 0; });
               }),
      {value});
}

Rules real_rules() {
  Rules rules{{"testp", test_property}};
  for (const char* name :
       {"add", "sub", "mul", "fma", "mad", "div", "min", "max", "neg", "abs", "copysign", "rcp",
        "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"}) {
    rules[name] = arithmetic;
  }
  return rules;
}

}  // namespace gpulab::translate
